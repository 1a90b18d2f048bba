#!/bin/sh
# stage.sh FOLDER PREFIX   fills a new FOLDER with all that belongs under PREFIX.
# It runs in the checkout, with BUILD, VERSION and SOVERSION set, and writes nothing else.
set -eu
umask 022
stage=$1
prefix=$2

# put FOLDER FILE...: copies with the usual modes, whatever the checkout's are.
put() {
    mode=644
    [ "$1" != bin ] || mode=755
    target=$stage/$1
    shift
    install -D -m $mode -t "$target" "$@"
}

for name in om2 atc; do
    put bin "$BUILD/bin/$name"
    put lib "$BUILD/lib/lib$name.so.$VERSION"
    cp -P "$BUILD/lib/lib$name.so" "$BUILD/lib/lib$name.so.$SOVERSION" "$stage/lib"
done
put include include/atc.h include/om2.h include/om2_op.h include/om2_types.h
put share/doc/atc docs/*.md docs/*.svg

# ACL's names belong to Ascend's toolkit, which may be installed too. So they stay out of the
# folders that every program searches.
toolkit=lib/atc/toolkit
put $toolkit/lib "$BUILD"/lib/libascendcl.so "$BUILD"/lib/libacl_*.so
find include/acl -type f | while read -r header; do put "$toolkit/${header%/*}" "$header"; done
(
    cd "$stage/$toolkit"
    mkdir bin
    for file in ../../../bin/* ../../../include/* ../../../lib/lib*.so."$SOVERSION"; do
        ln -s "../$file" "${file#../../../}"
    done
    for name in om2 atc; do ln -s "lib$name.so.$SOVERSION" "lib/lib$name.so"; done
)
make/toolkit.sh "$stage/$toolkit" "$prefix/$toolkit"

# pkg_config LIBRARY FOLDER DESCRIPTION [REQUIRES]
pkg_config() {
    mkdir -p "$stage/lib/pkgconfig"
    cat >"$stage/lib/pkgconfig/$1.pc" <<END
prefix=$(printf '%s\n' "$prefix" | sed 's/[\\ #"'\'']/\\&/g')
includedir=\${prefix}$2/include
libdir=\${prefix}$2/lib

Name: $1
Description: $3
Version: $VERSION
Requires: ${4:-}
Cflags: -I\${includedir}
Libs: -L\${libdir} -l$1
END
}
pkg_config om2 '' 'Runs the packages that atc compiles'
pkg_config atc '' 'Compiles neural networks for CPUs' "om2 = $VERSION"
pkg_config ascendcl /$toolkit 'Runs the packages that atc compiles, through the ACL API'

put lib/cmake/atc packaging/*.cmake
sed -i "s/@VERSION@/$VERSION/; s/@SOVERSION@/$SOVERSION/" "$stage"/lib/cmake/atc/*

install -D -m 644 packaging/completion.bash "$stage/share/bash-completion/completions/om2"
ln -s om2 "$stage/share/bash-completion/completions/atc"

# manual SEE_ALSO COMMAND...
manual() {
    see_also=$1
    shift
    help=$(LC_ALL=C.UTF-8 PATH=$BUILD/bin "$@" --help)
    page=$(echo "$@" | tr ' ' -)
    printf '%s\n' "$help" |
        page=$page see_also=$see_also documents=$prefix/share/doc/atc awk -f packaging/manual.awk \
            >"$stage/share/man/man1/$page.1"
}
mkdir -p "$stage/share/man/man1"
commands=$("$BUILD/bin/om2" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
manual om2 atc
manual "$(echo "$commands" | sed 's/^/om2-/') atc" om2
for command in $commands; do manual om2 om2 "$command"; done
