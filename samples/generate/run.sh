#!/bin/sh
# run.sh [--tokens=N] [--top-k=K] [--seed=S] [PROMPT]
# Continues the prompt. The first run builds atc, and downloads and compiles distilgpt2.
set -eu
here=$(dirname "$0")
make -C "$here/../.." --no-print-directory sample-generate >&2

build=$here/../../build
exec "$build/samples/generate" "$build/pretrained/distilgpt2" "$@"
