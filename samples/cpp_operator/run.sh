#!/bin/sh
# Builds a plugin in C++, and runs its package after the plugin is gone. Run `make` first.
. "$(dirname "$0")/../common.sh"

c++ -O2 -shared -fPIC -I"$include" "$here/smallest.cpp" -o smallest.so
atc --model="$here/model.yaml" --custom_op=smallest.so --output=model.om2 >/dev/null
rm smallest.so
printf '\007\003\011\005\002\010\001\004' >input.bin
om2 run model.om2 --input=input.bin --output-dir=out --output-format=bin >/dev/null
expect "the two smallest of 7 3 9 5 and of 2 8 1 4" "$(numbers out/output_0.bin)" "3 5 1 2"
