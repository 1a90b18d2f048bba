#include "atc/variants.h"

#include "atc/aipp.h"
#include "atc/graph_edits.h"
#include "atc/interface.h"
#include "atc/model_attributes.h"
#include "atc/precheck.h"
#include "atc/shared_names.h"
#include "frontend/onnx.h"
#include "frontend/yaml.h"
#include "passes/pipeline.h"

#include <errno.h>

typedef struct Optimiser {
    const char *dump_folder;
    int dumps;
    GArray *variants;
    const Aipp *aipp;
} Optimiser;

static bool dump_graph(const char *pass, const Graph *graph, void *context, GError **error)
{
    Optimiser *optimiser = context;
    const char *folder = optimiser->dump_folder;
    if (!folder)
        return true;
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return flag_error(error, "--dump_graph=%s: %s\n  hint: choose another folder", folder,
                          g_strerror(errno));
    g_autofree char *path = g_strdup_printf("%s/%02d-%s.yaml", folder, optimiser->dumps++, pass);
    if (yaml_write(graph, path, error))
        return true;
    g_prefix_error(error, "%s: ", path);
    return false;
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
    if (!aipp_connect(optimiser->aipp, error) || !dump_graph("source", source, optimiser, error))
        return false;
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
    g_autoptr(GPtrArray) gears = parse_gears(&job->gears, job->layout, open, error);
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
    return gears && aipp_connect(optimiser->aipp, error);
}

bool shape_source(const Job *job, Graph *source, GArray *open, GError **error)
{
    source->custom_ops = job->custom_ops;
    /* Ascend's atc does not check the names for AIR, so scripts have wrong ones. */
    ShapeOptions options = { flags_get(job->flags, "input_shape"),
                             flags_get(job->flags, "input_shape_range"),
                             job->read == air_read && !job->in_memory ? job->notes : NULL };
    if (options.ranges && job->gears.kind != GEARS_NONE)
        return flag_error(error, "--input_shape_range and --%s are both given\n  hint: keep one",
                          job->gears.flag);
    if (flags_is_on(job->flags, "separate_dimensions"))
        separate_all_sizes(source);
    return apply_input_shapes(source, &options, open, error);
}

static bool keep_pictures_bytes(const Job *job, const Graph *source, const Aipp *aipp,
                                GError **error)
{
    g_auto(GStrv) names = split_list(flags_get(job->flags, "input_fp16_nodes"), ";");
    for (char **name = names; *name; name++) {
        if (aipp_pixel_format(aipp, find_input(source, *name, "", NULL)))
            return flag_error(error,
                              "--input_fp16_nodes: input \"%s\" has AIPP, which takes bytes\n"
                              "  hint: keep one of the two",
                              escaped_name(*name));
    }
    return true;
}

static bool add_variants(const Job *job, Graph *source, GArray *variants, GPtrArray *attributes,
                         GError **error)
{
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(OpenDimension));
    if (!shape_source(job, source, open, error) || !apply_interface(source, job->flags, error))
        return false;
    if (job->read == onnx_read && job->gears.kind == GEARS_NONE)
        separate_unrelated_sizes(source);
    g_autoptr(Aipp) aipp =
        aipp_new(source, flags_get(job->flags, "insert_op_conf"), job->layout, error);
    if (!aipp || !keep_pictures_bytes(job, source, aipp, error))
        return false;
    if (attributes)
        add_model_attributes(attributes, job, source, aipp);
    Optimiser optimiser = { job->dump_folder, 0, variants, aipp };
    return job->gears.kind == GEARS_NONE ? add_both_ways(&optimiser, source, "", false, error)
                                         : add_gears(&optimiser, job, source, open, error);
}

/* A mistake in the flags says nothing about the model, and may leave its graph half changed. */
static bool wants_check_report(const Job *job, const GError *failure)
{
    if (!job->check_report || g_error_matches(failure, COMPILE_ERROR, COMPILE_ERROR_OPTION))
        return false;
    return job->mode == MODE_CHECK ||
           g_error_matches(failure, COMPILE_ERROR, COMPILE_ERROR_UNSUPPORTED);
}

GArray *optimise_variants(const Job *job, Graph *source, GPtrArray *attributes, GError **error)
{
    g_autoptr(GArray) variants = g_array_new(FALSE, FALSE, sizeof(Variant));
    g_array_set_clear_func(variants, clear_variant);
    GError *failure = NULL;
    add_variants(job, source, variants, attributes, &failure);
    if (wants_check_report(job, failure) &&
        write_check_report(source, failure, job->check_report, failure ? NULL : &failure))
        g_string_append_printf(job->notes, "Wrote %s\n", job->check_report);
    if (!failure)
        return g_steal_pointer(&variants);
    g_propagate_error(error, failure);
    return NULL;
}
