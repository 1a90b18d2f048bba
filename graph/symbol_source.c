#include "graph/symbol_source.h"

#include "graph/symbols.h"

#include <inttypes.h>
#include <string.h>

struct SymbolSource {
    int64_t last;       /* the highest number in use */
    DimSet *joins;      /* sizes that broadcasts have given */
    GPtrArray *members; /* a list for each of those */
    GArray *declared;   /* Dim */
};

SymbolSource *symbol_source_new(void)
{
    SymbolSource *source = g_atomic_rc_box_new0(SymbolSource);
    source->joins = dim_set_new();
    source->members = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    source->declared = dim_list_new();
    return source;
}

SymbolSource *symbol_source_ref(SymbolSource *source)
{
    return g_atomic_rc_box_acquire(source);
}

static void source_clear(void *pointer)
{
    SymbolSource *source = pointer;
    dim_set_free(source->joins);
    g_ptr_array_unref(source->members);
    g_array_unref(source->declared);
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
    const GArray *declared = source->declared;
    for (guint i = 0; i < declared->len; i++) {
        if (dim_symbol_name(dim_list_at(declared, i)) == dim_symbol_name(symbol))
            return dim_list_at(declared, i);
    }
    return symbol;
}

static Dim declared_symbol(Dim symbol, void *source)
{
    return symbol_source_bound(source, symbol);
}

bool symbol_source_parse(const SymbolSource *source, const char *text, Dim *dim, GError **error)
{
    return dim_parse(text, source ? declared_symbol : NULL, (void *)source, dim, error);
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
    g_autoptr(DimSet) symbols = dim_set_new();
    graph_input_symbols(graph, symbols);
    for (guint i = 0; i < graph->nodes->len; i++) {
        const Node *node = graph_node(graph, i);
        dim_set_add_symbols(symbols, node->params.symbol);
        avoid_attrs(source, node->attrs);
        Graph *bodies[MAX_BODIES];
        for (int j = node_bodies(node, bodies); j-- > 0;)
            symbol_source_avoid(source, bodies[j]);
    }
    for (guint i = 0; i < dim_set_count(symbols); i++)
        avoid_text(source, dim_symbol_name(dim_set_at(symbols, i)));
}

const GArray *symbol_source_members(const SymbolSource *source, Dim joined)
{
    int position = dim_set_find(source->joins, joined);
    return position < 0 ? NULL : source->members->pdata[position];
}

void symbol_source_set_members(SymbolSource *source, Dim joined, GArray *members)
{
    if (dim_set_add(source->joins, joined))
        g_ptr_array_add(source->members, members);
    else
        g_array_unref(members);
}
