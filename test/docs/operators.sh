# shellcheck shell=bash
prepare() { stand_in iris.onnx; }
