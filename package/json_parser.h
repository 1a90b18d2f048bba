/* JSON text to jansson's values.
 *
 * jansson's own parser drops a character when it cannot grow its token buffer, and so may give a
 * wrong string, read out of bounds or abort. This one fails cleanly when memory runs out. */
#ifndef PACKAGE_JSON_PARSER_H
#define PACKAGE_JSON_PARSER_H

#include "package/zip_directory.h"

#include <jansson.h>

/* A new reference, or NULL. `name` is for the message. */
json_t *parse_json(Span text, const char *name, Failure *failure);

#endif
