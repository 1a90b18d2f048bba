#!/usr/bin/env bash
# Takes a custom operator from a graph built in C to a run without its plugin. Run `make` first.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
. "${ATC_BUILD:-$here/../../build}/set_env.sh"
work=$ASCEND_HOME_PATH/samples/offline
rm -rf "$work"
mkdir -p "$work"
cd "$work"

build() {
    ${CC:-cc} -O2 -I"$ASCEND_HOME_PATH/include" -L"$ASCEND_HOME_PATH/lib64" "$@"
}

echo "1. Building the plugin"
export ASCEND_CUSTOM_OPP_PATH=$work/vendor
plugins=vendor/op_graph/lib/linux/$(uname -m)
mkdir -p "$plugins"
build -shared -fPIC "$here/add_custom.c" -o "$plugins/libadd_custom.so"

echo "2. Saving the graph"
build "$here/make_graph.c" -latc -o make_graph
./make_graph

echo "3. Compiling it"
atc --model=single_add.air --framework=1 --output=single_add --soc_version=Ascend910B1
ls single_add.om

echo "4. Running it through ACL, with the plugin deleted"
rm -r vendor
unset ASCEND_CUSTOM_OPP_PATH
build "$here/run_model.c" -lascendcl -o run_model
./run_model
