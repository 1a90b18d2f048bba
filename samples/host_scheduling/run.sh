#!/bin/sh
# run.sh [--scenario=all|host|aicore]
# Shows which kernel an Add gets: the plugin's HostCPU one, or the built-in. Run `make` first.
. "$(dirname "$0")/../common.sh"

case ${1:---scenario=all} in
--scenario=all) scenarios="host aicore" ;;
--scenario=host | --scenario=aicore) scenarios=${1#*=} ;;
*) echo "usage: run.sh [--scenario=all|host|aicore]" >&2 && exit 2 ;;
esac

build_program
for scenario in $scenarios; do
    ./main "$here/add.c" "$scenario" >"$scenario.txt"
    cat "$scenario.txt"
    expect "$scenario: runs of the HostCPU kernel" "$(grep -c HostCPU "$scenario.txt")" \
        "$([ "$scenario" = host ] && echo 2 || echo 0)"
done
