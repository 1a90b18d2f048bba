#!/bin/sh
# unpack_debs.sh ARCHITECTURE FOLDER PACKAGE...
#
# Unpacks another architecture's packages, from this machine's apt sources, into FOLDER. It keeps
# apt's lists to itself, so it needs no root and changes nothing else.
set -eu
architecture=$1
mkdir -p "$2"
root=$(realpath "$2")
shift 2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir -p lists/partial

apt() {
    apt-get -qq -o APT::Architecture="$architecture" -o APT::Architectures="$architecture" \
        -o Dir::State::Lists="$work/lists" -o Dir::State::Status=/dev/null -o Dir::Cache="$work" \
        -o APT::Sandbox::User="$(id -un)" "$@"
}

# A source that lacks the architecture is no reason to stop; a missing package is.
apt update || true
apt download "$@"
for package; do
    dpkg-deb --extract "$package"_*.deb "$root"
done
