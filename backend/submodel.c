/* The order of the steps that plan a sub-model. */
#include "backend/custom.h"
#include "backend/planner.h"

bool plan_submodel(Planner *planner, GError **error)
{
    static void (*const steps[])(Planner *) = {
        inline_recurrences, legalize_graph, place_values,           fuse_nodes,  form_kernels,
        work_in_place,      assign_streams, count_attached_streams, plan_memory,
    };

    g_autoptr(GPtrArray) plans = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) groups = g_ptr_array_new();
    planner->builder = (Builder){ .graph = planner->graph };
    planner->plans = plans;
    planner->groups = groups;
    for (size_t i = 0; i < G_N_ELEMENTS(steps) && !planner->builder.error; i++)
        steps[i](planner);
    return builder_finish(&planner->builder, error);
}
