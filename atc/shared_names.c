/* The model is lowered once with every dimension apart, and its guards tell which belong together.
 * No choice can make a result wrong: sizes that are apart are guarded, and others checked. */
#include "atc/shared_names.h"

#include "passes/lower.h"

/* A name on more axes is that of a stack of caches, whose layers could no longer share code. */
enum { MAX_SHARERS = 8 };

typedef struct Sharer {
    Dim *place;
    Dim shared, own;
    guint leader; /* the first of those that belong together */
} Sharer;

static Sharer *sharer_at(const GArray *sharers, guint position)
{
    return &g_array_index(sharers, Sharer, position);
}

/* 0 if anything but a tensor has it: only those can be given another. */
static int count_axes(const Graph *source, Dim symbol)
{
    int count = 0;
    for (guint i = 0; i < source->inputs->len; i++) {
        const Value *input = graph_input(source, i);
        for (int axis = 0; axis < input->shape.rank; axis++) {
            if (dim_equal(input->shape.dims[axis], symbol) && input->kind != VALUE_TENSOR)
                return 0;
            count += dim_equal(input->shape.dims[axis], symbol);
        }
    }
    return count;
}

static GArray *find_sharers(const Graph *source)
{
    GArray *sharers = g_array_new(FALSE, FALSE, sizeof(Sharer));
    for (guint i = 0; i < source->inputs->len; i++) {
        Value *input = graph_input(source, i);
        for (int axis = 0; axis < input->shape.rank; axis++) {
            Dim *place = &input->shape.dims[axis];
            int count = dim_is_symbol(*place) ? count_axes(source, *place) : 0;
            if (count < 2 || count > MAX_SHARERS)
                continue;
            g_autofree char *name =
                g_strdup_printf("%s of %s[%d]", dim_symbol_name(*place), input->name, axis);
            Sharer sharer = { place, *place, dim_bounded_symbol(name, dim_range(*place)),
                              sharers->len };
            g_array_append_val(sharers, sharer);
        }
    }
    return sharers;
}

static Dim as_shared(Dim symbol, void *context)
{
    const GArray *sharers = context;
    for (guint i = 0; i < sharers->len; i++) {
        if (dim_equal(sharer_at(sharers, i)->own, symbol))
            return sharer_at(sharers, i)->shared;
    }
    return symbol;
}

static void join_groups(GArray *sharers, guint one, guint other)
{
    for (guint i = 0; i < sharers->len; i++) {
        if (sharer_at(sharers, i)->leader == MAX(one, other))
            sharer_at(sharers, i)->leader = MIN(one, other);
    }
}

/* If the model's names make `zero` hold, those in it belong together. */
static void join_by_equation(GArray *sharers, Dim zero)
{
    if (!dim_is(dim_map_symbols(zero, as_shared, sharers), 0))
        return;
    for (guint i = 0; i < sharers->len; i++) {
        const Sharer *x = sharer_at(sharers, i);
        for (guint j = 0; j < i && dim_mentions(zero, x->own); j++) {
            const Sharer *y = sharer_at(sharers, j);
            if (dim_equal(x->shared, y->shared) && dim_mentions(zero, y->own))
                join_groups(sharers, x->leader, y->leader);
        }
    }
}

/* Two equations, as of two pasts with one total, may show it only together. */
static void join_by_guards(GArray *sharers, const Graph *graph)
{
    for (guint i = 0; i < graph->guards->len; i++) {
        Dim zero = g_array_index(graph->guards, Guard, i).zero;
        join_by_equation(sharers, zero);
        for (guint j = 0; j < i && dim_cost(zero) == 0; j++) {
            Dim other = g_array_index(graph->guards, Guard, j).zero;
            join_by_equation(sharers, dim_sub(zero, other));
            join_by_equation(sharers, dim_add(zero, other));
        }
    }
    for (guint i = 0; i < graph->nodes->len; i++) {
        Graph *bodies[MAX_BODIES];
        for (int count = node_bodies(graph_node(graph, i), bodies); count-- > 0;)
            join_by_guards(sharers, bodies[count]);
    }
}

static guint first_of_name(const GArray *sharers, Dim shared)
{
    guint first = 0;
    while (!dim_equal(sharer_at(sharers, first)->shared, shared))
        first++;
    return first;
}

void separate_unrelated_sizes(Graph *source)
{
    g_autoptr(GArray) sharers = find_sharers(source);
    for (guint i = 0; i < sharers->len; i++)
        *sharer_at(sharers, i)->place = sharer_at(sharers, i)->own;
    g_autoptr(Graph) trial = sharers->len > 0 ? lower_operators(source, NULL) : NULL;
    if (trial)
        join_by_guards(sharers, trial);
    for (guint i = 0; i < sharers->len; i++) {
        const Sharer *it = sharer_at(sharers, i);
        bool keeps_name = !trial || it->leader == first_of_name(sharers, it->shared);
        *it->place = keeps_name ? it->shared : sharer_at(sharers, it->leader)->own;
    }
}
