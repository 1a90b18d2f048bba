#!/bin/sh
# The compiler evaluates AddCustom(AddCustom(a, b) * b, a) for each type, so the package has neither
# the nodes nor the plugin. Run `make` first.
. "$(dirname "$0")/../common.sh"

types="f16 bf16 f32 f64 i8 i16 i32 i64 u8 u16 u32 u64"
{
    echo "constants:"
    for t in $types; do
        echo "  a_$t: {type: $t, data: [1, 2, 3]}"
        echo "  b_$t: {type: $t, data: [4, 5, 6]}"
    done
    echo "nodes:"
    for t in $types; do
        echo "- {out: sum_$t, domain: sample, op: AddCustom, in: [a_$t, b_$t]}"
        echo "- {out: product_$t, op: Mul, in: [sum_$t, b_$t]}"
        echo "- {out: z_$t, domain: sample, op: AddCustom, in: [product_$t, a_$t]}"
        echo "- {out: $t, op: Cast, in: [z_$t], to: f32}"
    done
    echo "outputs: [$(echo "$types" | tr ' ' ,)]"
} >model.yaml

atc --model=model.yaml --custom_op="$here/add_custom.c" --output=model.om2 >/dev/null
om2 run model.om2 --output-dir=out --output-format=bin >/dev/null
position=0
for t in $types; do
    expect "$t" "$(numbers out/output_$position.bin)" "21 37 57"
    position=$((position + 1))
done
expect "custom operators in the package" "$(om2 inspect --json model.om2 | grep -c custom_ops/)" 0
