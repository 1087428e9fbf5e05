#!/bin/sh
# Measure a scan, then size the same foot again without sending the scan twice.
#   examples/measure.sh examples/scans/tof.png examples/scans/tof.json
set -eu

post() {
    route=$1
    shift
    curl --silent --show-error --fail-with-body --header "Authorization: Bearer ${FOOTGAUGE_API_KEY:-}" \
        "$@" "${FOOTGAUGE_URL:-http://127.0.0.1:8000}/v1/$route"
}

if ! foot=$(post measurements --form "scan=@\"$1\"" --form "capture=@\"$2\""); then
    printf '%s\n' "$foot" >&2
    exit 1
fi
post sizes --header "Content-Type: application/json" --data "{\"feet\": [$foot], \"system\": \"uk\"}"
