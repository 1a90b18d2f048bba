#include "atc/om2/runner.h"

#include "atc/om2/input_paths.h"
#include "atc/om2/tensor_file.h"
#include "graph/error.h"
#include "graph/types.h"
#include "om2_abi.h"
#include "package/shape_text.h"

#include <stdlib.h>

void runner_options_clear(RunnerOptions *options)
{
    g_strfreev(options->inputs);
}

GOptionEntry runner_input_option(RunnerOptions *options)
{
    return (GOptionEntry){ .long_name = "input",
                           .arg = G_OPTION_ARG_FILENAME_ARRAY,
                           .arg_data = (void *)&options->inputs,
                           .description = "A .npy, ONNX .pb or raw .bin file; one for each input",
                           .arg_description = "[NAME=]FILE" };
}

GOptionEntry runner_threads_option(RunnerOptions *options)
{
    return (GOptionEntry){ .long_name = "threads",
                           .arg = G_OPTION_ARG_INT,
                           .arg_data = &options->threads,
                           .description = "Threads to use (default: the available CPUs)",
                           .arg_description = "N" };
}

static bool check(Om2Status status, GError **error)
{
    return status == OM2_OK || compile_error(error, COMPILE_ERROR_INVALID, "%s", om2_last_error());
}

Tensor *buffer_as_tensor(const Om2Tensor *buffer)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(buffer->data, buffer->capacity);
    return tensor_from_bytes(buffer->type, buffer->rank, buffer->shape, bytes);
}

/* Aligned to a cache line, so that no vector access is split over two. */
static bool allocate_buffer(const Om2Port *port, Om2Tensor *buffer, GError **error)
{
    void *data;
    if (posix_memalign(&data, OM2_ALIGNMENT, MAX(port->bytes, 1)) != 0)
        return compile_error(error, COMPILE_ERROR_FILE, "out of memory for \"%s\", which is %s",
                             port->name, port_text(port).text);
    *buffer = om2_tensor(port, data);
    return true;
}

/* Integers are 0 or 1, and floats lie between, so that indices and logarithms stay in range. */
static void fill_at_random(const Om2Tensor *buffer, guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(Tensor) tensor = buffer_as_tensor(buffer);
    int64_t count = tensor_elements(tensor);
    for (int64_t i = 0; i < count; i++) {
        if (type_in(tensor->type, FLOATS))
            tensor_set_float(tensor, i, g_rand_double(random));
        else
            tensor_set_int(tensor, i, g_rand_boolean(random));
    }
}

static bool fill_from_file(const Om2Tensor *buffer, const Om2Port *port, const char *path,
                           GError **error)
{
    g_autoptr(Tensor) tensor = tensor_file_read(path, port, error);
    if (!tensor) {
        g_prefix_error(error, "input \"%s\": ", port->name);
        return false;
    }
    if (port->bytes > 0)
        memcpy(buffer->data, tensor->data, port->bytes);
    /* A file may spell true as any byte but zero; generated code relies on 1. */
    if (port->type == OM2_BOOL) {
        unsigned char *flags = buffer->data;
        for (size_t i = 0; i < port->bytes; i++)
            flags[i] = flags[i] != 0;
    }
    return true;
}

static bool prepare_inputs(Runner *runner, const RunnerOptions *options, GError **error)
{
    size_t count = om2_input_count(runner->model);
    g_autofree const char **paths = g_new0(const char *, count);
    if (!match_input_paths(runner->model, options->inputs, paths, error))
        return false;

    for (size_t i = 0; i < count; i++) {
        const Om2Port *port = om2_input(runner->model, i);
        if (!paths[i] && !options->invent_inputs)
            return compile_error(error, COMPILE_ERROR_OPTION,
                                 "input \"%s\" (%s) has no file\n"
                                 "  hint: give --input=[NAME=]FILE once for each input; the model "
                                 "has %zu",
                                 port->name, port_text(port).text, count);
        if (!allocate_buffer(port, &runner->inputs[i], error))
            return false;
        if (!paths[i]) {
            fill_at_random(&runner->inputs[i], (guint32)i);
            runner->invented = true;
        } else if (!fill_from_file(&runner->inputs[i], port, paths[i], error)) {
            return false;
        }
    }
    return true;
}

static bool prepare_outputs(Runner *runner, GError **error)
{
    for (size_t i = 0; i < om2_output_count(runner->model); i++) {
        if (!allocate_buffer(om2_output(runner->model, i), &runner->outputs[i], error))
            return false;
    }
    return true;
}

Runner *runner_new(const char *package, const RunnerOptions *options, GError **error)
{
    g_autoptr(Runner) runner = g_new0(Runner, 1);
    if (!check(om2_load_file(package, &runner->model), error))
        return NULL;
    runner->inputs = g_new0(Om2Tensor, om2_input_count(runner->model));
    runner->outputs = g_new0(Om2Tensor, om2_output_count(runner->model));
    runner->threads = options->threads ? options->threads : om2_default_threads();
    if (!check(om2_context_create(runner->model, runner->threads, &runner->context), error) ||
        !prepare_inputs(runner, options, error) || !prepare_outputs(runner, error))
        return NULL;
    return g_steal_pointer(&runner);
}

static void free_buffers(Om2Tensor *buffers, size_t count)
{
    for (size_t i = 0; buffers && i < count; i++)
        free(buffers[i].data);
    g_free(buffers);
}

void runner_free(Runner *runner)
{
    free_buffers(runner->inputs, om2_input_count(runner->model));
    free_buffers(runner->outputs, om2_output_count(runner->model));
    om2_context_destroy(runner->context);
    om2_unload(runner->model);
    g_free(runner);
}

bool runner_run(Runner *runner, GError **error)
{
    Om2Status status = om2_run(runner->context, runner->inputs, runner->outputs);
    if (status == OM2_BAD_DATA && runner->invented)
        return compile_error(error, COMPILE_ERROR_INVALID,
                             "%s; they were random here, so give real ones with --input",
                             om2_last_error());
    return check(status, error);
}
