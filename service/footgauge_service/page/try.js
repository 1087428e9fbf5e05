// The form: gathers the files and options, sends them, and hands the reply to result.js.
import { byId, element } from "./dom.js";
import { showProblem, showResult } from "./result.js";

const MAX_JSON_BYTES = 1 << 20;
const schemas = fetch("openapi.json").then(async (response) => (await response.json()).components.schemas);

let parts = {}; // The chosen files, by the name of their form part.
let inFlight = new AbortController();

/** Runs one user action. A newer one cancels it, and whatever it throws is shown. */
async function attempt(action) {
  inFlight.abort();
  const { signal } = (inFlight = new AbortController());
  byId("answer").ariaBusy = "true";
  byId("status").textContent = "Measuring…";
  try {
    await action(signal);
  } catch (error) {
    if (signal.aborted) return;
    showProblem({ action: "fix_request", detail: error.message, ...error.cause });
  }
  byId("answer").ariaBusy = "false";
}

function parseObject(text, what) {
  try {
    const value = JSON.parse(text);
    if (value?.constructor === Object) return value;
  } catch (error) {
    throw new Error(`${what} is not valid JSON: ${error.message}`);
  }
  throw new Error(`${what} must be a JSON object.`);
}

/** Which part a file is. JSON with only `capture` keys is the capture; any other is an app's metadata. */
async function partOf(file) {
  if (/\.json$/i.test(file.name)) {
    if (file.size > MAX_JSON_BYTES) return "metadata";
    const known = (await schemas).Capture.properties;
    const content = parseObject(await file.text(), file.name);
    const isCapture = Object.keys(content).every((key) => key in known) && !Array.isArray(content.intrinsics);
    return isCapture ? "capture" : "metadata";
  }
  if (/metadata|camera_matrix|odometry|\.ya?ml$/i.test(file.name)) return "metadata";
  return /(^|[^a-z])conf(idence)?([^a-z]|$)/i.test(file.name) ? "confidence" : "scan";
}

async function choose(files, signal) {
  const added = {};
  for (const file of files) {
    const part = await partOf(file);
    if (part in added) throw new Error(`${added[part].name} and ${file.name} both look like the ${part}; choose one.`);
    added[part] = file;
  }
  const capture = await added.capture?.text();
  signal.throwIfAborted();
  // Another scan's files and settings would size this one wrongly.
  if (added.scan && parts.scan) {
    if (parts.capture) byId("capture").value = byId("device").value = "";
    parts = {};
  }
  Object.assign(parts, added);
  if (capture) {
    const { device, ...rest } = JSON.parse(capture);
    byId("device").value = device ?? "";
    byId("capture").value = JSON.stringify(byId("device").value ? rest : { device, ...rest }, null, 1);
  }
  const listed = Object.entries(parts).map(([part, file]) => element("li", {}, `${part}: ${file.name}`));
  byId("chosen").replaceChildren(...listed);
  await measure(signal);
}

async function sampleFiles(name, signal) {
  const fetchOne = async (fileName) => {
    const response = await request(`samples/${fileName}`, { signal });
    if (!response.ok) throw new Error(`This service does not have the sample ${fileName}.`);
    return new File([await response.blob()], fileName);
  };
  return Promise.all([name, name.replace(/\.\w+$/, ".json")].map(fetchOne));
}

async function sizingOptions() {
  const sizing = {
    preference: byId("preference").value,
    age_group: byId("age-group").value,
    sock_mm: Number(byId("sock").value),
  };
  // A comma before a lone 5 is a decimal mark, as in 42,5.
  const stock = byId("stock").value.split(/;|,(?!5\b)/).filter((label) => label.trim());
  if (stock.length) sizing.in_stock = stock;
  const [chart] = byId("chart").files;
  if (chart && /\.json$/i.test(chart.name)) sizing.chart = parseObject(await chart.text(), chart.name);
  else if (chart) sizing.chart_csv = await chart.text();
  return sizing;
}

function request(url, options) {
  return fetch(new Request(url, options)).catch(() => {
    throw new Error("The service could not be reached.", { cause: { action: "retry" } });
  });
}

async function measure(signal) {
  if (!parts.scan) throw new Error("Choose a scan, or try a sample.");
  const capture = parseObject(byId("capture").value.trim() || "{}", "The capture");
  if (byId("device").value) capture.device = byId("device").value;
  const body = new FormData();
  for (const [part, file] of Object.entries(parts)) body.set(part, file);
  body.set("capture", JSON.stringify(capture));
  body.set("sizing", JSON.stringify(await sizingOptions()));
  body.set("include", "drawing,glb,stl,preview");
  const key = byId("key").value.trim();
  const headers = key ? { Authorization: `Bearer ${key}` } : {};
  const response = await request("v1/measurements", { method: "POST", body, headers, signal });
  const reply = await response.json().catch(() => null);
  signal.throwIfAborted();
  if (response.ok && reply) return showResult(reply);
  showProblem(reply?.detail ? reply : { action: "retry", detail: `The service answered ${response.status}.` });
  if (/intrinsics/.test(reply?.code)) byId("capture-details").open = true;
  if (response.status === 401) {
    byId("key-details").open = true;
    byId("key").focus();
  }
}

byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(measure);
});
byId("files").addEventListener("change", ({ target }) => {
  const files = [...target.files];
  target.value = ""; // So that choosing the same file again is a change too.
  attempt((signal) => choose(files, signal));
});
for (const button of byId("samples").elements) {
  button.addEventListener("click", () => attempt(async (signal) => choose(await sampleFiles(button.value, signal), signal)));
}
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files") || event.target === byId("chart")) return;
    event.preventDefault();
    byId("drop").classList.toggle("over", type === "dragover");
    const files = [...event.dataTransfer.files];
    if (type === "drop") attempt((signal) => choose(files, signal));
  });
}

const devices = (await schemas).Capture.properties.device.anyOf.flatMap((option) => option.enum ?? []);
byId("device").append(...devices.map((device) => element("option", {}, device)));
