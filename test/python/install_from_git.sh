#!/bin/sh
# Has pip install the last commit from a clone, removes the clone, and then uses the package.
set -eu
root=$(realpath "$(dirname "$0")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

git clone --quiet "$root" clone
python3 -m venv venv
venv/bin/pip install --quiet --disable-pip-version-check "git+file://$scratch/clone"
cp clone/test/python/installed.py clone/samples/digits/digits.onnx .
rm -rf clone
PATH="$scratch/venv/bin:$PATH" python installed.py digits.onnx
