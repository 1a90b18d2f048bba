#!/bin/sh
# Compiles the digit classifier and has it read digits.txt. `make demo` builds what this needs.
set -eu
here=$(dirname "$0")
build=${ATC_BUILD:-$here/../../build}
package=$build/samples/digits.om2

"$build/bin/atc" --model="$here/digits.onnx" --output="$package"
report=$("$build/samples/digits" "$package" <"$here/digits.txt")
printf '\n%s\n' "$report"

if ! printf '%s\n' "$report" | tr -d ' ' | grep -qx 0123456789; then
    echo "That is wrong: the drawing shows 0 to 9, in order." >&2
    exit 1
fi
