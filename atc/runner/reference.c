#include "atc/runner/reference.h"

#include "graph/evaluate.h"

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Parts, parts_clear)

void reference_clear(Reference *reference)
{
    g_free(reference->outputs);
    parts_clear(&reference->parts);
    g_clear_pointer(&reference->tensors, g_ptr_array_unref);
}

static bool refuse(const Failure *failure, GError **error)
{
    return compile_error(error, COMPILE_ERROR_INVALID, "%s", failure->message);
}

/* A copy, since the result may be a constant or an input, and codes become pointers in place. */
static Om2Tensor keep_copy(GPtrArray *kept, const Tensor *tensor)
{
    Om2Tensor buffer = { .type = tensor->type, .rank = tensor->rank };
    memcpy(buffer.shape, tensor->sizes, tensor->rank * sizeof *tensor->sizes);
    buffer.capacity = tensor_elements(tensor) * om2_type_size(tensor->type);
    buffer.data = memcpy(g_malloc(buffer.capacity + 1), tensor->data, buffer.capacity);
    g_ptr_array_add(kept, buffer.data);
    return buffer;
}

bool reference_run(Reference *reference, const Graph *graph, const ModelMeta *meta,
                   const Om2Tensor *inputs, GError **error)
{
    Failure failure;
    g_auto(Parts) in = { 0 };
    Parts *out = &reference->parts;
    if (!parts_init(&in, meta->inputs, meta->input_count, meta->input_parts, &failure) ||
        !parts_init(out, meta->outputs, meta->output_count, meta->output_parts, &failure) ||
        (in.tensors && !parts_split(&in, inputs, &failure)))
        return refuse(&failure, error);
    g_autoptr(GPtrArray) given = g_ptr_array_new_with_free_func((GDestroyNotify)tensor_unref);
    for (guint i = 0; i < graph->inputs->len; i++)
        g_ptr_array_add(given, buffer_as_tensor(in.tensors ? &in.tensors[i] : &inputs[i]));
    g_autoptr(GPtrArray) results = evaluate_graph(graph, (const Tensor **)given->pdata, error);
    if (!results)
        return false;

    reference->outputs = g_new0(Om2Tensor, meta->output_count + 1);
    reference->tensors = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < results->len; i++)
        (out->tensors ? out->tensors : reference->outputs)[i] =
            keep_copy(reference->tensors, results->pdata[i]);
    return !out->tensors || parts_join(out, reference->outputs, &failure) ||
           refuse(&failure, error);
}
