#include "test/support/compiled.h"

#include "backend/backend.h"
#include "emit/cc.h"
#include "emit/describe.h"
#include "emit/package.h"

#include <check.h>

#include <xxhash.h>

#define assert_no_error(error) ck_assert_msg(!(error), "%s", (error) ? (error)->message : "")

struct CompiledGraph {
    Graph *graph;
    Program *program;
    Machine machine;
    ScratchFolder *folder;
    char *path;
    bool is_emulated;
};

static void assert_has_kernel(const Program *program, const char *text)
{
    g_autoptr(GString) all = g_string_new(NULL);
    const Submodel *submodel = program_submodel(program, 0);
    for (guint i = 0; i < submodel->tasks->len; i++) {
        g_autofree char *description = describe_kernel(program, submodel_task(submodel, i));
        g_string_append_printf(all, "%s\n", description);
    }
    assert_contains(all->str, text);
}

static Program *write_package(Graph *graph, const Machine *machine, WeightFormat format,
                              const char *compiler, const char *path)
{
    g_autoptr(GError) error = NULL;
    Program *program =
        plan_graph(graph->inputs, graph, &(PlanOptions){ machine, format, false }, &error);
    assert_no_error(error);
    g_autoptr(Sources) sources = generate_sources(program);
    /* The sanitisers see as much at -O1, in half the time. The plain build tests -O2's code. */
    if (strstr(compiler, "-fsanitize"))
        strstr(sources->compile_flags, "-O2")[2] = '1';
    g_autoptr(GBytes) library = compile_sources(sources, &(Toolchain){ compiler, 2 }, NULL, &error);
    assert_no_error(error);
    emit_package(path, &(TargetBuild){ program, sources, library }, 1, NULL, NULL, NULL, &error);
    assert_no_error(error);
    return program;
}

static size_t tensor_bytes(const Tensor *tensor)
{
    return (size_t)tensor_elements(tensor) * om2_type_size(tensor->type);
}

GPtrArray *run_package(const char *path, const GPtrArray *inputs, int threads)
{
    Om2Model *model = NULL;
    Om2Context *context = NULL;
    ck_assert_msg(om2_load_file(path, &model) == OM2_OK, "%s", om2_last_error());
    ck_assert_msg(om2_context_create(model, threads, &context) == OM2_OK, "%s", om2_last_error());
    ck_assert_uint_eq(om2_input_count(model), inputs->len);

    g_autofree Om2Tensor *tensors = g_new0(Om2Tensor, inputs->len + om2_output_count(model));
    for (guint i = 0; i < inputs->len; i++) {
        const Tensor *input = inputs->pdata[i];
        tensors[i] = om2_shaped_tensor(om2_input(model, i), input->sizes, input->data);
        ck_assert_uint_eq(tensors[i].capacity, tensor_bytes(input));
    }
    Om2Tensor *results = tensors + inputs->len;
    ck_assert_msg(om2_output_shapes(context, tensors, results) == OM2_OK, "%s", om2_last_error());
    GPtrArray *outputs = g_ptr_array_new_with_free_func((GDestroyNotify)tensor_unref);
    for (size_t i = 0; i < om2_output_count(model); i++) {
        const Om2Port *port = om2_output(model, i);
        Tensor *output = tensor_new(port->type, port->rank, results[i].shape, NULL);
        g_ptr_array_add(outputs, output);
        results[i] = om2_shaped_tensor(port, output->sizes, output->data);
    }
    /* The second run finds the arena and the outputs dirty, which must make no difference. */
    XXH64_hash_t digests[2] = { 0 };
    for (int run = 0; run < 2; run++) {
        ck_assert_msg(om2_run(context, tensors, results) == OM2_OK, "%s", om2_last_error());
        for (guint i = 0; i < outputs->len; i++) {
            const Tensor *output = outputs->pdata[i];
            digests[run] = XXH3_64bits_withSeed(output->data, tensor_bytes(output), digests[run]);
        }
    }
    ck_assert_msg(digests[0] == digests[1], "the second run gives other results than the first");
    om2_context_destroy(context);
    om2_unload(model);
    return outputs;
}

static char *tensor_path(const char *folder, const char *kind, guint number)
{
    return g_strdup_printf("%s/%s%u", folder, kind, number);
}

static void save_tensors(const char *folder, const char *kind, const GPtrArray *tensors)
{
    for (guint i = 0; i < tensors->len; i++) {
        const Tensor *tensor = tensors->pdata[i];
        g_autofree char *path = tensor_path(folder, kind, i);
        ck_assert(g_file_set_contents_full(path, tensor->data, (gssize)tensor_bytes(tensor),
                                           G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    }
}

static GPtrArray *run_emulated(const char *folder, const Graph *graph, const Program *program,
                               const GPtrArray *inputs)
{
    const Submodel *submodel = program_submodel(program, 0);

    GPtrArray *outputs = g_ptr_array_new_with_free_func((GDestroyNotify)tensor_unref);
    for (guint i = 0; i < graph->outputs->len; i++) {
        const Value *output = graph_output(graph, i);
        int64_t sizes[MAX_RANK];
        shape_sizes(&output->shape, sizes);
        g_ptr_array_add(outputs, tensor_new(output->type, output->shape.rank, sizes, NULL));
    }
    save_tensors(folder, "input", inputs);
    save_tensors(folder, "output", outputs);
    g_autofree char *script =
        g_strdup_printf("\"$ROOT\"/test/bare/run.sh %" G_GINT64_FORMAT,
                        dim_value(dim_max(submodel->arena_bytes, submodel->scratch_bytes)));
    shell_succeeds(folder, script);

    for (guint i = 0; i < outputs->len; i++) {
        Tensor *output = outputs->pdata[i];
        g_autofree char *path = tensor_path(folder, "output", i), *contents = NULL;
        ck_assert(g_file_get_contents(path, &contents, NULL, NULL));
        memcpy(output->data, contents, tensor_bytes(output));
    }
    return outputs;
}

CompiledGraph *compiled_graph_new(Graph *graph, const Compilation *compilation)
{
    const Machine *wanted = machine_for_target(compilation->machine);
    CompiledGraph *compiled = g_new(CompiledGraph, 1);
    *compiled = (CompiledGraph){ graph_ref(graph), .machine = *wanted, scratch_folder_new() };
    compiled->path = g_build_filename(compiled->folder, "model.om2", NULL);
    Target target = machine_target(wanted);
    compiled->is_emulated = target >= TARGET_AARCH64 && !target_runs_here(target, NULL);
    if (!compiled->is_emulated && !target_runs_here(target, NULL))
        compiled->machine = *machine_for_target(target_name(target_native()));
    compiled->machine.has_spare_adders = wanted->has_spare_adders;
    const char *compiler = compilation->compiler;
    if (!compiler)
        compiler = compiled->is_emulated ? "aarch64-linux-gnu-gcc" : TEST_COMPILER;
    compiled->program = write_package(graph, &compiled->machine, compilation->weight_format,
                                      compiler, compiled->path);
    if (compilation->expected_kernel)
        assert_has_kernel(compiled->program, compilation->expected_kernel);
    return compiled;
}

void compiled_graph_free(CompiledGraph *compiled)
{
    program_free(compiled->program);
    graph_unref(compiled->graph);
    scratch_folder_free(compiled->folder);
    g_free(compiled->path);
    g_free(compiled);
}

GPtrArray *run_compiled(const CompiledGraph *compiled, const GPtrArray *inputs)
{
    if (compiled->is_emulated)
        return run_emulated(compiled->folder, compiled->graph, compiled->program, inputs);
    g_autoptr(GPtrArray) threaded = run_package(compiled->path, inputs, 3);
    GPtrArray *outputs = run_package(compiled->path, inputs, 1);
    for (guint i = 0; i < outputs->len; i++)
        ck_assert_msg(tensor_equal(outputs->pdata[i], threaded->pdata[i]),
                      "threads change output %u", i);
    return outputs;
}

GPtrArray *run_graph(Graph *graph, const Compilation *compilation, const GPtrArray *inputs)
{
    g_autoptr(CompiledGraph) compiled = compiled_graph_new(graph, compilation);
    return run_compiled(compiled, inputs);
}
