#!/bin/sh
# Runs model.om2, built for aarch64, on the files in the working directory. See main.c.
set -eu
here=$(dirname "$0")
if [ ! -e main ]; then
    unzip -qj model.om2 '*/libmodel.so' 'data/constants/*'
    aarch64-linux-gnu-gcc -O1 -I"$here/../../include" "$here/main.c" ./libmodel.so -o main
fi
qemu-aarch64 -L /usr/aarch64-linux-gnu ./main weights.bin "$1"
