#!/bin/sh
# deb.sh FOLDER   replaces FOLDER with one that holds the two Debian packages.
# It runs in the checkout, with BUILD, VERSION and SOVERSION set.
set -eu
umask 022
rm -rf "$1"
packaging/stage.sh "$1/debian/atc/usr" /usr
cd "$1"

# The layout under debian/ is the one in which dpkg-shlibdeps finds the packages' own libraries.
mkdir -p debian/atc-runtime/usr
touch debian/control
(
    cd debian/atc/usr
    find bin lib -type f \( -path 'bin/*' -o -name 'lib*.so*' \) -exec strip --strip-unneeded {} +
    gzip -9n share/man/man1/*
    toolkit=lib/atc/toolkit
    tar -c --remove-files bin/om2 lib/libom2.so.* share/man/man1/om2* \
        share/bash-completion/completions/om2 $toolkit/set_env.sh $toolkit/bin/om2 $toolkit/lib64 \
        $toolkit/lib/libom2.so.* $toolkit/lib/libascendcl.so $toolkit/lib/libacl_*.so |
        tar -C ../../atc-runtime/usr -x
)

# package NAME LIBRARY SECTION MORE_DEPENDENCIES DESCRIPTION
package() {
    root=debian/$1
    mkdir "$root/DEBIAN"
    echo "$2 $SOVERSION $1 (>= $VERSION)" >"$root/DEBIAN/shlibs"
    echo 'activate-noawait ldconfig' >"$root/DEBIAN/triggers"
    (cd "$root" && find usr -type f | sort | xargs md5sum >DEBIAN/md5sums)
    libraries=$(find "$root" -type f \( -path '*/bin/*' -o -name 'lib*.so*' \) \
        -exec dpkg-shlibdeps -O --warnings=0 -xatc -xatc-runtime {} +)
    cat >"$root/DEBIAN/control" <<END
Package: $1
Version: $VERSION
Architecture: $(dpkg --print-architecture)
Maintainer: The atc project
Section: $3
Priority: optional
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: $4${libraries#shlibs:Depends=}
Description: $5
END
    dpkg-deb --root-owner-group --build "$root" . >/dev/null
}

package atc-runtime libom2 libs '' 'runtime for neural networks compiled by atc
 libom2 and the om2 command run, time and describe OM2 packages, and libascendcl
 runs them for programs written for ACL. None of these needs a compiler.'
package atc libatc devel "atc-runtime (= $VERSION), gcc | clang, libc6-dev, " \
    'ahead-of-time compiler for neural networks
 atc turns an ONNX model into C for a CPU, and compiles that into an OM2 package.
 This has the command, libatc, and the files for building programs on the runtime.'
rm -r debian
