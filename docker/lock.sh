#!/bin/sh
# Pins the image's dependencies, with hashes. Needs uv. Pass --upgrade to move the pins forward.
set -eu
cd "$(dirname "$0")/.."

lock() {
    name=$1
    shift
    uv pip compile --quiet --generate-hashes --no-annotate --only-binary :all: \
        --python-version 3.11 --python-platform x86_64-manylinux_2_36 \
        --custom-compile-command docker/lock.sh --output-file "docker/requirements/$name.txt" "$@"
}

echo hatchling | lock build - "$@"
lock cpu pyproject.toml "$@"
# The two builds of ONNX Runtime overwrite each other's files, so one takes the other's place.
echo 'onnxruntime-gpu[cuda,cudnn]' | lock cuda pyproject.toml - --no-emit-package onnxruntime "$@"
