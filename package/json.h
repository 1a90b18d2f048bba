/* JSON as the runtime reads it: a tree that does not change.
 *
 * Tools use jansson. Its parser may give a wrong string, read out of bounds or abort when memory
 * runs out, and it would be a quarter of the runtime's size. */
#ifndef PACKAGE_JSON_H
#define PACKAGE_JSON_H

#include "package/zip_directory.h"

/* No package needs the value of a fraction, so that is OTHER, like false and null. */
typedef enum JsonKind { IS_OTHER, IS_TRUE, IS_INTEGER, IS_STRING, IS_ARRAY, IS_OBJECT } JsonKind;

/* A field that is not of its kind is zero. Strings are not checked to be UTF-8. */
typedef struct Json {
    JsonKind kind;
    const char *key; /* in an object */
    const char *string;
    int64_t integer;
    size_t count; /* of an array's items or an object's members */
    struct Json *items;
} Json;

/* NULL after a failure. `name` is for the message. */
Json *parse_json(Span text, const char *name, Failure *failure);
/* Accepts NULL. */
void free_json(Json *document);

/* What is missing is &no_json, so that lookups chain with no checks between them. */
extern const Json no_json;
const Json *member_of(const Json *object, const char *key);
const Json *item_of(const Json *container, size_t index);

#endif
