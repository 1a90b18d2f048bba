# shellcheck shell=bash
prepare() { stand_in picture.npy; }
