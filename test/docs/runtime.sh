# shellcheck shell=bash
prepare() { atc --model=samples/digits/digits.onnx --output=model.om2; }

# in_main MODEL BEFORE AFTER: runs the block between those statements, in the page's first program.
in_main() {
    atc --model="$1" --output=model.om2
    { sed '/om2_context_create/q' main.c && echo "$2" && cat "$BLOCK" && echo "$3 }"; } >part.c
    cc part.c -include assert.h -Iinclude -Lbuild/lib -lom2 -Wl,-rpath,"$PWD/build/lib"
    ./a.out
}

passes_strings() {
    echo '{inputs: {words: {type: string, shape: [n]}}, outputs: [twice],
        nodes: [{out: twice, op: StringConcat, in: [words, words]}]}' >labels.yaml
    in_main labels.yaml '' '' | grep -x aheadahead
}

passes_a_shape() {
    echo '{inputs: {ids: {type: i64, shape: [1, n]}}, outputs: [y],
        nodes: [{out: y, op: Neg, in: [ids]}]}' >tokens.yaml
    in_main tokens.yaml 'int64_t length = 3, ids[] = { 5, 6, 7 };' \
        'assert(output.shape[1] == 3 && ((int64_t *)output.data)[2] == -7);'
}

grows_a_cache() {
    in_main test/data/dynamic/decoder.yaml '
        int steps = 0;
        #define wants_more() (steps++ < 3)
        Om2Tensor inputs[2], outputs[2] = { 0 };
        inputs[1] = om2_shaped_tensor(om2_input(model, 1), (int64_t[]){ 1, 2, 1, 4 }, (float[8]){ 2 });' \
        'assert(outputs[0].shape[2] == 3 && *(float *)outputs[1].data == 6);'
}
