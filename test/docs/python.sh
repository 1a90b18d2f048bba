# shellcheck shell=bash
prepare() { export PYTHONPATH=$PWD/build/python; }
