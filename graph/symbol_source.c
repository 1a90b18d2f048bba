#include "graph/symbol_source.h"

#include "graph/symbols.h"

#include <inttypes.h>
#include <string.h>

typedef struct Join {
    Dim joined;
    GArray *members; /* Dim */
} Join;

struct SymbolSource {
    int64_t last;     /* the highest number in use */
    GArray *joins;    /* Join */
    GArray *declared; /* Dim */
};

static void join_clear(void *join)
{
    g_array_unref(((Join *)join)->members);
}

SymbolSource *symbol_source_new(void)
{
    SymbolSource *source = g_atomic_rc_box_new0(SymbolSource);
    source->joins = g_array_new(FALSE, FALSE, sizeof(Join));
    g_array_set_clear_func(source->joins, join_clear);
    source->declared = dim_list_new();
    return source;
}

SymbolSource *symbol_source_ref(SymbolSource *source)
{
    return g_atomic_rc_box_acquire(source);
}

static void source_clear(void *source)
{
    g_array_unref(((SymbolSource *)source)->joins);
    g_array_unref(((SymbolSource *)source)->declared);
}

void symbol_source_unref(SymbolSource *source)
{
    g_atomic_rc_box_release_full(source, source_clear);
}

Dim symbol_source_fresh(SymbolSource *source, Interval range)
{
    g_autofree char *name = g_strdup_printf("#%" PRId64, ++source->last);
    return dim_bounded_symbol(name, range);
}

void symbol_source_declare(SymbolSource *source, Dim symbol)
{
    dim_list_add(source->declared, symbol);
}

const GArray *symbol_source_declared(const SymbolSource *source)
{
    return source->declared;
}

Dim symbol_source_bound(const SymbolSource *source, Dim symbol)
{
    const GArray *declared = symbol_source_declared(source);
    for (guint i = 0; i < declared->len; i++) {
        if (dim_symbol_name(g_array_index(declared, Dim, i)) == dim_symbol_name(symbol))
            return g_array_index(declared, Dim, i);
    }
    return symbol;
}

static Dim declared_symbol(Dim symbol, void *source)
{
    return symbol_source_bound(source, symbol);
}

bool symbol_source_parse(const SymbolSource *source, const char *text, Dim *dim, GError **error)
{
    return dim_parse_with(text, source ? declared_symbol : NULL, (void *)source, dim, error);
}

static void avoid_text(SymbolSource *source, const char *text)
{
    for (text = strchr(text, '#'); text; text = strchr(text + 1, '#')) {
        int64_t number = g_ascii_strtoll(text + 1, NULL, 10);
        /* Counting never gets any further. */
        if (number < INT64_MAX / 2)
            source->last = MAX(source->last, number);
    }
}

/* A primitive that waits for its operands' types has its symbols as text. */
static void avoid_attrs(SymbolSource *source, const GPtrArray *attrs)
{
    for (guint i = 0; attrs && i < attrs->len; i++) {
        const Attr *attr = attrs->pdata[i];
        for (int j = 0; attr->kind == ATTR_STRING && j < attr->count; j++)
            avoid_text(source, attr->strings[j]);
        if (attr->kind == ATTR_GRAPH)
            symbol_source_avoid(source, attr->graph);
    }
}

void symbol_source_avoid(SymbolSource *source, const Graph *graph)
{
    g_autoptr(GArray) symbols = dim_list_new();
    for (guint i = 0; i < graph->inputs->len; i++)
        shape_collect_symbols(&graph_input(graph, i)->shape, symbols);
    for (guint i = 0; i < graph->nodes->len; i++) {
        const Node *node = graph_node(graph, i);
        dim_collect_symbols(node->params.symbol, symbols);
        avoid_attrs(source, node->attrs);
        Graph *bodies[MAX_BODIES];
        for (int j = node_bodies(node, bodies); j-- > 0;)
            symbol_source_avoid(source, bodies[j]);
    }
    for (guint i = 0; i < symbols->len; i++)
        avoid_text(source, dim_symbol_name(g_array_index(symbols, Dim, i)));
}

static void add_members(const SymbolSource *source, Dim dim, GArray *members)
{
    for (guint i = 0; i < source->joins->len; i++) {
        const Join *join = &g_array_index(source->joins, Join, i);
        if (!dim_equal(join->joined, dim))
            continue;
        for (guint j = 0; j < join->members->len; j++)
            dim_list_add(members, g_array_index(join->members, Dim, j));
        return;
    }
    dim_list_add(members, dim);
}

static bool has_members(const Join *join, const GArray *members)
{
    bool same = join->members->len == members->len;
    for (guint i = 0; same && i < members->len; i++)
        same = dim_list_has(join->members, g_array_index(members, Dim, i));
    return same;
}

Dim symbol_source_join(SymbolSource *source, Dim x, Dim y)
{
    g_autoptr(GArray) members = dim_list_new();
    add_members(source, x, members);
    add_members(source, y, members);
    for (guint i = 0; i < source->joins->len; i++) {
        if (has_members(&g_array_index(source->joins, Join, i), members))
            return g_array_index(source->joins, Join, i).joined;
    }

    /* The largest, unless one is 0. */
    Dim largest = g_array_index(members, Dim, 0), is_filled = dim_of(1);
    for (guint i = 0; i < members->len; i++) {
        largest = dim_max(largest, g_array_index(members, Dim, i));
        is_filled = dim_min(is_filled, g_array_index(members, Dim, i));
    }
    Join join = { dim_mul(largest, is_filled), g_steal_pointer(&members) };
    g_array_append_val(source->joins, join);
    return join.joined;
}
