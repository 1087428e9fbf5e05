"""Measure a scan over HTTP, then size it by a retailer's chart. Needs `pip install httpx`.

python examples/measure.py examples/scans/tof.png examples/scans/tof.json examples/charts/example-boot.csv
"""

import os
import sys
from pathlib import Path

import httpx


def checked(response: httpx.Response) -> dict:
    reply = response.json()
    if response.is_error:
        sys.exit(f"{reply['action']}: {reply['detail']}")  # With `rescan`, show the detail to the shopper.
    return reply


scan, capture, chart = map(Path, sys.argv[1:])
key = os.environ.get("FOOTGAUGE_API_KEY")
with httpx.Client(
    base_url=os.environ.get("FOOTGAUGE_URL", "http://127.0.0.1:8000"),
    headers={"Authorization": f"Bearer {key}"} if key else {},
    timeout=60,
) as client:
    foot = checked(client.post("/v1/measurements", files={"scan": scan.read_bytes(), "capture": capture.read_bytes()}))
    print(f"{foot['measurements']['length']['mm']:.1f} mm, EU {foot['size']['eu']}")

    # Keep `foot`: it sizes any number of products, with no further scan.
    sized = checked(client.post("/v1/sizes", json={"feet": [foot], "chart_csv": chart.read_text("utf-8")}))
    print(sized["fit"]["message"])
