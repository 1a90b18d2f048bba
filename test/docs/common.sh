# shellcheck shell=bash
# What the pages' scripts share. run.py explains them.

prepare() { :; }

# stand_in FILE...: writes small models and inputs under the names that the pages use.
stand_in() {
    python "$ROOT/test/docs/stand_ins.py" "$@"
}

# The samples must not teach what compilers warn of.
cc() {
    command cc -Wall -Wextra -Werror "$@"
}

# Never becomes root. What would go into /usr goes into $SCRATCH/usr.
sudo() {
    case $1 in
    mkdir | ln) "${@/#\/usr\//$SCRATCH/usr/}" ;;
    make) "$@" DESTDIR="$SCRATCH" ;;
    ldconfig) PATH=$PATH:/sbin ldconfig -n "$SCRATCH/usr/local/lib" ;;
    apt-get) "$@" --simulate ;;
    *) echo "test/docs/common.sh has no harmless form of: sudo $*" >&2 && return 1 ;;
    esac
}

# A check for a graph in YAML.
compiles() {
    cp "$BLOCK" graph.yaml
    atc --model=graph.yaml --output=graph.om2
}
