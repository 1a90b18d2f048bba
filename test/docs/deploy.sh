# shellcheck shell=bash
prepare() {
    unset CC
    export CCACHE_DIR=$SCRATCH/ccache DISTCC_DIR=$SCRATCH/distcc DISTCC_HOSTS=localhost
    mkdir "$DISTCC_DIR"
}
