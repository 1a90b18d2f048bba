#!/bin/sh
# A C compiler that takes the sine for the cosine in generated code.
for argument; do
    case $argument in *.c) sed -i 's/32_sin(/32_cos(/g' "$argument" ;; esac
done
exec cc "$@"
