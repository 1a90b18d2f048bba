/* The order of the passes. */
#include "passes/pipeline.h"

#include "graph/primitives.h"
#include "passes/lower.h"

/* Duplicates are merged before each pass that asks whether values are the same or have one use. */
const NamedPass pipeline[] = {
    { "unify_sizes", unify_sizes },
    { "fold_constants", fold_constants },
    { "merge_duplicates", merge_duplicates },
    { "simplify", simplify },
    { "multiply_by_reciprocals", multiply_by_reciprocals },
    { "sink_transposes", sink_transposes },
    { "merge_duplicates", merge_duplicates },
    { "multiply_integers", multiply_integers },
    { "fold_into_products", fold_into_products },
    { "merge_duplicates", merge_duplicates },
};
const size_t pipeline_length = G_N_ELEMENTS(pipeline);

static bool finish_pass(const char *name, const Graph *graph, PassObserver *observer, void *context,
                        GError **error)
{
    if (!graph_verify(graph, error)) {
        /* A graph that was written by hand may misuse a symbol. */
        if (strcmp(name, "lower") != 0)
            g_prefix_error(error, "internal error after %s: ", name);
        return false;
    }
    return !observer || observer(name, graph, context, error);
}

Graph *run_passes(const Graph *source, PassObserver *after_each, void *context, GError **error)
{
    g_autoptr(Graph) graph = lower_operators(source, error);
    bool ok = graph && finish_pass("lower", graph, after_each, context, error);
    for (size_t i = 0; ok && i < pipeline_length; i++)
        ok = apply_pass(pipeline[i].run, graph, error) &&
             finish_pass(pipeline[i].name, graph, after_each, context, error);
    return ok ? g_steal_pointer(&graph) : NULL;
}
