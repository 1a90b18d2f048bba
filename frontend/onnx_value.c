/* Files that hold one value: a tensor, a sequence or an optional. */
#include "frontend/onnx.h"
#include "frontend/onnx_tensor.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Onnx__Container, onnx_message_free)

Tensor *onnx_read_tensor(const char *path, char **name, GError **error)
{
    g_autoptr(Onnx__Tensor) proto = onnx_unpack_file(path, &onnx__tensor__descriptor, error);
    if (!proto)
        return NULL;
    g_autoptr(SideFiles) files = side_files_new(path);
    Tensor *tensor = onnx_take_tensor(proto, files, error);
    if (tensor && name)
        *name = g_strdup(onnx_text(proto->name));
    return tensor;
}

void onnx_value_clear(OnnxValue *value)
{
    g_clear_pointer(&value->tensors, g_ptr_array_unref);
}

/* A tensor's fields are unknown here, or have other types. */
static Onnx__Container *unpack_container(size_t size, const uint8_t *data)
{
    g_autoptr(Onnx__Container) proto = onnx__container__unpack(NULL, size, data);
    bool is_container = proto && proto->has_elem_type && proto->base.n_unknown_fields == 0;
    return is_container ? g_steal_pointer(&proto) : NULL;
}

static bool take_tensors(const char *path, const Onnx__Container *proto, OnnxValue *value,
                         GError **error)
{
    if (!proto || proto->n_sequences > 0 || (!value->is_sequence && proto->n_tensors != 1))
        return compile_error(error, COMPILE_ERROR_INVALID,
                             "it does not hold %s\n  hint: save it with onnx.numpy_helper.%s()",
                             value->is_sequence ? "a sequence of tensors" : "an optional tensor",
                             value->is_optional ? "from_optional" : "from_list");
    g_autoptr(SideFiles) files = side_files_new(path);
    for (size_t i = 0; i < proto->n_tensors; i++) {
        Tensor *tensor = onnx_take_tensor(proto->tensors[i], files, error);
        if (!tensor) {
            g_prefix_error(error, "element %zu: ", i);
            return false;
        }
        g_ptr_array_add(value->tensors, tensor);
    }
    return true;
}

bool onnx_read_value(const char *path, OnnxValue *value, GError **error)
{
    value->tensors = g_ptr_array_new_with_free_func((GDestroyNotify)tensor_unref);
    g_autoptr(Onnx__Container) proto = NULL;
    if (value->is_optional || value->is_sequence) {
        g_autoptr(GBytes) file = map_file(path, error);
        if (!file)
            return false;
        proto = unpack_container(g_bytes_get_size(file), g_bytes_get_data(file, NULL));
    }
    if (!proto && !value->is_sequence) {
        g_ptr_array_add(value->tensors, onnx_read_tensor(path, NULL, error));
        return value->tensors->pdata[0] != NULL;
    }
    if (proto && value->is_optional && proto->n_tensors + proto->n_sequences == 0) {
        onnx_value_clear(value);
        return true;
    }
    if (proto && value->is_optional && value->is_sequence && proto->n_sequences == 1) {
        g_autoptr(Onnx__Container) inner =
            unpack_container(proto->sequences->len, proto->sequences->data);
        return take_tensors(path, inner, value, error);
    }
    return take_tensors(path, proto, value, error);
}

static OnnxText text_of(const char *text)
{
    return (OnnxText){ text ? strlen(text) : 0, (uint8_t *)text };
}

/* `kept` holds whatever the message points to. */
static void *keep(GPtrArray *kept, void *memory, size_t size)
{
    g_ptr_array_add(kept, g_bytes_new_take(memory, size));
    return memory;
}

#define KEEP_NEW(kept, type, count) \
    ((type *)keep(kept, g_new0(type, (count) + 1), ((count) + 1) * sizeof(type)))

static Onnx__Tensor *tensor_message(const Tensor *tensor, GPtrArray *kept, GError **error)
{
    if (!tensor->data) {
        g_set_error(error, COMPILE_ERROR, COMPILE_ERROR_UNSUPPORTED,
                    "tensors of %s cannot be written\n  hint: cast it in the model",
                    om2_type_name(tensor->type));
        return NULL;
    }
    g_autoptr(Tensor) dense = tensor_dense(tensor, error);
    if (!dense)
        return NULL;
    g_ptr_array_add(kept, g_bytes_ref(dense->storage));
    size_t count = tensor_elements(dense);
    Onnx__Tensor *proto = KEEP_NEW(kept, Onnx__Tensor, 1);
    onnx__tensor__init(proto);
    proto->n_dims = tensor->rank;
    proto->dims = (int64_t *)tensor->sizes;
    proto->has_data_type = true;
    proto->data_type = tensor->type;
    if (tensor->type == OM2_STRING) {
        proto->n_string_data = count;
        proto->string_data = KEEP_NEW(kept, OnnxText, count);
        for (size_t i = 0; i < count; i++)
            proto->string_data[i] = text_of(((const char **)dense->data)[i]);
        return proto;
    }
    proto->has_raw_data = true;
    size_t bits = om2_type_bits(dense->type);
    proto->raw_data.len = onnx_packed_size(dense->type, count * om2_type_size(dense->type));
    proto->raw_data.data = bits < 8 ? KEEP_NEW(kept, uint8_t, proto->raw_data.len) : dense->data;
    for (size_t i = 0; bits < 8 && i < count; i++)
        proto->raw_data.data[i * bits / 8] |= (((uint8_t *)dense->data)[i] & ((1U << bits) - 1))
                                              << (i * bits % 8);
    return proto;
}

static bool check_packed_size(const ProtobufCMessage *message, GError **error)
{
    return protobuf_c_message_get_packed_size(message) <= INT_MAX ||
           compile_error(error, COMPILE_ERROR_UNSUPPORTED,
                         "it is larger than the 2 GiB that a .pb file can hold\n"
                         "  hint: write a tensor as .npy or .bin");
}

static bool pack(const ProtobufCMessage *message, OnnxText *packed, GPtrArray *kept, GError **error)
{
    if (!check_packed_size(message, error))
        return false;
    packed->data = KEEP_NEW(kept, uint8_t, protobuf_c_message_get_packed_size(message));
    packed->len = protobuf_c_message_pack(message, packed->data);
    return true;
}

typedef struct StreamBuffer {
    ProtobufCBuffer base;
    FILE *stream;
} StreamBuffer;

static void append_to_stream(ProtobufCBuffer *buffer, size_t size, const uint8_t *data)
{
    if (size > 0)
        fwrite(data, 1, size, ((StreamBuffer *)buffer)->stream);
}

static void print_message(FILE *stream, const void *message)
{
    StreamBuffer buffer = { { append_to_stream }, stream };
    protobuf_c_message_pack_to_buffer(message, &buffer.base);
}

static bool write_message(const char *path, const ProtobufCMessage *message, GError **error)
{
    return check_packed_size(message, error) && replace_file(path, print_message, message, error);
}

bool onnx_write_tensor(const char *path, const char *name, const Tensor *tensor, GError **error)
{
    g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    Onnx__Tensor *proto = tensor_message(tensor, kept, error);
    if (!proto)
        return false;
    proto->has_name = name != NULL;
    proto->name = text_of(name);
    return write_message(path, &proto->base, error);
}

bool onnx_write_value(const char *path, const char *name, const OnnxValue *value, GError **error)
{
    if (!value->is_optional && !value->is_sequence)
        return onnx_write_tensor(path, name, value->tensors->pdata[0], error);
    g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    Onnx__Container proto = ONNX__CONTAINER__INIT;
    proto.has_name = name != NULL;
    proto.name = text_of(name);
    proto.has_elem_type = true;
    proto.elem_type =
        value->tensors ? ONNX__CONTAINER__HOLDS__TENSORS : ONNX__CONTAINER__HOLDS__NOTHING;
    proto.n_tensors = value->tensors ? value->tensors->len : 0;
    proto.tensors = KEEP_NEW(kept, Onnx__Tensor *, proto.n_tensors);
    for (size_t i = 0; i < proto.n_tensors; i++) {
        proto.tensors[i] = tensor_message(value->tensors->pdata[i], kept, error);
        if (!proto.tensors[i])
            return false;
    }
    OnnxText inner;
    if (value->is_optional && value->is_sequence && value->tensors) {
        if (!pack(&proto.base, &inner, kept, error))
            return false;
        proto.elem_type = ONNX__CONTAINER__HOLDS__SEQUENCES;
        proto.n_tensors = 0;
        proto.n_sequences = 1;
        proto.sequences = &inner;
    }
    return write_message(path, &proto.base, error);
}
