# shellcheck shell=bash
# Completes the plugin, and runs it on the first example's model.
launches() {
    {
        echo '#include <om2_op.h>
            typedef struct { const float *x; float *y; } Arguments;
            static int kernel(const void *block, int64_t part, int64_t parts) {
                const Arguments *arguments = block;
                for (int64_t i = part; i < 4; i += parts)
                    arguments->y[i] = -arguments->x[i];
                return 0;
            }'
        cat "$BLOCK"
        sed '1,/^}/d; s/OM2_OP_HOST/OM2_OP_DEVICE/; s/execute/launch/g' leaky.c
    } >negate.c
    atc --model=model.yaml --custom_op=negate.c --output=negate.om2
    om2 run negate.om2 --input=input.bin --output-dir=out --output-format=bin
    test "$(od -An -f out/output_0.bin | xargs)" = '1 -2 3 -4'
}
