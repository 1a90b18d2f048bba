#include "frontend/onnx_tensor.h"

#include "frontend/common.h"

#include <inttypes.h>
#include <stdlib.h>

/* Raw data is used as it lies. */
G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

enum { LOCATION_EXTERNAL = 1 };

#define HINT_DAMAGED "\n  hint: the file is damaged or was edited wrongly; export it again"

bool onnx_check_type(int32_t number, GError **error)
{
    if (number > OM2_NO_TYPE && number < OM2_TYPE_COUNT)
        return true;
    if (number == OM2_NO_TYPE)
        return compile_error(error, COMPILE_ERROR_INVALID, "it has no element type" HINT_DAMAGED);
    return compile_error(error, COMPILE_ERROR_UNSUPPORTED,
                         "element type %d is unknown\n  hint: export the model in float32", number);
}

bool onnx_check_rank(size_t rank, GError **error)
{
    return rank <= MAX_RANK || compile_error(error, COMPILE_ERROR_UNSUPPORTED,
                                             "it has %zu dimensions, and the limit is %d\n"
                                             "  hint: merge neighbouring dimensions in the model",
                                             rank, MAX_RANK);
}

/* "f32[2,3]", interned. */
static const char *describe(const Onnx__Tensor *proto)
{
    Shape shape = shape_of((int)proto->n_dims, proto->dims);
    g_autofree char *sizes = shape_to_string(&shape);
    g_autofree char *text = g_strconcat(om2_type_name(proto->data_type), sizes, NULL);
    return intern_text(text);
}

static bool check_size(const Onnx__Tensor *proto, size_t *bytes, GError **error)
{
    if (!onnx_check_type(proto->data_type, error) || !onnx_check_rank(proto->n_dims, error))
        return false;
    return tensor_byte_size(proto->data_type, (int)proto->n_dims, proto->dims, bytes) ||
           compile_error(error, COMPILE_ERROR_INVALID,
                         "%s has a negative size or is too large" HINT_DAMAGED, describe(proto));
}

static bool check_amount(const Onnx__Tensor *proto, const char *field, const char *unit,
                         uint64_t given, uint64_t needed, GError **error)
{
    return given == needed ||
           compile_error(error, COMPILE_ERROR_INVALID,
                         "%s has %" PRIu64 " %s, but %s needs %" PRIu64 HINT_DAMAGED, field, given,
                         unit, describe(proto), needed);
}

static const char *external_entry(const Onnx__Tensor *proto, const char *key)
{
    for (size_t i = proto->n_external_data; i-- > 0;) {
        if (strcmp(proto->external_data[i]->key, key) == 0)
            return proto->external_data[i]->value;
    }
    return "";
}

/* Leaves `number` as it is if there is no such entry. */
static bool external_number(const Onnx__Tensor *proto, const char *key, guint64 *number,
                            GError **error)
{
    const char *text = external_entry(proto, key);
    return !*text || g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT64, number, NULL) ||
           compile_error(error, COMPILE_ERROR_INVALID,
                         "the %s of its external data, \"%s\", is not a number" HINT_DAMAGED, key,
                         escaped_name(text));
}

static GBytes *external_bytes(const Onnx__Tensor *proto, size_t bytes, SideFiles *files,
                              GError **error)
{
    const char *location = external_entry(proto, "location");
    if (!*location) {
        g_set_error(error, COMPILE_ERROR, COMPILE_ERROR_INVALID,
                    "its external data names no file" HINT_DAMAGED);
        return NULL;
    }
    /* Some exporters write a length of 0 where they mean none. */
    guint64 offset = 0, length = 0;
    if (!external_number(proto, "offset", &offset, error) ||
        !external_number(proto, "length", &length, error) ||
        (length && !check_amount(proto, "its external data", "bytes", length, bytes, error)))
        return NULL;
    return side_files_slice(files, location, offset, bytes, error);
}

static GBytes *raw_bytes(Onnx__Tensor *proto, size_t bytes, GError **error)
{
    if (!check_amount(proto, "raw_data", "bytes", proto->raw_data.len, bytes, error))
        return NULL;
    void *data = g_steal_pointer(&proto->raw_data.data);
    return g_bytes_new_with_free_func(data, bytes, free, data);
}

typedef struct TypedField {
    const char *name;
    char *items;
    size_t count, item_size;
} TypedField;

/* Moves the items out of the message. */
static TypedField take_typed_field(Onnx__Tensor *proto)
{
#define TAKE(field)                                                                  \
    ((TypedField){ #field, (char *)g_steal_pointer(&proto->field), proto->n_##field, \
                   sizeof *proto->field })
    switch (proto->data_type) {
    case OM2_F32:
        return TAKE(float_data);
    case OM2_F64:
        return TAKE(double_data);
    case OM2_I64:
        return TAKE(int64_data);
    case OM2_U32:
    case OM2_U64:
        return TAKE(uint64_data);
    default:
        return TAKE(int32_data);
    }
}

/* An element is the low bytes of an item: the bits, for a 16-bit float. They close up in place. */
static GBytes *typed_bytes(Onnx__Tensor *proto, size_t bytes, GError **error)
{
    TypedField field = take_typed_field(proto);
    size_t size = om2_type_size(proto->data_type);
    if (!check_amount(proto, field.name, "elements", field.count, bytes / size, error)) {
        free(field.items);
        return NULL;
    }
    for (size_t i = 0; size < field.item_size && i < field.count; i++) {
        if (proto->data_type == OM2_BOOL)
            field.items[i] = ((const int32_t *)field.items)[i] != 0;
        else
            memmove(field.items + i * size, field.items + i * field.item_size, size);
    }
    return g_bytes_new_with_free_func(field.items, bytes, free, field.items);
}

size_t onnx_packed_size(Om2Type type, size_t bytes)
{
    size_t per_byte = MAX(8 / om2_type_bits(type), 1);
    return (bytes + per_byte - 1) / per_byte;
}

/* ONNX packs elements of 4 and 2 bits, the first in the lowest bits. */
static Tensor *unpack(const Onnx__Tensor *proto, GBytes *storage, GError **error)
{
    Tensor *tensor = tensor_new(proto->data_type, (int)proto->n_dims, proto->dims, error);
    const uint8_t *packed = g_bytes_get_data(storage, NULL);
    size_t bits = om2_type_bits(proto->data_type), count = tensor ? tensor_elements(tensor) : 0;
    for (size_t i = 0; i < count; i++)
        ((uint8_t *)tensor->data)[i] =
            (packed[i * bits / 8] >> (i * bits % 8)) & ((1U << bits) - 1);
    return tensor;
}

static Tensor *take_strings(const Onnx__Tensor *proto, size_t count, GError **error)
{
    if (!check_amount(proto, "string_data", "elements", proto->n_string_data, count, error))
        return NULL;
    g_autoptr(Tensor) tensor = tensor_new(OM2_STRING, (int)proto->n_dims, proto->dims, error);
    for (size_t i = 0; tensor && i < count; i++) {
        OnnxText bytes = proto->string_data[i];
        g_autofree char *string = g_strndup(bytes.len ? (const char *)bytes.data : "", bytes.len);
        if (strlen(string) < bytes.len) {
            g_set_error(error, COMPILE_ERROR, COMPILE_ERROR_UNSUPPORTED,
                        "string %zu has a NUL in it\n  hint: pass binary data as u8", i);
            return NULL;
        }
        ((const char **)tensor->data)[i] = intern_text(string);
    }
    return g_steal_pointer(&tensor);
}

Tensor *onnx_take_tensor(Onnx__Tensor *proto, SideFiles *files, GError **error)
{
    size_t bytes = 0;
    if (!check_size(proto, &bytes, error))
        return NULL;
    if (proto->data_type == OM2_STRING)
        return take_strings(proto, bytes / sizeof(char *), error);
    if (!type_in(proto->data_type, ALL_TYPES))
        return tensor_from_bytes(proto->data_type, (int)proto->n_dims, proto->dims, NULL);

    g_autoptr(GBytes) storage = NULL;
    bytes = onnx_packed_size(proto->data_type, bytes);
    if (proto->data_location == LOCATION_EXTERNAL)
        storage = external_bytes(proto, bytes, files, error);
    else if (proto->raw_data.len > 0)
        storage = raw_bytes(proto, bytes, error);
    else
        storage = typed_bytes(proto, bytes, error);
    if (!storage)
        return NULL;
    if (om2_type_bits(proto->data_type) < 8)
        return unpack(proto, storage, error);
    return tensor_from_stored(proto->data_type, (int)proto->n_dims, proto->dims, storage, error);
}

/* Indices are [count] row-major positions or [count, rank] coordinates. -1 if out of range. */
static int64_t sparse_position(const Tensor *dense, const Tensor *indices, int64_t item)
{
    if (indices->rank == 1) {
        int64_t position = tensor_get_int(indices, item);
        return position < tensor_elements(dense) ? position : -1;
    }
    int64_t position = 0;
    for (int axis = 0; axis < dense->rank; axis++) {
        int64_t index = tensor_get_int(indices, item * dense->rank + axis);
        if (index < 0 || index >= dense->sizes[axis])
            return -1;
        position = position * dense->sizes[axis] + index;
    }
    return position;
}

static bool fill_sparse(Tensor *dense, const Tensor *values, const Tensor *indices, GError **error)
{
    int64_t count = tensor_elements(values);
    bool fits = type_in(indices->type, INTEGERS) && indices->sizes[0] == count &&
                (indices->rank == 1 || (indices->rank == 2 && indices->sizes[1] == dense->rank));
    size_t size = om2_type_size(dense->type);
    for (int64_t item = 0; fits && item < count; item++) {
        int64_t position = sparse_position(dense, indices, item);
        fits = position >= 0;
        if (fits)
            memcpy((char *)dense->data + position * size, (char *)values->data + item * size, size);
    }
    return fits || compile_error(error, COMPILE_ERROR_INVALID,
                                 "its sparse indices do not fit its values and shape" HINT_DAMAGED);
}

Tensor *onnx_take_sparse_tensor(Onnx__SparseTensor *proto, SideFiles *files, GError **error)
{
    Onnx__Tensor whole = ONNX__TENSOR__INIT;
    whole.data_type = proto->values ? proto->values->data_type : OM2_NO_TYPE;
    whole.n_dims = proto->n_dims;
    whole.dims = proto->dims;
    size_t bytes = 0;
    if (!type_in(whole.data_type, ALL_TYPES))
        return onnx_take_tensor(&whole, files, error);
    if (!check_size(&whole, &bytes, error))
        return NULL;

    Onnx__Tensor no_indices = ONNX__TENSOR__INIT;
    no_indices.data_type = OM2_I64;
    no_indices.n_dims = 1;
    no_indices.dims = (int64_t[]){ 0 };
    g_autoptr(Tensor) values = onnx_take_tensor(proto->values, files, error);
    g_autoptr(Tensor) indices =
        values ? onnx_take_tensor(proto->indices ? proto->indices : &no_indices, files, error)
               : NULL;
    g_autoptr(Tensor) dense =
        indices ? tensor_new(values->type, (int)proto->n_dims, proto->dims, error) : NULL;
    return dense && fill_sparse(dense, values, indices, error) ? tensor_ref(dense) : NULL;
}
