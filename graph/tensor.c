#include "graph/tensor.h"

#include "graph/error.h"
#include "graph/rows.h"
#include "graph/views.h"

/* Leaves room to add and double byte offsets without overflow. */
#define MAX_TENSOR_BYTES (PTRDIFF_MAX / 4)

bool tensor_byte_size(Om2Type type, int rank, const int64_t *sizes, size_t *bytes)
{
    /* An empty tensor's other sizes must fit too, since its strides are their products. */
    int64_t extent = (int64_t)MAX(om2_type_size(type), 1);
    bool is_empty = om2_type_size(type) == 0;
    for (int axis = 0; axis < rank; axis++) {
        if (sizes[axis] < 0 || sizes[axis] > MAX_TENSOR_BYTES / extent)
            return false;
        extent *= MAX(sizes[axis], 1);
        is_empty |= sizes[axis] == 0;
    }
    *bytes = is_empty ? 0 : (size_t)extent;
    return rank >= 0 && rank <= MAX_RANK;
}

/* Takes over the reference to `storage`. */
static Tensor *wrap(Om2Type type, int rank, const int64_t *sizes, GBytes *storage)
{
    static int64_t no_elements;
    Tensor *tensor = g_atomic_rc_box_new0(Tensor);
    *tensor = (Tensor){ .type = type, .rank = rank, .storage = storage };
    if (storage)
        tensor->data =
            g_bytes_get_size(storage) ? (void *)g_bytes_get_data(storage, NULL) : &no_elements;
    int64_t stride = 1;
    for (int axis = rank - 1; axis >= 0; axis--) {
        tensor->sizes[axis] = sizes[axis];
        tensor->strides[axis] = stride;
        stride *= MAX(sizes[axis], 1);
    }
    return tensor;
}

Tensor *tensor_new(Om2Type type, int rank, const int64_t *sizes, GError **error)
{
    size_t bytes = 0;
    bool fits = tensor_byte_size(type, rank, sizes, &bytes);
    void *data = fits ? g_try_malloc0(MAX(bytes, 1)) : NULL;
    if (data)
        return wrap(type, rank, sizes, g_bytes_new_take(data, bytes));

    Shape shape = shape_of(MIN(rank, MAX_RANK), sizes);
    g_autofree char *text = shape_to_string(&shape);
    g_set_error(error, COMPILE_ERROR, COMPILE_ERROR_SHAPE,
                fits ? "there is not enough memory for a tensor %s%s\n"
                       "  hint: check the model's sizes, or compile it where there is more memory"
                     : "a tensor %s%s is out of range\n  hint: check the model's sizes",
                om2_type_name(type), text);
    return NULL;
}

Tensor *tensor_from_bytes(Om2Type type, int rank, const int64_t *sizes, GBytes *storage)
{
    if (!storage)
        return wrap(type, rank, sizes, NULL);
    size_t bytes = 0;
    const void *data = g_bytes_get_data(storage, &bytes);
    bool is_aligned = (uintptr_t)data % MAX(om2_type_size(type), 1) == 0;
    return wrap(type, rank, sizes, is_aligned ? g_bytes_ref(storage) : g_bytes_new(data, bytes));
}

Tensor *tensor_from_view(const Tensor *view)
{
    if (view->storage)
        g_bytes_ref(view->storage);
    return g_atomic_rc_box_dup(sizeof *view, (Tensor *)view);
}

Tensor *tensor_ref(const Tensor *tensor)
{
    return g_atomic_rc_box_acquire((Tensor *)tensor);
}

static void tensor_clear(void *tensor)
{
    g_bytes_unref(((Tensor *)tensor)->storage);
}

void tensor_unref(Tensor *tensor)
{
    if (tensor)
        g_atomic_rc_box_release_full(tensor, tensor_clear);
}

int64_t tensor_elements(const Tensor *tensor)
{
    int64_t count = 1;
    for (int axis = 0; axis < tensor->rank; axis++)
        count *= tensor->sizes[axis];
    return count;
}

Shape tensor_shape(const Tensor *tensor)
{
    return shape_of(tensor->rank, tensor->sizes);
}

static bool tensor_is_dense(const Tensor *tensor)
{
    int64_t stride = 1;
    for (int axis = tensor->rank - 1; axis >= 0; axis--) {
        if (tensor->sizes[axis] != 1 && tensor->strides[axis] != stride)
            return tensor_elements(tensor) == 0;
        stride *= tensor->sizes[axis];
    }
    return true;
}

Tensor *tensor_dense(const Tensor *tensor, GError **error)
{
    if (tensor_is_dense(tensor))
        return tensor_from_view(tensor);
    Tensor *dense = tensor_new(tensor->type, tensor->rank, tensor->sizes, error);
    if (dense)
        tensor_assign(dense, tensor);
    return dense;
}

static void *element(const Tensor *tensor, int64_t position)
{
    int64_t offset = 0;
    for (int axis = tensor->rank - 1; axis >= 0 && position > 0; axis--) {
        offset += position % tensor->sizes[axis] * tensor->strides[axis];
        position /= tensor->sizes[axis];
    }
    return (char *)tensor->data + offset * (int64_t)om2_type_size(tensor->type);
}

bool tensor_equal(const Tensor *a, const Tensor *b)
{
    if (a->type != b->type || a->rank != b->rank ||
        memcmp(a->sizes, b->sizes, a->rank * sizeof *a->sizes) != 0)
        return false;
    if (!a->data || !b->data)
        return a == b;
    size_t size = om2_type_size(a->type);
    int64_t count = tensor_elements(a);
    if (tensor_is_dense(a) && tensor_is_dense(b))
        return memcmp(a->data, b->data, count * size) == 0;
    for (int64_t i = 0; i < count; i++) {
        if (memcmp(element(a, i), element(b, i), size) != 0)
            return false;
    }
    return true;
}

static void convert(Om2Type to, void *target, Om2Type from, void *source)
{
    Om2Type step = cast_step(from, to);
    double between = 0;
    row_cast(step, from)(&(Row){ .data = { step == to ? target : &between, source }, .count = 1 });
    if (step != to)
        convert(to, target, step, &between);
}

double tensor_get_float(const Tensor *tensor, int64_t position)
{
    double value = 0;
    convert(OM2_F64, &value, tensor->type, element(tensor, position));
    return value;
}

int64_t tensor_get_int(const Tensor *tensor, int64_t position)
{
    int64_t value = 0;
    convert(OM2_I64, &value, tensor->type, element(tensor, position));
    return value;
}

void tensor_set_float(Tensor *tensor, int64_t position, double value)
{
    convert(tensor->type, element(tensor, position), OM2_F64, &value);
}

void tensor_set_int(Tensor *tensor, int64_t position, int64_t value)
{
    convert(tensor->type, element(tensor, position), OM2_I64, &value);
}
