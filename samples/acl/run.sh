#!/usr/bin/env bash
# Compiles the digit classifier with AIPP and batch gears, and runs it through ACL. Run `make` first.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
. "${ATC_BUILD:-$here/../../build}/set_env.sh"
mkdir -p "$ASCEND_HOME_PATH/samples/acl"
cd "$ASCEND_HOME_PATH/samples/acl"

atc --model="$here/../digits/digits.onnx" --framework=5 --output=digits --soc_version=Ascend310P3 \
    --input_shape="image:-1,1,8,8" --dynamic_batch_size=1,2,4 --insert_op_conf="$here/aipp.cfg"
cp "$here/Makefile" "$here/classify.c" .
make --silent
./classify digits.om "$here/digits.pgm" >report.txt
cat report.txt

if [ "$(awk '/^picture/ { printf "%s", $4 }' report.txt)" != 0123456789 ]; then
    echo "That is wrong: the pictures show 0 to 9, in order." >&2
    exit 1
fi
