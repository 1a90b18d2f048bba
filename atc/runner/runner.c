#include "atc/runner/runner.h"

#include "atc/runner/input_paths.h"
#include "atc/runner/input_shapes.h"
#include "atc/runner/tensor_file.h"
#include "atc/runtime_status.h"
#include "frontend/files.h"
#include "graph/types.h"
#include "om2_abi.h"
#include "package/dense.h"
#include "package/shape_text.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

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
static bool allocate_buffer(Runner *runner, const Om2Port *port, const int64_t *shape,
                            Om2Tensor *buffer, GError **error)
{
    size_t bytes;
    void *data;
    if (!dense_bytes(port->type, port->rank, shape, &bytes) ||
        posix_memalign(&data, OM2_ALIGNMENT, MAX(bytes, 1)) != 0)
        return compile_error(error, COMPILE_ERROR_FILE, "out of memory for \"%s\", which is %s",
                             port->name, shape_text(port->type, port->rank, shape).text);
    g_ptr_array_add(runner->memory, g_bytes_new_with_free_func(data, bytes, free, data));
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

/* Returns the tensors to fill in: the buffer itself, unless it is to be a sequence. */
static Om2Tensor *make_elements(Runner *runner, const Om2Port *port, size_t length,
                                Om2Tensor *buffer)
{
    if (port->kind != OM2_KIND_SEQUENCE)
        return buffer;
    Om2Tensor *elements = g_new0(Om2Tensor, length + 1);
    g_ptr_array_add(runner->memory, g_bytes_new_take(elements, (length + 1) * sizeof *elements));
    *buffer = om2_sequence(port, (int64_t)length, elements);
    return elements;
}

/* Only many runs repay a copy for the sake of alignment. */
static bool fill_from_tensor(Runner *runner, Om2Tensor *buffer, Om2Port port, const Tensor *tensor,
                             GError **error)
{
    port.rank = tensor->rank;
    if (runner->runs_once && tensor_elements(tensor) > 0) {
        g_ptr_array_add(runner->memory, g_bytes_ref(tensor->storage));
        *buffer = om2_shaped_tensor(&port, tensor->sizes, tensor->data);
        return true;
    }
    if (!allocate_buffer(runner, &port, tensor->sizes, buffer, error))
        return false;
    if (buffer->capacity > 0)
        memcpy(buffer->data, tensor->data, buffer->capacity);
    return true;
}

/* The file must agree with the sizes that `buffer` has so far. */
static bool fill_from_file(Runner *runner, size_t index, const char *path, GError **error)
{
    const Om2Port *port = om2_input(runner->model, index);
    Om2Tensor *buffer = &runner->inputs[index];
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
    Om2Tensor *elements = make_elements(runner, port, value.tensors->len, buffer);
    for (guint i = 0; i < value.tensors->len; i++) {
        if (!fill_from_tensor(runner, &elements[i], *port, value.tensors->pdata[i], error))
            return false;
    }
    return true;
}

/* So far the input has the sizes of the tensor, or of a sequence's elements. */
static bool invent(Runner *runner, size_t index, GError **error)
{
    enum { INVENTED_LENGTH = 2 };
    Om2Port port = *om2_input(runner->model, index);
    port.rank = MAX(port.rank, 0);
    Om2Tensor sizes = runner->inputs[index];
    size_t length = port.kind == OM2_KIND_SEQUENCE ? INVENTED_LENGTH : 1;
    Om2Tensor *elements = make_elements(runner, &port, length, &runner->inputs[index]);
    for (size_t i = 0; i < length; i++) {
        if (!allocate_buffer(runner, &port, sizes.shape, &elements[i], error))
            return false;
        fill_at_random(&elements[i], (guint32)(index + i * G_MAXUINT16));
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
            g_autofree char *path = expand_home(paths[i]);
            if (!fill_from_file(runner, i, path, error))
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
        if (!invent(runner, i, error))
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
        if (!port_is_open(port) &&
            !allocate_buffer(runner, port, port->shape, &runner->outputs[i], error))
            return false;
    }
    return true;
}

Runner *runner_new(const char *package, const RunnerOptions *options, GError **error)
{
    g_autoptr(Runner) runner = g_new0(Runner, 1);
    runner->memory = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    runner->runs_once = options->runs_once;
    if (!check_status(om2_load_file(package, &runner->model), error))
        return NULL;
    runner->inputs = g_new0(Om2Tensor, om2_input_count(runner->model));
    runner->outputs = g_new0(Om2Tensor, om2_output_count(runner->model));
    runner->files_flag = options->files_flag ? options->files_flag : "--input";
    runner->threads = options->threads ? options->threads : om2_default_threads();
    if (!check_status(om2_context_create(runner->model, runner->threads, &runner->context),
                      error) ||
        !prepare_inputs(runner, options, error) || !prepare_outputs(runner, error))
        return NULL;
    return g_steal_pointer(&runner);
}

void runner_free(Runner *runner)
{
    g_free(runner->inputs);
    g_free(runner->outputs);
    g_ptr_array_unref(runner->memory);
    om2_context_destroy(runner->context);
    om2_unload(runner->model);
    g_free(runner);
}

/* Gives back the whole pages within a buffer, which is then of no use. */
static void discard(const Om2Tensor *buffer)
{
    size_t page = (size_t)getpagesize(), head = -(uintptr_t)buffer->data % page;
    if (buffer->capacity >= head + page)
        madvise((char *)buffer->data + head, (buffer->capacity - head) / page * page,
                MADV_DONTNEED);
}

/* A decoder's outputs then fill the memory that its inputs leave. */
static void discard_spent_inputs(void *context, size_t task, G_GNUC_UNUSED const int64_t *sizes)
{
    const Runner *runner = context;
    for (size_t i = 0; task > 0 && i < om2_input_count(runner->model); i++) {
        if (om2_input(runner->model, i)->spent_after == task &&
            runner->inputs[i].kind == OM2_KIND_TENSOR)
            discard(&runner->inputs[i]);
    }
}

bool runner_run(Runner *runner, GError **error)
{
    if (runner->runs_once)
        om2_observe(runner->context, discard_spent_inputs, runner);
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
    return check_status(status, error);
}
