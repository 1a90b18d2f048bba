# shellcheck shell=bash
prepare() { cp test/data/acl_api.c main.cpp; }
