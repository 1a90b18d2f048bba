/* YAML text as a tree whose items know their place.
 *
 * Aliases and merge keys are resolved, keys are scalars and unique, and the tree's depth and size
 * are bounded, so its readers may recurse freely.
 */
#ifndef FRONTEND_YAML_TREE_H
#define FRONTEND_YAML_TREE_H

#include "graph/error.h"

typedef enum ItemKind { ITEM_NULL, ITEM_SCALAR, ITEM_LIST, ITEM_MAP } ItemKind;

/* Quotes do not make a number text, since tools add them freely. Only a tag does. */
typedef enum ItemTag { TAG_NONE, TAG_TEXT, TAG_OTHER, TAG_MERGE } ItemTag;

#define TEXT_TAG "tag:yaml.org,2002:str"
/* Marks an ATTR_OTHER. */
#define OTHER_TAG "!other"

typedef struct Item {
    ItemKind kind;
    ItemTag tag;
    int line, column;
    char *text;          /* "" for a list or a map */
    GPtrArray *children; /* a list's items, or a map's keys and values in turn */
    int height;
    size_t weight; /* the number of items below, with aliases expanded */
} Item;

/* Returns the root. Even on failure, `items` receives an array that owns every item. */
const Item *tree_parse(const char *text, size_t size, GPtrArray **items, GError **error);
bool text_is_null(const char *text);

/* Sets `error` to "line:column: " and the message. */
void item_set_error(GError **error, const Item *item, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* The same, yielding false. */
#define item_error(error, item, ...) (item_set_error(error, item, __VA_ARGS__), false)
/* Prefixes the error with the place of `item`. Returns false. */
bool item_blame(GError **error, const Item *item);
/* Fails, saying that `wanted` belongs there, unless the item is of that kind. */
bool item_expect(const Item *item, ItemKind kind, const char *wanted, GError **error);

/* An absent (NULL) or null item counts as an empty list, and any other item as a list of itself. */
guint list_length(const Item *list);
const Item *list_at(const Item *list, guint position);

/* Anything but a map counts as an empty one. */
guint map_length(const Item *map);
const Item *map_key(const Item *map, guint position);
const Item *map_value(const Item *map, guint position);
/* NULL if the key is absent or its value is null. */
const Item *map_find(const Item *map, const char *key);
/* `known` ends with NULL. */
bool map_check_keys(const Item *map, const char *const *known, GError **error);

#endif
