/* The name under which scripts for Ascend's atc look for a dynamic model's package. */
#ifndef ATC_HOST_NAME_H
#define ATC_HOST_NAME_H

#include "graph/error.h"

/* Gives the package a second name, NAME_linux_ARCH.om, if it has free dimensions. */
bool link_host_name(const char *path, const char *target, GString *text, GError **error);

#endif
