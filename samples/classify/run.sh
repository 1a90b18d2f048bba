#!/bin/sh
# run.sh [PICTURE...]
# Says what the pictures show. The first run builds atc, and downloads and compiles ResNet-50.
set -eu
here=$(dirname "$0")
make -C "$here/../.." --no-print-directory sample-classify >&2

build=$here/../../build
model=$build/pretrained/resnet50
[ $# -gt 0 ] || set -- "$here/cat.jpg"
exec "$build/samples/classify" "$model/model.om2" "$model/labels.txt" "$@"
