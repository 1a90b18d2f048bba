# shellcheck shell=bash
# The example of libatc.md writes an AIR file.
prepare() {
    sed -n '/^#include/,/^}/p' docs/libatc.md | cc -x c - -Iinclude -Lbuild/lib -latc
    LD_LIBRARY_PATH=build/lib ./a.out
    mv scale.air net.air
}
