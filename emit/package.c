#include "emit/package.h"

#include "emit/describe.h"
#include "graph/evaluate.h"

static GBytes *produce_weights(void *context, size_t index, GError **error)
{
    const Program *program = context;
    const Buffer *buffer = program->weights->pdata[index];
    g_autoptr(Tensor) view = evaluate_constant(buffer->contents, error);
    Tensor *dense = view ? tensor_dense(view, error) : NULL;
    if (!dense)
        return NULL;
    return g_bytes_new_with_free_func(dense->data, buffer_bytes(buffer),
                                      (GDestroyNotify)tensor_unref, dense);
}

static Om2Port port_of(const char *name, const Value *value)
{
    Om2Port port = { .name = name, .type = value->type, .rank = value->shape.rank };
    for (int axis = 0; axis < value->shape.rank; axis++)
        port.shape[axis] = dim_value(value->shape.dims[axis]);
    return port;
}

/* `owner` takes what the record points to. */
static TaskRecord task_record(const Program *program, const Kernel *kernel, const char *name,
                              GPtrArray *owner)
{
    g_autoptr(GPtrArray) origins = kernel_origins(kernel);
    SourceNode *nodes = g_new(SourceNode, origins->len);
    for (guint i = 0; i < origins->len; i++) {
        const Origin *origin = origins->pdata[i];
        nodes[i] = (SourceNode){ origin->name, origin->op_type };
    }
    char *description = describe_kernel(program, kernel);
    g_ptr_array_add(owner, nodes);
    g_ptr_array_add(owner, description);
    return (TaskRecord){ name, description, nodes, origins->len };
}

bool emit_package(const char *path, const Program *program, const Sources *sources, GBytes *library,
                  const char *const *options, GCancellable *cancellable, GError **error)
{
    const Graph *graph = program->graph;
    g_autofree Om2Port *inputs = g_new(Om2Port, graph->inputs->len);
    for (guint i = 0; i < graph->inputs->len; i++)
        inputs[i] = port_of(graph_input(graph, i)->name, graph_input(graph, i));
    g_autofree Om2Port *outputs = g_new(Om2Port, graph->outputs->len);
    for (guint i = 0; i < graph->outputs->len; i++)
        outputs[i] = port_of(graph->output_names->pdata[i], graph_output(graph, i));

    g_autoptr(GPtrArray) owner = g_ptr_array_new_with_free_func(g_free);
    g_autofree TaskRecord *tasks = g_new(TaskRecord, program->tasks->len);
    for (guint i = 0; i < program->tasks->len; i++)
        tasks[i] =
            task_record(program, program_task(program, i), sources->task_kernels->pdata[i], owner);
    g_autofree WeightBlob *blobs = g_new(WeightBlob, program->weights->len);
    for (guint i = 0; i < program->weights->len; i++) {
        const Buffer *buffer = program->weights->pdata[i];
        blobs[i] = (WeightBlob){ buffer->position, buffer_bytes(buffer) };
    }

    PackageContents contents = {
        .meta = { .name = graph->name,
                  .inputs = inputs,
                  .input_count = graph->inputs->len,
                  .outputs = outputs,
                  .output_count = graph->outputs->len,
                  .arena_bytes = program->arena_bytes,
                  .scratch_bytes = program->scratch_bytes,
                  .weight_bytes = program->weight_bytes,
                  .kernel_count = sources->kernel_count,
                  .task_count = program->tasks->len },
        .tasks = tasks,
        .options = options,
        .sources = (const PackageSource *)sources->files->data,
        .source_count = sources->files->len,
        .library = library,
        .weights = { blobs, program->weights->len, produce_weights, (Program *)program },
    };
    target_from_name(program->machine->target, &contents.target);
    return package_write(path, &contents, cancellable, error);
}
