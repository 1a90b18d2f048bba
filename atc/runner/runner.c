#include "atc/runner/runner.h"

#include "atc/runner/input_paths.h"
#include "atc/runner/input_shapes.h"
#include "atc/runner/tensor_file.h"
#include "graph/error.h"
#include "graph/types.h"
#include "om2_abi.h"
#include "package/dense.h"
#include "package/shape_text.h"

#include <stdlib.h>

void runner_options_clear(RunnerOptions *options)
{
    g_strfreev(options->inputs);
    g_free(options->input_shape);
}

GOptionEntry runner_input_option(RunnerOptions *options)
{
    return (GOptionEntry){ .long_name = "input",
                           .arg = G_OPTION_ARG_FILENAME_ARRAY,
                           .arg_data = (void *)&options->inputs,
                           .description = "A .npy, ONNX .pb or raw .bin file; one for each input",
                           .arg_description = "[NAME=]FILE" };
}

GOptionEntry runner_input_shape_option(RunnerOptions *options)
{
    return (GOptionEntry){ .long_name = "input_shape",
                           .arg = G_OPTION_ARG_FILENAME,
                           .arg_data = (void *)&options->input_shape,
                           .description =
                               "Sizes for open dimensions that no .npy or .pb file gives",
                           .arg_description = "\"NAME:D,D;...\"" };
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

OnnxValue buffer_as_value(const Om2Port *port, const Om2Tensor *buffer)
{
    OnnxValue value = { port->is_optional, port->kind == OM2_KIND_SEQUENCE, NULL };
    if (buffer->kind == OM2_KIND_NONE)
        return value;
    value.tensors = g_ptr_array_new_with_free_func((GDestroyNotify)tensor_unref);
    const Om2Tensor *elements = value.is_sequence ? buffer->data : buffer;
    for (int64_t i = 0; i < (value.is_sequence ? buffer->shape[0] : 1); i++)
        g_ptr_array_add(value.tensors, buffer_as_tensor(&elements[i]));
    return value;
}

/* Aligned to a cache line, so that no vector access is split over two. */
static bool allocate_buffer(const Om2Port *port, const int64_t *shape, Om2Tensor *buffer,
                            GError **error)
{
    size_t bytes;
    void *data;
    if (!dense_bytes(port->type, port->rank, shape, &bytes) ||
        posix_memalign(&data, OM2_ALIGNMENT, MAX(bytes, 1)) != 0)
        return compile_error(error, COMPILE_ERROR_FILE, "out of memory for \"%s\", which is %s",
                             port->name, shape_text(port->type, port->rank, shape).text);
    *buffer = om2_shaped_tensor(port, shape, data);
    return true;
}

/* Integers are 0 or 1, and floats lie between, so that indices and logarithms stay in range. */
static void fill_at_random(const Om2Tensor *buffer, guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(Tensor) tensor = buffer_as_tensor(buffer);
    int64_t count = tensor_elements(tensor);
    for (int64_t i = 0; i < count; i++) {
        if (tensor->type == OM2_STRING)
            ((const char **)tensor->data)[i] = g_rand_boolean(random) ? "1" : "0";
        else if (type_in(tensor->type, ANY_FLOATS))
            tensor_set_float(tensor, i, g_rand_double(random));
        else
            tensor_set_int(tensor, i, g_rand_boolean(random));
    }
}

static bool allocate_sequence(const Om2Port *port, size_t length, Om2Tensor *buffer, GError **error)
{
    *buffer = om2_sequence(port, (int64_t)length, calloc(length + 1, sizeof(Om2Tensor)));
    return buffer->data ||
           compile_error(error, COMPILE_ERROR_FILE, "out of memory for \"%s\"", port->name);
}

static bool fill_from_tensor(Om2Tensor *buffer, Om2Port port, const Tensor *tensor, GError **error)
{
    port.rank = tensor->rank;
    if (!allocate_buffer(&port, tensor->sizes, buffer, error))
        return false;
    if (buffer->capacity > 0)
        memcpy(buffer->data, tensor->data, buffer->capacity);
    /* A file may spell true as any byte but zero; generated code relies on 1. */
    if (port.type == OM2_BOOL) {
        unsigned char *flags = buffer->data;
        for (size_t i = 0; i < buffer->capacity; i++)
            flags[i] = flags[i] != 0;
    }
    return true;
}

/* The file must agree with the sizes that `buffer` has so far. */
static bool fill_from_file(Om2Tensor *buffer, const Om2Port *port, const char *path, GError **error)
{
    Om2Port wanted = *port;
    memcpy(wanted.shape, buffer->shape, sizeof wanted.shape);
    g_auto(OnnxValue) value = { 0 };
    if (!value_file_read(path, &wanted, &value, error)) {
        g_prefix_error(error, "input \"%s\": ", port->name);
        return false;
    }
    buffer->kind = OM2_KIND_NONE;
    if (!value.tensors)
        return true;
    bool is_filled =
        !value.is_sequence || allocate_sequence(port, value.tensors->len, buffer, error);
    Om2Tensor *elements = value.is_sequence ? buffer->data : buffer;
    for (guint i = 0; is_filled && i < value.tensors->len; i++)
        is_filled = fill_from_tensor(&elements[i], *port, value.tensors->pdata[i], error);
    return is_filled;
}

/* `buffer` has the sizes of the tensor, or of a sequence's elements. */
static bool invent(Om2Tensor *buffer, Om2Port port, guint32 seed, GError **error)
{
    enum { INVENTED_LENGTH = 2 };
    Om2Tensor sizes = *buffer;
    bool is_sequence = port.kind == OM2_KIND_SEQUENCE;
    port.rank = MAX(port.rank, 0);
    if (is_sequence && !allocate_sequence(&port, INVENTED_LENGTH, buffer, error))
        return false;
    Om2Tensor *elements = is_sequence ? buffer->data : buffer;
    for (int i = 0; i < (is_sequence ? INVENTED_LENGTH : 1); i++) {
        if (!allocate_buffer(&port, sizes.shape, &elements[i], error))
            return false;
        fill_at_random(&elements[i], seed + i * G_MAXUINT16);
    }
    return true;
}

/* Files that hold their shapes come first, since they may settle a raw file's. */
static bool read_files(Runner *runner, const char **paths, GError **error)
{
    for (int raw = 0; raw <= 1; raw++) {
        for (size_t i = 0; i < om2_input_count(runner->model); i++) {
            if (!paths[i] || file_is_raw(paths[i]) != raw)
                continue;
            if (raw)
                share_input_sizes(runner->model, runner->inputs);
            if (!fill_from_file(&runner->inputs[i], om2_input(runner->model, i), paths[i], error))
                return false;
        }
    }
    return true;
}

static bool invent_the_rest(Runner *runner, GError **error)
{
    share_input_sizes(runner->model, runner->inputs);
    runner->chose_sizes = choose_input_sizes(runner->model, runner->inputs);
    for (size_t i = 0; i < om2_input_count(runner->model); i++) {
        Om2Tensor *input = &runner->inputs[i];
        if (input->data || input->kind == OM2_KIND_NONE)
            continue;
        if (!invent(input, *om2_input(runner->model, i), (guint32)i, error))
            return false;
        runner->invented = true;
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
        if (!paths[i] && !options->invent_inputs && !port->is_optional)
            return compile_error(error, COMPILE_ERROR_OPTION,
                                 "input \"%s\" (%s) has no file\n"
                                 "  hint: give --input=[NAME=]FILE once for each input; the model "
                                 "has %zu",
                                 port->name, port_text(port).text, count);
        runner->inputs[i] = om2_tensor(port, NULL);
        if (!paths[i] && !options->invent_inputs)
            runner->inputs[i].kind = OM2_KIND_NONE;
    }
    return parse_input_shapes(runner->model, options->input_shape, runner->inputs, error) &&
           read_files(runner, paths, error) && invent_the_rest(runner, error);
}

static bool prepare_outputs(Runner *runner, GError **error)
{
    for (size_t i = 0; i < om2_output_count(runner->model); i++) {
        const Om2Port *port = om2_output(runner->model, i);
        if (!port_is_open(port) && !allocate_buffer(port, port->shape, &runner->outputs[i], error))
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
    runner->files_flag = options->files_flag ? options->files_flag : "--input";
    runner->threads = options->threads ? options->threads : om2_default_threads();
    if (!check(om2_context_create(runner->model, runner->threads, &runner->context), error) ||
        !prepare_inputs(runner, options, error) || !prepare_outputs(runner, error))
        return NULL;
    return g_steal_pointer(&runner);
}

static void free_buffers(Om2Tensor *buffers, size_t count)
{
    for (size_t i = 0; buffers && i < count; i++) {
        if (buffers[i].lent)
            continue;
        const Om2Tensor *elements = buffers[i].kind == OM2_KIND_SEQUENCE ? buffers[i].data : NULL;
        for (int64_t j = 0; elements && j < buffers[i].shape[0]; j++)
            free(elements[j].data);
        free(buffers[i].data);
    }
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
                             "%s; they were random here, so give real ones with %s",
                             om2_last_error(), runner->files_flag);
    if (status == OM2_BAD_SHAPE && runner->chose_sizes) {
        g_autofree char *shapes = input_shapes_text(runner->model, runner->inputs);
        return compile_error(
            error, COMPILE_ERROR_SHAPE,
            "%s\n  hint: some sizes were guessed; correct them in --input_shape=\"%s\"",
            om2_last_error(), shapes);
    }
    return check(status, error);
}
