# shellcheck shell=bash
prepare() { stand_in resnet.onnx bert.onnx model.onnx m.onnx; }

rebuilds_when_the_model_changes() {
    make -f "$BLOCK"
    make -f "$BLOCK" --question
    if make -f "$BLOCK" --question --what-if=model.onnx; then return 1; fi
}

# The C compiler is made wrong about the sine. The numbers depend on the model.
reports_a_mismatch() {
    if CC=test/data/wrong_cc.sh atc --model=m.onnx --output=m --verify 2>said; then
        return 1
    fi
    sed -Ei 's/-?[0-9][0-9.]*/N/g' said "$BLOCK"
    head -n 2 said | diff - "$BLOCK"
}
