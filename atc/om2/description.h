/* What `om2 inspect` prints of a package for people. */
#ifndef ATC_OM2_DESCRIPTION_H
#define ATC_OM2_DESCRIPTION_H

#include "package/reader.h"
#include <jansson.h>

/* `json` is what `om2 inspect --json` prints. */
void print_description(const Package *package, json_t *json, bool with_tasks);

#endif
