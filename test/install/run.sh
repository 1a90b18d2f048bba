#!/bin/bash
# `make install` and the Debian packages, from the build that exists. The checkout cannot be moved
# while other tests use it, so this checks that nothing installed leads back to it.
set -eEuo pipefail
trap 'echo "$0:$LINENO: failed: $BASH_COMMAND" >&2' ERR
root=$PWD
build=$(realpath "${ATC_BUILD:-build}")
scratch=$(realpath "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp "$root"/samples/digits/digits.{onnx,c,txt} .
unset LD_LIBRARY_PATH

make_here() { make --silent -C "$root" BUILD="$(realpath --relative-to="$root" "$build")" "$@"; }
same() { [[ $1 == "$2" ]] || { echo "'$1' is not '$2'" >&2 && false; }; }
fails() { if "$@" >/dev/null 2>&1; then false; fi; }
reads_digits() { "$@" <digits.txt | tr -d ' ' | grep -x 0123456789; }

stands_alone() {
    local file checkout="(?<![\w}])\Q$root\E/"
    while read -r file; do
        [[ $(realpath -e "$file") == "$1"/* ]]
    done < <(find "$1" -type l)
    # Debugging information names the sources, and may.
    while read -r file; do
        strip -o stripped "$file"
        fails grep -P "$checkout" stripped
    done < <(grep -rlP "$checkout" "$1" || true)
    ldd "$1"/bin/* "$1/lib/atc/toolkit/lib64/libascendcl.so" >libraries
    fails grep -P "$checkout|not found" libraries
    "$1/bin/atc" --model=digits.onnx --output=digits.om2
    "$1/bin/om2" bench digits.om2 --seconds=0.01
}

# exports LIBRARY PATTERN HEADER...: it has the headers' functions, and no other symbol.
exports() {
    cc -fsyntax-only -aux-info declarations -I"$prefix/include" -x c - < <(printf '#include "%s"\n' "${@:3}")
    diff <(nm -D --defined-only --format=just-symbols "$1" | sort) \
        <(grep -oP "\*/ extern .*?\b\K$2\w*(?= \()" declarations | sort -u)
}

completes() {
    local COMP_WORDS=("${@:2}") COMP_CWORD=$(($# - 2)) COMPREPLY options=
    compopt() { options=$2; }
    _atc_complete "$2" "${COMP_WORDS[-1]#=}" "${COMP_WORDS[-2]}" || true
    [[ -z $options ]] || COMPREPLY+=("$options")
    same "${COMPREPLY[*]}" "$1"
}

echo '== DESTDIR, and a second installation over the first'
prefix="$scratch/my tools"
toolkit=$prefix/lib/atc/toolkit
fails make_here install PREFIX=relative
(umask 077 && make_here install PREFIX="$prefix" DESTDIR="$scratch/staged")
test ! -e "$prefix"
fails grep -rF "$scratch/staged" staged
same "$(find "staged$prefix" ! -type l ! -perm -444)" ''
mv "staged$prefix" "$prefix"
make_here install PREFIX="$prefix"
stands_alone "$prefix"

echo '== Libraries'
for name in om2 atc; do
    soname=$(objdump -p "$prefix/lib/lib$name.so" | awk '$1 == "SONAME" { print $2 }')
    [[ $soname =~ ^lib$name\.so\.[0-9]+$ && -L $prefix/lib/$soname ]]
    exports "$prefix/lib/lib$name.so" "${name}_" "$name.h"
done
exports "$toolkit/lib64/libascendcl.so" acl "$toolkit/include/acl/acl.h"

strip -o stripped "$prefix/lib/libom2.so"
bytes=$(ldd stripped | awk '/=>/ && $1 !~ /^lib(c|m|dl|pthread|rt)\.so/ { print $3 }' | xargs cat stripped | wc -c)
echo "libom2 and what it links beyond the C library: $bytes bytes"
((bytes < 250000))

echo '== pkg-config and the toolkit'
# The shell reads the backslashes with which pkg-config protects spaces, as it would in a Makefile.
flags() { PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs "$1"; }
eval "cc digits.c $(flags atc) -o digits"
LD_LIBRARY_PATH=$prefix/lib reads_digits ./digits digits.om2
eval "cc \"\$root/test/data/acl_api.c\" $(flags ascendcl) -o acl"
# shellcheck disable=SC2016 # for the inner shell
sh -ec '. "$1/set_env.sh"
    ./acl
    test "$(command -v atc)" -ef "$2/bin/atc" && atc --version
    cc "$3" -I"$DDK_PATH/runtime/include" -L"$NPU_HOST_LIB" -lascendcl -lacl_dvpp && ./a.out' \
    sh "$toolkit" "$prefix" "$root/test/data/acl_api.c"

echo '== CMake'
cp "$root/test/install/CMakeLists.txt" .
cp -r "$root/test/cases/untidy/external-one-file" 'a model'
cmake -S . -B out -DCMAKE_PREFIX_PATH="$prefix"
compiles_models() {
    cmake --build out >said
    same "$(awk '/Compiling the model/ { n++ } END { print n + 0 }' said)" "$1"
}
compiles_models 2
reads_digits out/digits out/digits_model.om2
compiles_models 0
touch 'a model/model.onnx.data'
compiles_models 1
echo 'atc_add_model(folder MODEL digits.onnx FLAGS --emit=c)' >>CMakeLists.txt
if cmake out 2>said; then false; fi
grep 'writes a package' said

echo '== Manual pages and completion'
PATH=$prefix/bin:$PATH
for command in atc om2 'om2 run' 'om2 bench' 'om2 inspect'; do
    groff -man -ww -Tascii -P-cbou -rLL=999n "$prefix/share/man/man1/${command/ /-}.1" >page 2>warnings
    same "$(<warnings)" ''
    # Every word of the help, but for its headings.
    words() { sed 's/…/.../' | tr -s ' ' '\n' | sort -u; }
    same "$(comm -23 <(LC_ALL=C.UTF-8 $command --help | sed '/^[^ ].*:$/d; s/^Usage://' | words) <(words <page))" ''
done
# shellcheck source=packaging/completion.bash
. "$prefix/share/bash-completion/completions/atc"
completes '--weight_type= nospace' atc --weig
completes --version atc --vers
completes 'int4' atc --weight_type = int4
completes 'int8 int4' atc --weight_type =
completes 'default' atc --model = di
completes 'dirnames' atc --dump_graph ''
completes 'run' om2 r
completes 'npy pb bin' om2 run m.om2 --output-format =
completes '--tasks' om2 inspect --ta
completes 'default' om2 inspect --json ''

echo '== Uninstalling'
touch "$toolkit/mine"
make_here uninstall PREFIX="$prefix"
same "$(find "$prefix" ! -type d)" "$toolkit/mine"
fails make_here uninstall PREFIX="$prefix"

echo '== Debian packages'
runtime=$(echo "$build"/deb/atc-runtime_*.deb)
compiler=$(echo "$build"/deb/atc_*.deb)
dpkg-deb --extract "$runtime" system
system/usr/bin/om2 bench digits.om2 --seconds=0.01
LD_LIBRARY_PATH=system/usr/lib reads_digits ./digits digits.om2
LD_LIBRARY_PATH=system/usr/lib/atc/toolkit/lib64 ./acl
same "$(find system -xtype l)" ''
# No file is in both.
dpkg-deb --fsys-tarfile "$compiler" | tar -x --keep-old-files -C system
stands_alone "$scratch/system/usr"

dpkg-deb --field "$runtime" Depends | tee depends | grep libxxhash
fails grep -E 'gcc|libzip|libyaml|-dev' depends
dpkg-deb --field "$compiler" Depends | grep 'atc-runtime (= .*gcc.*libc6-dev.*libzip'
