# What the custom-operator samples' run.sh share. It moves to a fresh folder under build/samples.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
include=$here/../../include
build=$(cd "${ATC_BUILD:-$here/../../build}" && pwd)
PATH=$build/bin:$PATH
work=$build/samples/$(basename "$here")
rm -rf "$work" && mkdir -p "$work" && cd "$work"

# build_program: compiles the sample's main.c to ./main.
build_program() {
    # shellcheck disable=SC2086 # several flags
    cc ${SAMPLE_CFLAGS:-} -I"$include" "$here/main.c" -o main \
        -L"$build/lib" -latc -lom2 -Wl,-rpath,"$build/lib"
}

# expect WHAT ACTUAL WANTED
expect() {
    echo "$1: $2"
    [ "$2" = "$3" ] || { echo "That is wrong: it should be $3" >&2 && exit 1; }
}

# numbers FILE: the f32 elements of a raw tensor, on one line.
numbers() {
    od -An -v -f "$1" | xargs
}
