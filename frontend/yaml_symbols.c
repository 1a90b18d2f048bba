/* The ranges of symbols and the guards, in the YAML form. */
#include "frontend/yaml_reader.h"
#include "graph/dim_prove.h"
#include "graph/guards.h"

static bool read_bound(const Item *item, int64_t absent, int64_t *bound, GError **error)
{
    *bound = absent;
    return item->kind == ITEM_NULL || item_to_int(item, bound, error);
}

static bool read_range(const YamlScope *scope, const Item *name, const Item *item)
{
    Interval range = { 0 };
    bool is_pair = item->kind == ITEM_LIST && list_length(item) == 2;
    if (is_pair && !(read_bound(list_at(item, 0), INT64_MIN, &range.low, scope->error) &&
                     read_bound(list_at(item, 1), INT64_MAX, &range.high, scope->error)))
        return false;
    if (!is_pair || range.low > range.high)
        return item_error(scope->error, name,
                          "the range of \"%s\" is not valid\n"
                          "  hint: write the least and the greatest value, as in [1, 8] or [1, ~]",
                          escaped_name(name->text));
    symbol_source_declare(scope->graph->symbol_source, dim_bounded_symbol(name->text, range));
    return true;
}

bool yaml_read_symbols(const YamlScope *scope, const Item *symbols)
{
    if (symbols && scope->depth > 0)
        return item_error(scope->error, symbols,
                          "a range holds for the whole model\n"
                          "  hint: move \"symbols\" to the outermost graph");
    bool ok = !symbols || item_expect(symbols, ITEM_MAP, "{n: [1, 8]}", scope->error);
    for (guint i = 0; ok && i < map_length(symbols); i++)
        ok = read_range(scope, map_key(symbols, i), map_value(symbols, i));
    return ok;
}

static bool read_text(const Item *map, const char *key, const char **text, GError **error)
{
    const Item *item = map_find(map, key);
    if (item)
        *text = item->text;
    return !item || item_expect(item, ITEM_SCALAR, "text", error);
}

static bool read_guard(const YamlScope *scope, const Item *item)
{
    static const char *const keys[] = { "zero", "reason", "name", "op", "assumed", NULL };
    GError **error = scope->error;
    const Item *zero = map_find(item, "zero"), *assumed = map_find(item, "assumed");
    zero = zero ? zero : item;
    Guard guard = { .origin = { zero->text, "guard", item->line, item->column },
                    .reason = YAML_DEFAULT_REASON };
    int64_t is_assumption = 0;
    if (!map_check_keys(item, keys, error) ||
        !item_to_dim(zero, scope->graph->symbol_source, &guard.zero, error) ||
        !read_text(item, "reason", &guard.reason, error) ||
        !read_text(item, "name", &guard.origin.name, error) ||
        !read_text(item, "op", &guard.origin.op_type, error) ||
        (assumed && !item_to_int(assumed, &is_assumption, error)))
        return false;
    if (dim_surely_differ(guard.zero, dim_of(0)))
        return item_error(error, item,
                          "the guard \"%s\" can never be 0\n  hint: correct or remove it",
                          escaped_name(zero->text));
    guard.is_assumption = is_assumption != 0;
    graph_add_guard(scope->graph, guard);
    return true;
}

bool yaml_read_guards(const YamlScope *scope, const Item *guards)
{
    bool ok = true;
    for (guint i = 0; ok && i < list_length(guards); i++)
        ok = read_guard(scope, list_at(guards, i));
    return ok;
}
