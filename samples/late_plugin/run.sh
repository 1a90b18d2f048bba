#!/bin/sh
# Each compilation refreshes the session's stores, and so sees a plugin that came after the last.
# Run `make` first.
. "$(dirname "$0")/../common.sh"

cc -O2 -shared -fPIC -I"$include" "$here/square.c" -o square.so
build_program
./main square.so >report.txt
expect before "$(sed -n 1p report.txt)" "unknown, refused"
expect after "$(sed -n 2p report.txt)" "known, 9 16"
