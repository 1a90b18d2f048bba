/* Looking into the items of a YAML tree, and blaming them. */
#include "frontend/spelling.h"
#include "frontend/yaml_tree.h"

void item_set_error(GError **error, const Item *item, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error,
                      g_error_new_valist(COMPILE_ERROR, COMPILE_ERROR_INVALID, format, arguments));
    va_end(arguments);
    item_blame(error, item);
}

bool item_blame(GError **error, const Item *item)
{
    g_prefix_error(error, "%d:%d: ", item->line, item->column);
    return false;
}

bool item_expect(const Item *item, ItemKind kind, const char *wanted, GError **error)
{
    static const char *const found[] = {
        [ITEM_NULL] = "nothing", [ITEM_LIST] = "a list", [ITEM_MAP] = "a mapping"
    };
    if (item->kind == kind)
        return true;
    g_autofree char *start =
        g_utf8_substring(item->text, 0, MIN(g_utf8_strlen(item->text, -1), 40));
    g_autofree char *quoted = g_strdup_printf("\"%s\"", escaped_name(start));
    return item_error(error, item, "%s does not belong here\n  hint: write %s",
                      item->kind == ITEM_SCALAR ? quoted : found[item->kind], wanted);
}

guint list_length(const Item *list)
{
    if (!list || list->kind == ITEM_NULL)
        return 0;
    return list->kind == ITEM_LIST ? list->children->len : 1;
}

const Item *list_at(const Item *list, guint position)
{
    return list->kind == ITEM_LIST ? list->children->pdata[position] : list;
}

guint map_length(const Item *map)
{
    return map && map->kind == ITEM_MAP ? map->children->len / 2 : 0;
}

const Item *map_key(const Item *map, guint position)
{
    return map->children->pdata[2 * position];
}

const Item *map_value(const Item *map, guint position)
{
    return map->children->pdata[2 * position + 1];
}

const Item *map_find(const Item *map, const char *key)
{
    for (guint i = 0; i < map_length(map); i++) {
        if (strcmp(map_key(map, i)->text, key) == 0 && map_value(map, i)->kind != ITEM_NULL)
            return map_value(map, i);
    }
    return NULL;
}

bool map_check_keys(const Item *map, const char *const *known, GError **error)
{
    for (guint i = 0; i < map_length(map); i++) {
        const Item *key = map_key(map, i);
        if (g_strv_contains(known, key->text))
            continue;
        g_autofree char *list = g_strjoinv(", ", (char **)known);
        g_autofree char *hint = strchr(key->text, ':')
                                    ? g_strdup("put a space after the colon")
                                    : g_strconcat("the keys here are ", list, NULL);
        return item_error(error, key, "unknown key \"%s\"\n  hint: %s", escaped_name(key->text),
                          spelling_hint(key->text, known, hint));
    }
    return true;
}
