#!/bin/sh
# Runs model.om2, built for aarch64, on the files in the working directory. See main.c.
set -eu
here=$(dirname "$0")
unzip -qj model.om2 '*/libmodel.so' 'data/constants/*'
aarch64-linux-gnu-gcc -O1 -I"$here/../../include" "$here/main.c" ./libmodel.so -o main
qemu-aarch64 -L /usr/aarch64-linux-gnu ./main weights.bin "$1"
