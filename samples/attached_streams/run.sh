#!/bin/sh
# Kernels overlap on attached streams, which the package counts. Run `make` first.
. "$(dirname "$0")/../common.sh"

atc --model="$here/model.yaml" --custom_op="$here/spread.c" --output=model.om2 >/dev/null
printf '\005\002\011\004' >input.bin
om2 run model.om2 --input=input.bin --output-dir=out --output-format=bin >/dev/null
expect "the spread of 5 2 9 4, squared" "$(numbers out/output_0.bin)" 49
expect streams "$(om2 inspect model.om2 | sed -n 's/^streams *//p')" \
    "3: stream_num 1 + eager_custom_op_stream_num 2"
