#!/bin/sh
# An updater at the model's boundary follows the caller's buffers, with no copy. Run `make` first.
. "$(dirname "$0")/../common.sh"

atc --model="$here/model.yaml" --custom_op="$here/scale.c" --output=model.om2 >/dev/null
build_program
expect "six runs over three pairs of buffers" "$(./main model.om2)" \
    "1 recording, 2 refreshes, 0 bytes copied"
