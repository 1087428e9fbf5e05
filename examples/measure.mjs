// Measure a scan and size it in one call. Needs Node 18; `measure` runs in a browser as it is.
//   node examples/measure.mjs examples/scans/tof.png examples/scans/tof.json
import { readFile } from "node:fs/promises";

async function measure(url, key, scan, capture, sizing) {
  const body = new FormData();
  body.set("scan", scan);
  body.set("capture", JSON.stringify(capture));
  body.set("sizing", JSON.stringify(sizing));
  const headers = key ? { Authorization: `Bearer ${key}` } : {}; // In a browser, use a token, never the key.
  const response = await fetch(`${url}/v1/measurements`, { method: "POST", body, headers });
  const reply = await response.json();
  if (!response.ok) throw new Error(`${reply.action}: ${reply.detail}`);
  return reply;
}

const { FOOTGAUGE_URL: url = "http://127.0.0.1:8000", FOOTGAUGE_API_KEY: key } = process.env;
const scan = new Blob([await readFile(process.argv[2])]);
const capture = JSON.parse(await readFile(process.argv[3], "utf8"));
try {
  const foot = await measure(url, key, scan, capture, { system: "us_men", preference: "regular" });
  console.log(`${foot.measurements.length.mm.toFixed(1)} mm, EU ${foot.size.eu}`);
  console.log(`US men: ${foot.fit.message}`);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
