#include "emit/describe.h"

#include "backend/custom.h"
#include "graph/primitives.h"

#include <inttypes.h>

enum { MAX_LISTED_NODES = 8 };

static void append_primitives(GString *text, const Stage *stage)
{
    int listed = 0;
    for (guint i = 0; i < stage->nodes->len && listed <= MAX_LISTED_NODES; i++) {
        const Node *node = stage->nodes->pdata[i];
        if (!op_is_view(node->op)) {
            g_string_append_printf(text, "%s%s", listed ? " + " : "",
                                   listed < MAX_LISTED_NODES ? primitive_name(node) : "...");
            listed++;
        }
    }
    g_string_append(text, listed ? "" : "copy");
}

char *describe_stage(const Program *program, const Stage *stage)
{
    const Product *product = &stage->product;
    GString *text = g_string_new(stage->kind == STAGE_DEPTHWISE ? "depthwise " : "");
    if (stage->squares.size > 0)
        g_string_printf(text, "F(%d,3) %s", stage->squares.size,
                        stage->kind == STAGE_WINOGRAD_INPUT ? "input of " : "");
    if (product->is_paired)
        g_string_prepend(text, "paired ");
    if (stage->kind == STAGE_ROW_BALANCE || stage->kind == STAGE_MATRIX_BALANCE)
        g_string_assign(text, stage->kind == STAGE_ROW_BALANCE ? "rows of " : "panels of ");
    append_primitives(text, stage);
    g_autofree char *shape = shape_to_string(&stage->value->shape);
    g_string_append_printf(text, " to %s%s", om2_type_name(stage->value->type), shape);
    if (stage->unrolled_lines > 0)
        g_string_append(text, ", lines unrolled");
    if (product->tile_rows > 0) {
        g_autofree char *depth = dim_to_string(product->depth);
        g_string_append_printf(text, ", %s terms, %dx%d register tile", depth, product->tile_rows,
                               product->tile_vectors * program->machine->lanes);
    }
    return g_string_free(text, FALSE);
}

static char *describe_custom_task(const CustomTask *task)
{
    const CustomCall *call = task->node->params.custom;
    const char *type = call->op->def->type;
    if (call->queried_outputs)
        return g_strdup_printf("the sizes of %s, on the host", type);
    return custom_is_on_device(call)
               ? g_strdup_printf("%s on the device, stream %d", type, task->stream)
               : g_strdup_printf("%s on the host", type);
}

char *describe_kernel(const Program *program, const Kernel *kernel)
{
    if (kernel_custom_task(kernel))
        return describe_custom_task(kernel_custom_task(kernel));
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < kernel->stages->len; i++) {
        g_autofree char *stage = describe_stage(program, kernel_stage(kernel, i));
        g_string_append_printf(text, "%s%s; ", stage,
                               kernel_stage(kernel, i)->is_feeding ? ", by lines" : "");
    }
    if (!kernel_may_be_parallel(kernel))
        g_string_append(text, "one thread");
    else
        g_string_append_printf(text, "bands of %" PRId64 " rows", kernel->band);
    if (kernel->block)
        g_string_append_printf(text, " by %" PRId64 " columns%s", kernel->block,
                               kernel->columns_first ? ", columns first" : "");
    return g_string_free(text, FALSE);
}

const char *dim_formula(Program *program, Dim dim)
{
    g_autofree char *text = dim_to_string(dim);
    return program_text(program, "%s", text);
}

const Origin *stage_origin(const Stage *stage)
{
    return stage->anchor ? &stage->anchor->origin : &stage->value->node->origin;
}

const Origin *kernel_origin(const Kernel *kernel)
{
    for (guint i = 0; i < kernel->stages->len; i++) {
        if (kernel_stage(kernel, i)->kind != STAGE_NEST)
            return stage_origin(kernel_stage(kernel, i));
    }
    return stage_origin(kernel_stage(kernel, kernel->stages->len - 1));
}

static gboolean same_origin(gconstpointer a, gconstpointer b)
{
    const Origin *x = a, *y = b;
    return g_strcmp0(x->name, y->name) == 0 && g_strcmp0(x->op_type, y->op_type) == 0;
}

GPtrArray *kernel_origins(const Kernel *kernel)
{
    GPtrArray *origins = g_ptr_array_new();
    for (guint i = 0; i < kernel->stages->len; i++) {
        const GPtrArray *nodes = kernel_stage(kernel, i)->nodes;
        for (guint j = 0; j < nodes->len; j++) {
            Origin *origin = &((Node *)nodes->pdata[j])->origin;
            if (!g_ptr_array_find_with_equal_func(origins, origin, same_origin, NULL))
                g_ptr_array_add(origins, origin);
        }
    }
    return origins;
}
