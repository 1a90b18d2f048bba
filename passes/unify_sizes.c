/* Spells alike the sizes that guards make equal.
 *
 * A mask of length `total` may be added to scores of length `past + n`, and a table of positions
 * sliced to min(n, 512). Lowering joins such values by reshapes, which would hide from later passes
 * and from the backend that nothing moves. So each guard is solved for one of its variables, and
 * the nodes are made again without it, and without the minima and maxima that guards decide.
 * Inputs, outputs, guards, measures and bodies keep their spelling.
 */
#include "graph/dim_solve.h"
#include "graph/guard_list.h"
#include "graph/guards.h"
#include "graph/narrow.h"
#include "graph/shape_rules.h"
#include "graph/symbols.h"
#include "passes/passes.h"

typedef struct Unifier {
    Builder builder;
    DimSet *symbols;   /* those of the inputs, and then the others as they are defined */
    guint first_late;  /* the first of them that a node defines */
    GArray *solutions; /* Solution, to be applied in order */
    DimSet *variables; /* theirs, in the same order */
    /* By the id of an old value: as its node gives it now, and in the common spelling. */
    Value **remade, **unified;
} Unifier;

/* The first of the solutions from `first` on whose variable `dim` mentions, or their number. */
static guint next_solution(const Unifier *unifier, Dim dim, guint first)
{
    guint next = unifier->solutions->len;
    g_autoptr(GArray) variables = dim_variables(dim);
    for (guint i = 0; i < variables->len; i++) {
        int position = dim_set_find(unifier->variables, dim_list_at(variables, i));
        next = position >= (int)first ? MIN(next, (guint)position) : next;
    }
    return next;
}

static Dim unify(Dim dim, void *context)
{
    const Unifier *unifier = context;
    if (dim_is_static(dim))
        return dim;
    dim = graph_narrow(unifier->builder.graph, dim);
    for (guint i = 0; (i = next_solution(unifier, dim, i)) < unifier->solutions->len; i++) {
        const Solution *solution = &g_array_index(unifier->solutions, Solution, i);
        dim = dim_substitute(dim, solution->variable, solution->value);
    }
    return graph_narrow(unifier->builder.graph, dim);
}

/* How many of the symbols must have values before `dim` has one. */
static guint age(const Unifier *unifier, Dim dim)
{
    int last = -1;
    g_autoptr(GArray) symbols = dim_symbols(dim);
    for (guint i = 0; i < symbols->len; i++)
        last = MAX(last, dim_set_find(unifier->symbols, dim_list_at(symbols, i)));
    return (guint)(last + 1);
}

/* A value must be known as early as its variable, be simpler, and show that it is not negative. */
static bool is_usable(const Unifier *unifier, Solution solution)
{
    g_autoptr(GArray) symbols = dim_symbols(solution.value);
    return symbols->len <= MAX_SYMBOLS_IN_SIZE &&
           age(unifier, solution.value) <=
               MAX(age(unifier, solution.variable), unifier->first_late) &&
           dim_cost(solution.value) <= dim_cost(solution.variable) &&
           (dim_range(solution.value).low >= 0 || dim_range(solution.variable).low < 0);
}

static bool is_better(const Unifier *unifier, Dim variable, Dim other)
{
    return dim_cost(variable) != dim_cost(other) ? dim_cost(variable) > dim_cost(other)
                                                 : age(unifier, variable) > age(unifier, other);
}

static void solve(Unifier *unifier, Dim zero)
{
    g_autoptr(GArray) solutions = dim_solve(unify(zero, unifier));
    const Solution *best = NULL;
    for (guint i = 0; i < solutions->len; i++) {
        const Solution *next = &g_array_index(solutions, Solution, i);
        if (is_usable(unifier, *next) &&
            (!best || is_better(unifier, next->variable, best->variable)))
            best = next;
    }
    if (best && dim_set_add(unifier->variables, best->variable))
        g_array_append_val(unifier->solutions, *best);
}

static void note_value(Unifier *unifier, const Value *old, Value *remade)
{
    Shape shape = old->shape;
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = unify(shape.dims[axis], unifier);
    remade->name = old->name;
    unifier->remade[old->id] = remade;
    unifier->unified[old->id] = ir_reshape(&unifier->builder, remade, &shape);
}

static Value *as_before(Unifier *unifier, const Value *old)
{
    return ir_reshape(&unifier->builder, unifier->remade[old->id], &old->shape);
}

static void remake(Unifier *unifier, Node *node)
{
    Builder *b = &unifier->builder;
    b->origin = node->origin;
    Graph *bodies[MAX_BODIES];
    bool is_opaque = node_bodies(node, bodies) > 0 || node->op == IR_MEASURE;
    g_autofree Value **in = g_new(Value *, node->input_count);
    for (int i = 0; i < node->input_count; i++) {
        /* The backend knows a cache as a concat of the input itself. */
        bool may_be_cache = node->op == IR_CONCAT && i == 0 && !node->in[i]->node;
        in[i] = is_opaque || may_be_cache ? as_before(unifier, node->in[i])
                                          : unifier->unified[node->in[i]->id];
    }
    /* So that a guard on a size's name fails just when it would on the size. */
    if (node->op == IR_MEASURE && node->in[0]->elements)
        in[0] = ir_dim(b, node->in[0]->elements->dims[0]);
    Params params = node->params;
    Primitive primitive = primitive_of(node->op, params.function);
    for (const Field *field = primitive.fields; *field && !is_opaque; field++)
        field_map_dims(*field, &params, unify, unifier);

    const Node *made = ir_node(b, node->op, &params, node->input_count, in);
    for (int port = 0; made && port < made->output_count; port++)
        note_value(unifier, node->out[port], made->out[port]);
}

/* False if the guards turn out to contradict each other. */
static bool remake_all(Unifier *unifier, const GPtrArray *nodes)
{
    Builder *b = &unifier->builder;
    Graph *graph = b->graph;
    b->origin = graph_guard(graph, 0)->origin;
    for (guint i = 0; i < graph->inputs->len; i++)
        note_value(unifier, graph_input(graph, i), graph_input(graph, i));
    for (guint i = 0; i < nodes->len && !b->error; i++)
        remake(unifier, nodes->pdata[i]);
    g_autofree Value **outputs = g_new(Value *, graph->outputs->len);
    for (guint i = 0; i < graph->outputs->len && !b->error; i++)
        outputs[i] = as_before(unifier, graph_output(graph, i));
    for (guint i = 0; i < graph->outputs->len && !b->error; i++)
        graph->outputs->pdata[i] = outputs[i];
    return builder_finish(b, NULL);
}

bool unify_sizes(Graph *graph, GError **error)
{
    g_autoptr(DimSet) symbols = dim_set_new(), variables = dim_set_new();
    g_autoptr(GArray) solutions = g_array_new(FALSE, FALSE, sizeof(Solution));
    g_autofree Value **remade = g_new0(Value *, graph->value_count);
    g_autofree Value **unified = g_new0(Value *, graph->value_count);
    graph_input_symbols(graph, symbols);
    Unifier unifier = {
        { .graph = graph }, symbols, dim_set_count(symbols), solutions, variables, remade, unified
    };
    dim_set_add_all(symbols, graph->late_symbols->dims);
    guint guard_count = graph->guards->len;
    for (guint i = 0; i < guard_count; i++)
        solve(&unifier, graph_guard(graph, i)->zero);
    if (guard_count == 0)
        return true;

    g_autoptr(GPtrArray) nodes = graph->nodes;
    graph->nodes = g_ptr_array_new();
    if (remake_all(&unifier, nodes)) {
        graph_settle_guards(graph, guard_count);
    } else {
        /* That is for the run to report: this may be a branch that is never taken. */
        g_ptr_array_set_size(graph->nodes, 0);
        g_ptr_array_extend(graph->nodes, nodes, NULL, NULL);
        graph_truncate_guards(graph, guard_count);
    }
    return graph_sort(graph, error);
}
