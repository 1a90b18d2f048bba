/* Turns meta.json into a ModelMeta, in which every index and size is then in range. */
#ifndef PACKAGE_META_READER_H
#define PACKAGE_META_READER_H

#include "package/failure.h"
#include "package/json.h"
#include "package/meta.h"

/* The strings stay in `json`. Needs meta_clear() even after a failure. */
bool meta_read(const Json *json, ModelMeta *meta, Failure *failure);
/* Only for what meta_read() made, or a zeroed one. */
void meta_clear(ModelMeta *meta);

#endif
