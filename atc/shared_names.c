/* The model is lowered once with every dimension apart, and its guards tell which belong together.
 * No choice can make a result wrong: sizes that are apart are guarded, and others checked. */
#include "atc/shared_names.h"

#include "graph/dim_prove.h"
#include "passes/lower.h"

/* A dimension of an input that has a name. */
typedef struct Sharer {
    const Value *input;
    Dim *place;
    Dim name;
    guint first;    /* the position of the first with that name */
    guint together; /* an earlier one that it belongs with, or its own position */
} Sharer;

typedef struct Sharers {
    GArray *list;
    DimSet *symbols; /* their own, in the same order */
} Sharers;

static void sharers_clear(Sharers *sharers)
{
    g_array_unref(sharers->list);
    dim_set_free(sharers->symbols);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sharers, sharers_clear)

static Sharer *sharer_at(const Sharers *sharers, guint position)
{
    return &g_array_index(sharers->list, Sharer, position);
}

/* Changes the inputs' shapes. The names in a sequence's or an optional's bind nothing as it is. */
static Sharers set_apart(Graph *source)
{
    Sharers sharers = { g_array_new(FALSE, FALSE, sizeof(Sharer)), dim_set_new() };
    for (guint i = 0; i < source->inputs->len; i++) {
        Value *input = graph_input(source, i);
        for (int axis = 0; input->kind == VALUE_TENSOR && axis < input->shape.rank; axis++) {
            Dim *place = &input->shape.dims[axis];
            if (!dim_is_symbol(*place))
                continue;
            guint position = sharers.list->len;
            int first = dim_set_find(sharers.symbols, *place);
            Sharer sharer = { input, place, *place, first < 0 ? position : (guint)first, position };
            g_autofree char *own =
                g_strdup_printf("%s of %s[%d]", dim_symbol_name(*place), input->name, axis);
            if (first >= 0)
                *place = dim_bounded_symbol(own, dim_range(*place));
            if (dim_set_add(sharers.symbols, *place))
                g_array_append_val(sharers.list, sharer);
        }
    }
    return sharers;
}

void separate_all_sizes(Graph *source)
{
    Sharers sharers = set_apart(source);
    sharers_clear(&sharers);
}

/* The first of those that belong together. */
static guint leader_of(const Sharers *sharers, guint position)
{
    for (Sharer *it; (it = sharer_at(sharers, position))->together != position;)
        position = it->together = sharer_at(sharers, it->together)->together;
    return position;
}

static void put_together(const Sharers *sharers, guint one, guint other)
{
    guint x = leader_of(sharers, one), y = leader_of(sharers, other);
    if (sharer_at(sharers, x)->first == sharer_at(sharers, y)->first)
        sharer_at(sharers, MAX(x, y))->together = MIN(x, y);
}

/* Inputs that only their numbers tell apart are taken for a stack of caches, if the name is that
 * common. Each layer may accept a length of its own, but they could then share less work. */
static void join_stacks(const Sharers *sharers)
{
    enum { MAX_UNSTACKED = 8 };
    g_autoptr(GRegex) digits = g_regex_new("[0-9]+", G_REGEX_RAW, 0, NULL);
    g_autoptr(GHashTable) stacks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree guint *counts = g_new0(guint, sharers->list->len + 1);
    for (guint i = 0; i < sharers->list->len; i++)
        counts[sharer_at(sharers, i)->first]++;
    for (guint i = 0; i < sharers->list->len; i++) {
        const Sharer *it = sharer_at(sharers, i);
        if (counts[it->first] <= MAX_UNSTACKED)
            continue;
        g_autofree char *stem =
            g_regex_replace_literal(digits, it->input->name, -1, 0, "", 0, NULL);
        char *stack =
            g_strdup_printf("%u %td %s", it->first, it->place - it->input->shape.dims, stem);
        gpointer earlier = NULL;
        if (g_hash_table_lookup_extended(stacks, stack, NULL, &earlier))
            put_together(sharers, GPOINTER_TO_UINT(earlier), i);
        g_hash_table_insert(stacks, stack, GUINT_TO_POINTER(i));
    }
}

static Dim as_leader(Dim symbol, void *context)
{
    const Sharers *sharers = context;
    int position = dim_set_find(sharers->symbols, symbol);
    return position < 0 ? symbol : dim_set_at(sharers->symbols, leader_of(sharers, position));
}

/* The positions of those that `dim` mentions. */
static GArray *sharers_in(const Sharers *sharers, Dim dim)
{
    GArray *positions = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(GArray) symbols = dim_symbols(dim);
    for (guint i = 0; i < symbols->len; i++) {
        int position = dim_set_find(sharers->symbols, dim_list_at(symbols, i));
        if (position >= 0)
            g_array_append_val(positions, position);
    }
    return positions;
}

/* Sizes at which to try a guard: each is its name, except that some of one name are larger. */
typedef struct Trial {
    const Sharers *sharers;
    int odd_one;
    enum { NONE_LARGER, IT_IS_LARGER, ITS_NAMESAKES_ARE } larger;
} Trial;

static Dim trial_size(Dim symbol, void *context)
{
    enum { MARGIN = 1024 };
    const Trial *trial = context;
    int position = dim_set_find(trial->sharers->symbols, symbol);
    if (position < 0)
        return symbol;
    Dim name = sharer_at(trial->sharers, position)->name;
    bool is_larger =
        dim_equal(name, sharer_at(trial->sharers, trial->odd_one)->name) &&
        trial->larger == (position == trial->odd_one ? IT_IS_LARGER : ITS_NAMESAKES_ARE);
    return is_larger ? dim_add(dim_add(name, name), dim_of(MARGIN)) : name;
}

static bool holds(Dim zero, Trial trial)
{
    return dim_surely_equal(dim_map_symbols(zero, trial_size, &trial), dim_of(0));
}

/* Whether the names make `zero` hold, and that size can be neither larger nor smaller. A mask that
 * must only be long enough can be larger. */
static bool pins(const Sharers *sharers, Dim zero, int position)
{
    return holds(zero, (Trial){ sharers, position, NONE_LARGER }) &&
           !holds(zero, (Trial){ sharers, position, IT_IS_LARGER }) &&
           !holds(zero, (Trial){ sharers, position, ITS_NAMESAKES_ARE });
}

static void join_pinned(const Sharers *sharers, Dim zero)
{
    g_autoptr(GArray) mentioned = sharers_in(sharers, zero);
    g_autoptr(GArray) pinned = g_array_new(FALSE, FALSE, sizeof(int));
    for (guint i = 0; i < mentioned->len; i++) {
        int position = g_array_index(mentioned, int, i);
        if (!pins(sharers, zero, position))
            continue;
        for (guint j = 0; j < pinned->len; j++)
            put_together(sharers, g_array_index(pinned, int, j), position);
        g_array_append_val(pinned, position);
    }
}

/* Joins sizes that solve the same equation, as do two caches that each add up to one mask. */
static void join_by_pairs(const Sharers *sharers, const Graph *graph)
{
    g_autoptr(DimSet) equations = dim_set_new();
    g_autoptr(GArray) solvers = g_array_new(FALSE, FALSE, sizeof(int)); /* the first of each */
    for (guint i = 0; i < graph->guards->len; i++) {
        Dim zero = dim_map_symbols(graph_guard(graph, i)->zero, as_leader, (void *)sharers);
        g_autoptr(GArray) mentioned = sharers_in(sharers, zero);
        for (guint j = 0; j < mentioned->len && dim_cost(zero) == 0; j++) {
            int position = g_array_index(mentioned, int, j);
            Dim unknown =
                dim_index(dim_symbol_name(sharer_at(sharers, position)->name), dim_of(INT64_MAX));
            Dim equation = dim_substitute(zero, dim_set_at(sharers->symbols, position), unknown);
            if (dim_compare(equation, dim_negate(equation)) < 0)
                equation = dim_negate(equation);
            if (dim_set_add(equations, equation))
                g_array_append_val(solvers, position);
            put_together(sharers, g_array_index(solvers, int, dim_set_find(equations, equation)),
                         position);
        }
    }
}

static void join_by_guards(const Sharers *sharers, const Graph *graph)
{
    for (guint i = 0; i < graph->guards->len; i++)
        join_pinned(sharers, graph_guard(graph, i)->zero);
    join_by_pairs(sharers, graph);
    for (guint i = 0; i < graph->nodes->len; i++) {
        Graph *bodies[MAX_BODIES];
        for (int count = node_bodies(graph_node(graph, i), bodies); count-- > 0;)
            join_by_guards(sharers, bodies[count]);
    }
}

static void share_symbols(const Sharers *sharers)
{
    for (guint i = 0; i < sharers->list->len; i++)
        *sharer_at(sharers, i)->place = dim_set_at(sharers->symbols, leader_of(sharers, i));
}

static bool has_namesakes_apart(const Sharers *sharers)
{
    for (guint i = 0; i < sharers->list->len; i++) {
        if (leader_of(sharers, i) != sharer_at(sharers, i)->first)
            return true;
    }
    return false;
}

void separate_unrelated_sizes(Graph *source)
{
    g_auto(Sharers) sharers = set_apart(source);
    join_stacks(&sharers);
    share_symbols(&sharers);
    if (!has_namesakes_apart(&sharers))
        return;
    g_autoptr(Graph) lowered = lower_operators(source, NULL);
    if (lowered)
        join_by_guards(&sharers, lowered);
    for (guint i = 0; i < sharers.list->len && !lowered; i++)
        put_together(&sharers, sharer_at(&sharers, i)->first, i);
    share_symbols(&sharers);
}
