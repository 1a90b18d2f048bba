#!/bin/sh
# toolkit.sh FOLDER [HOME]   lays out a FOLDER that has include/ and lib/ like Ascend's toolkit, with
# links, and writes its set_env.sh. HOME is where the folder will be when it is used.
set -eu
cd "$1"

ln -sfn lib lib64
mkdir -p bin lib/stub
for name in ascendcl acl_cblas acl_dvpp om2; do
    ln -sf "../lib$name.so" lib/stub/
done
# The linker looks for what libascendcl needs beside the link that it was given.
ln -sf "../$(readlink lib/libom2.so)" lib/stub/
ln -sfn lib/stub devlib

# Each release of the toolkit has had its own place for these.
for part in runtime acllib fwkacllib "$(uname -m)-linux"; do
    mkdir -p "$part"
    ln -sf ../include ../lib64 ../devlib "$part/"
done
ln -sf ../set_env.sh bin/setenv.bash

quoted=$(printf '%s\n' "${2:-$PWD}" | sed "s/'/'\\\\''/g")
cat >set_env.sh <<END
# Source this to put atc and om2 on the PATH, and to let ACL programs find their headers and library.
# Only bash says where a sourced file is; other shells get the place where it was written.
ASCEND_HOME_PATH='$quoted'
END
cat >>set_env.sh <<'END'
ASCEND_HOME_PATH=$(dirname "$(readlink -f "${BASH_SOURCE:-$ASCEND_HOME_PATH/set_env.sh}")")
export ASCEND_HOME_PATH
export ASCEND_TOOLKIT_HOME="$ASCEND_HOME_PATH"
export ASCEND_INSTALL_PATH="$ASCEND_HOME_PATH"
export DDK_PATH="$ASCEND_HOME_PATH"
export NPU_HOST_LIB="$ASCEND_HOME_PATH/runtime/lib64/stub"
export PATH="$ASCEND_HOME_PATH/bin:$PATH"
export LD_LIBRARY_PATH="$ASCEND_HOME_PATH/lib64${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
END
