#include "frontend/yaml_write_tensor.h"

#include "frontend/yaml_number.h"
#include "graph/error.h"
#include "graph/types.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

enum { MAX_ELEMENTS_IN_TEXT = 64, STORE_ALIGNMENT = 64 };

struct TensorStore {
    char *path, *temporary_path;
    int descriptor; /* -1 until the first tensor */
    int64_t size;
    GError *error;
};

TensorStore *tensor_store_new(const char *path)
{
    TensorStore *store = g_new(TensorStore, 1);
    *store = (TensorStore){ g_strdup(path), g_strconcat(path, ".XXXXXX", NULL), -1, 0, NULL };
    return store;
}

static void check_call(TensorStore *store, bool succeeded)
{
    if (!succeeded && !store->error)
        g_set_error(&store->error, COMPILE_ERROR, COMPILE_ERROR_FILE,
                    "cannot write the side file: %s\n"
                    "  hint: check that the folder exists, may be written and has room",
                    g_strerror(errno));
}

/* Returns its offset. */
static int64_t store_tensor(TensorStore *store, const Tensor *tensor)
{
    if (store->descriptor < 0 && !store->error) {
        store->descriptor = g_mkstemp_full(store->temporary_path, O_WRONLY | O_CLOEXEC, 0666);
        check_call(store, store->descriptor >= 0);
    }
    g_autoptr(Tensor) dense = store->error ? NULL : tensor_dense(tensor, &store->error);
    int64_t offset = (store->size + STORE_ALIGNMENT - 1) / STORE_ALIGNMENT * STORE_ALIGNMENT;
    int64_t bytes = tensor_elements(tensor) * (int64_t)om2_type_size(tensor->type);
    for (int64_t done = 0; dense && done < bytes && !store->error;) {
        ssize_t written =
            pwrite(store->descriptor, (char *)dense->data + done, bytes - done, offset + done);
        check_call(store, written > 0);
        done += written;
    }
    store->size = offset + bytes;
    return offset;
}

bool tensor_store_finish(TensorStore *store, GError **error)
{
    if (store->descriptor >= 0) {
        check_call(store, close(store->descriptor) == 0);
        check_call(store, store->error || rename(store->temporary_path, store->path) == 0);
        if (store->error)
            unlink(store->temporary_path);
    }
    bool ok = !store->error;
    if (!ok)
        g_propagate_error(error, store->error);
    g_free(store->path);
    g_free(store->temporary_path);
    g_free(store);
    return ok;
}

void out_dim(YamlOut *out, Dim dim)
{
    g_autofree char *text = dim_to_string(dim);
    out_text(out, text);
}

void out_shape(YamlOut *out, const Shape *shape)
{
    out_begin_list(out, OUT_FLOW);
    for (int axis = 0; axis < shape->rank; axis++)
        out_dim(out, shape->dims[axis]);
    out_end_list(out);
}

static void out_element(YamlOut *out, const Tensor *tensor, int64_t position)
{
    if (type_in(tensor->type, ANY_FLOATS)) {
        out_text(out,
                 number_format(tensor_get_float(tensor, position), tensor->type != OM2_F64).text);
    } else if (tensor->type == OM2_STRING) {
        out_text(out, ((const char *const *)tensor->data)[position]);
    } else if (tensor->type == OM2_BOOL) {
        out_text(out, tensor_get_int(tensor, position) ? "true" : "false");
    } else if (tensor->type == OM2_U64) {
        g_autofree char *text =
            g_strdup_printf("%" PRIu64, (uint64_t)tensor_get_int(tensor, position));
        out_text(out, text);
    } else {
        out_int(out, tensor_get_int(tensor, position));
    }
}

/* A scalar, or a broadcast of one. */
static bool has_one_element_stored(const Tensor *tensor)
{
    for (int axis = 0; axis < tensor->rank; axis++) {
        if (tensor->strides[axis] != 0)
            return false;
    }
    return tensor_elements(tensor) > 0;
}

/* Text does not keep the payload of a NaN. */
static bool survives_as_text(const Tensor *tensor)
{
    int64_t count = has_one_element_stored(tensor) ? 1 : tensor_elements(tensor);
    if (count > MAX_ELEMENTS_IN_TEXT)
        return false;
    if (!type_in(tensor->type, ANY_FLOATS) || tensor_elements(tensor) > MAX_ELEMENTS_IN_TEXT)
        return true;
    g_autoptr(Tensor) read = tensor_new(tensor->type, tensor->rank, tensor->sizes, NULL);
    for (int64_t i = 0; read && i < tensor_elements(tensor); i++) {
        double value = tensor_get_float(tensor, i);
        tensor_set_float(read, i, isnan(value) ? copysign(NAN, value) : value);
    }
    return read && tensor_equal(read, tensor);
}

static void out_contents(YamlOut *out, const Tensor *tensor, TensorStore *store)
{
    if (store && tensor->type != OM2_STRING && !survives_as_text(tensor)) {
        g_autofree char *file = g_path_get_basename(store->path);
        out_text(out, "file");
        out_text(out, file);
        out_text(out, "offset");
        out_int(out, store_tensor(store, tensor));
        return;
    }
    out_text(out, "data");
    if (has_one_element_stored(tensor)) {
        out_element(out, tensor, 0);
        return;
    }
    out_begin_list(out, OUT_FLOW);
    for (int64_t i = 0; i < tensor_elements(tensor); i++)
        out_element(out, tensor, i);
    out_end_list(out);
}

void out_tensor(YamlOut *out, const Tensor *tensor, TensorStore *store)
{
    Shape shape = tensor_shape(tensor);
    out_begin_map(out, OUT_FLOW);
    out_text(out, "type");
    out_text(out, om2_type_name(tensor->type));
    out_text(out, "shape");
    out_shape(out, &shape);
    if (tensor->data)
        out_contents(out, tensor, store);
    out_end_map(out);
}
