#include "atc/variants.h"

#include "frontend/yaml.h"
#include "passes/pipeline.h"

#include <errno.h>

typedef struct Optimiser {
    const char *dump_folder;
    int dumps;
    GArray *variants;
} Optimiser;

static bool dump_graph(const char *pass, const Graph *graph, void *context, GError **error)
{
    Optimiser *optimiser = context;
    const char *folder = optimiser->dump_folder;
    if (!folder)
        return true;
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return compile_error(error, COMPILE_ERROR_OPTION,
                             "--dump_graph=%s: %s\n  hint: choose another folder", folder,
                             g_strerror(errno));
    g_autofree char *path = g_strdup_printf("%s/%02d-%s.yaml", folder, optimiser->dumps++, pass);
    return yaml_write(graph, path, error);
}

static void clear_variant(gpointer pointer)
{
    Variant *variant = pointer;
    g_free((char *)variant->name);
    graph_unref(variant->graph);
}

static Graph *add_variant(Optimiser *optimiser, const Graph *source, const char *name, bool is_gear,
                          GError **error)
{
    Graph *graph = run_passes(source, dump_graph, optimiser, error);
    Variant variant = { graph ? g_strdup(name) : NULL, graph, is_gear };
    if (graph)
        g_array_append_val(optimiser->variants, variant);
    return graph;
}

static bool assumes_sizes(const Graph *graph)
{
    bool assumes = false;
    for (guint i = 0; i < graph->guards->len; i++)
        assumes |= g_array_index(graph->guards, Guard, i).is_assumption;
    for (guint i = 0; i < graph->nodes->len && !assumes; i++) {
        Graph *bodies[MAX_BODIES];
        for (int count = node_bodies(graph_node(graph, i), bodies); count-- > 0;)
            assumes |= assumes_sizes(bodies[count]);
    }
    return assumes;
}

/* A gear has only what its data decides left open, but that may broadcast too. */
static bool add_both_ways(Optimiser *optimiser, Graph *source, const char *name, bool is_gear,
                          GError **error)
{
    const Graph *plain = add_variant(optimiser, source, name, is_gear, error);
    if (!plain || !assumes_sizes(plain))
        return plain != NULL;
    g_autofree char *longer = g_strconcat(name, *name ? ", " : "", "either-way broadcasts", NULL);
    source->broadcasts_either_way = true;
    bool added = add_variant(optimiser, source, longer, is_gear, error) != NULL;
    source->broadcasts_either_way = false;
    return added;
}

static bool add_gears(Optimiser *optimiser, const Job *job, Graph *source, const GArray *open,
                      GError **error)
{
    g_autoptr(GPtrArray) gears = parse_gears(&job->gears, open, error);
    g_autofree Shape *shapes = g_new(Shape, source->inputs->len);
    for (guint i = 0; i < source->inputs->len; i++)
        shapes[i] = graph_input(source, i)->shape;
    for (guint i = 0; gears && i < gears->len; i++) {
        g_autofree char *name = gear_name(gears->pdata[i]);
        if (!apply_gear(source, open, gears->pdata[i], error) ||
            !add_both_ways(optimiser, source, name, true, error))
            return false;
        for (guint j = 0; j < source->inputs->len; j++)
            graph_input(source, j)->shape = shapes[j];
    }
    return gears != NULL;
}

GArray *optimise_variants(const Job *job, Graph *source, GError **error)
{
    g_autoptr(GArray) variants = g_array_new(FALSE, FALSE, sizeof(Variant));
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(OpenDimension));
    g_array_set_clear_func(variants, clear_variant);
    Optimiser optimiser = { job->dump_folder, 0, variants };
    bool done = apply_input_shapes(source, job->input_shape, open, error) &&
                dump_graph("source", source, &optimiser, error) &&
                (job->gears.kind == GEARS_NONE ? add_both_ways(&optimiser, source, "", false, error)
                                               : add_gears(&optimiser, job, source, open, error));
    return done ? g_steal_pointer(&variants) : NULL;
}
