#!/bin/sh
# The Debian packages that the project needs, in groups.
#
#   packages.sh install GROUP...   installs those that are missing
#   packages.sh check GROUP...     names those that are missing, and fails if there are any
set -eu

packages_of() {
    case $1 in
    build) echo gcc make libc6-dev pkgconf protobuf-c-compiler libglib2.0-dev libjansson-dev \
        libprotobuf-c-dev libxxhash-dev libyaml-dev libzip-dev ;;
    test) echo check cmake groff-base g++ clang ccache distcc unzip qemu-user gcc-aarch64-linux-gnu \
        libc6-dev-arm64-cross ;;
    lint) echo clang-format-14 clang-tidy-14 ;;
    python) echo python3 python3-dev python3-venv ;;
    fuzz) echo clang-14 libclang-rt-14-dev ;;
    bench) echo time ;;
    deb) echo dpkg-dev ;;
    pictures) echo libgdk-pixbuf-2.0-dev ;;
    *) echo "packages.sh: no group is called '$1'" >&2 && exit 2 ;;
    esac
}

# By what the build uses, not by package: it may come from elsewhere, or this may not be Debian.
can_build() {
    command -v protoc-c >/dev/null && pkg-config --exists glib-2.0 gio-2.0 jansson libprotobuf-c \
        libxxhash yaml-0.1 libzip 2>/dev/null && command -v cc >/dev/null && command -v make >/dev/null
}

is_installed() {
    [ "$(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null | sort -u)" = installed ]
}

action=$1
shift
missing=
for group; do
    if [ "$group" = build ] && can_build; then continue; fi
    packages=$(packages_of "$group")
    for package in $packages; do
        # On Arm the cross compiler is the native one.
        case $(uname -m):$package in aarch64:*aarch64* | aarch64:*arm64*) continue ;; esac
        case "$missing " in *" $package "*) continue ;; esac
        is_installed "$package" || missing="$missing $package"
    done
done
[ -n "$missing" ] || exit 0

if ! command -v apt-get >/dev/null; then
    echo "This system has no apt-get. Install its equivalents of these Debian packages:" >&2
    echo " $missing" >&2
    # Only the build's needs can be probed here, so the rest are left to fail by themselves.
    can_build && exit 0
    exit 1
fi
if [ "$action" = check ]; then
    echo "Packages are missing. 'make demo' and 'make test' install them, and so does:" >&2
    echo "  sudo apt-get install$missing" >&2
    exit 1
fi

as_root=
if [ "$(id -u)" != 0 ]; then
    as_root=sudo
    if ! command -v sudo >/dev/null; then
        echo "Packages are missing, and there is no sudo. As root, run:" >&2
        echo "  apt-get install$missing" >&2
        exit 1
    fi
fi
echo "Installing$missing"
$as_root apt-get update -qq
# shellcheck disable=SC2086 # one word per package
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
