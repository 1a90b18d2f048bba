/* How many streams a model may use. These are figures for people and callers: a run starts only the
 * streams that its operators do attach. */
#include "backend/custom.h"
#include "graph/invoke.h"

/* An annotated node runs on its framework stream alone, which is counted already. */
static bool is_asked(const CustomCall *call)
{
    return custom_is_on_device(call) && call->op->def->report && !call->op->def->annotate;
}

void count_attached_streams(Planner *planner)
{
    Submodel *submodel = planner->submodel;
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < submodel->tasks->len && !planner->builder.error; i++) {
        const CustomTask *task = kernel_custom_task(submodel_task(submodel, i));
        if (!task || !is_asked(task->node->params.custom))
            continue;
        submodel->reports_streams = true;
        g_autoptr(GError) cause = NULL;
        if (!invoke_report(task->node, keys, &cause))
            origin_error(&planner->builder.error, &task->node->origin, cause->code, "%s",
                         cause->message);
    }
    submodel->attached_stream_count = g_hash_table_size(keys);
}

/* Sub-models run one after another and share the framework's streams, but not attached ones. */
bool count_streams(const GPtrArray *submodels, StreamCounts *counts, GError **error)
{
    *counts = (StreamCounts){ .framework = 1 };
    for (guint i = 0; i < submodels->len; i++) {
        const Submodel *submodel = submodels->pdata[i];
        counts->framework = MAX(counts->framework, submodel->stream_count);
        counts->has_attached |= submodel->reports_streams;
        if (!g_uint_checked_add(&counts->attached, counts->attached,
                                submodel->attached_stream_count))
            return compile_error(error, COMPILE_ERROR_UNSUPPORTED,
                                 "its operators declare more streams than 32 bits can count\n"
                                 "  hint: let nodes share keys");
    }
    return true;
}
