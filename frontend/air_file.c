/* From a file to AIR's messages, and back. */
#include "frontend/air_tensor.h"
#include "frontend/common.h"
#include "frontend/protobuf_file.h"

#include <errno.h>

/* A graph in an attribute is four messages deep. */
enum { MAX_MESSAGE_DEPTH = 4 * MAX_GRAPH_DEPTH + 16 };
enum { SMALLEST_SIDE_FILE = 1 << 16 };

typedef enum Flaw { SOUND, MALFORMED, TOO_DEEP, BAD_TEXT } Flaw;

/* Finds what protobuf-c does not: it would overflow the stack, and cut a name at a NUL. */
static Flaw find_flaw(const uint8_t *data, size_t size, const ProtobufCMessageDescriptor *type,
                      int depth)
{
    Flaw flaw = depth > MAX_MESSAGE_DEPTH ? TOO_DEEP : SOUND;
    for (uint64_t position = 0, key = 0, length = 0; !flaw && position < size; position += length) {
        if (!read_varint(data, size, &position, &key) || key > UINT32_MAX)
            return MALFORMED;
        ProtobufCWireType wire = key % 8;
        bool is_counted = wire == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED;
        bool is_fixed = wire == PROTOBUF_C_WIRE_TYPE_32BIT || wire == PROTOBUF_C_WIRE_TYPE_64BIT;
        if (!is_fixed && !read_varint(data, size, &position, &length))
            return MALFORMED;
        if (!is_counted)
            length = !is_fixed ? 0 : wire == PROTOBUF_C_WIRE_TYPE_32BIT ? 4 : 8;
        if (length > size - position)
            return MALFORMED;
        const ProtobufCFieldDescriptor *field =
            is_counted ? protobuf_c_message_descriptor_get_field(type, key / 8) : NULL;
        if (field && field->type == PROTOBUF_C_TYPE_MESSAGE)
            flaw = find_flaw(data + position, length, field->descriptor, depth + 1);
        else if (field && field->type == PROTOBUF_C_TYPE_STRING &&
                 !g_utf8_validate_len((const char *)data + position, length, NULL))
            flaw = BAD_TEXT;
    }
    return flaw;
}

static void *allocate(void *model, size_t size)
{
    return air_alloc(model, size);
}

static void leave_to_model(void *model, void *block)
{
    (void)model;
    (void)block;
}

static bool unpack(AirModel *model, GBytes *contents, GError **error)
{
    enum { ONNX_FIRST_BYTE = 0x08 };
    size_t size = 0;
    const uint8_t *data = g_bytes_get_data(contents, &size);
    Flaw flaw = size ? find_flaw(data, size, &air__model__descriptor, 0) : MALFORMED;
    ProtobufCAllocator allocator = { allocate, leave_to_model, model };
    model->proto = flaw ? NULL : air__model__unpack(&allocator, size, data);
    if (model->proto && model->proto->n_graph > 0)
        return true;
    if (size > 0 && data[0] == ONNX_FIRST_BYTE)
        return compile_error(error, COMPILE_ERROR_FILE,
                             "this is not an AIR model; it starts as ONNX files do\n"
                             "  hint: pass --framework=5");
    if (flaw == TOO_DEEP)
        return compile_error(error, COMPILE_ERROR_UNSUPPORTED,
                             "attributes are nested more than %d levels deep\n"
                             "  hint: flatten the model's control flow",
                             MAX_GRAPH_DEPTH);
    if (flaw == BAD_TEXT)
        return compile_error(error, COMPILE_ERROR_FILE,
                             "a name in it is not UTF-8 text, so it is damaged or not AIR\n"
                             "  hint: check that it is the right file, and export it again");
    return explain_bad_protobuf(contents, "AIR", "model", error);
}

AirModel *air_load(const char *path, GError **error)
{
    g_autoptr(GBytes) contents = map_file(path, error);
    g_autoptr(AirModel) model = air_model_new(path);
    bool ok = contents && unpack(model, contents, error) && air_embed_weights(model, error);
    return ok ? g_steal_pointer(&model) : NULL;
}

Graph *air_read(const char *path, GError **error)
{
    g_autoptr(AirModel) model = air_load(path, error);
    return model ? air_to_graph(model, error) : NULL;
}

/* Named after its contents, so that an older model in the folder keeps its own weights. */
static bool move_out(AirModel *model, Air__Op *op, Air__Tensor *tensor, const char *path,
                     GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *hash =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, tensor->data.data, tensor->data.len);
    g_autofree char *location = g_build_filename("air_weight", hash, NULL);
    g_autofree char *file = g_build_filename(parent, location, NULL);
    g_autofree char *folder = g_path_get_dirname(file);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return compile_error(error, COMPILE_ERROR_FILE,
                             "cannot make the folder %s: %s\n  hint: save the model elsewhere",
                             folder, g_strerror(errno));
    if (!g_file_set_contents(file, (const char *)tensor->data.data, (gssize)tensor->data.len,
                             error))
        return false;
    air_set_text(model, AIR_ATTRS(op), "location", location);
    air_set_int(model, AIR_ATTRS(op), "length", (int64_t)tensor->data.len);
    tensor->data.len = 0;
    return true;
}

typedef struct Moved {
    Air__Op *op;
    Air__Tensor *tensor;
    size_t size;
} Moved;

static void move_back(void *pointer)
{
    const Moved *moved = pointer;
    moved->tensor->data.len = moved->size;
    air_remove(AIR_ATTRS(moved->op), "location");
    air_remove(AIR_ATTRS(moved->op), "length");
}

static bool move_weights_out(AirModel *model, const char *path, GArray *moved, GError **error)
{
    for (size_t i = 0; i < model->proto->n_graph; i++) {
        for (size_t j = 0; j < model->proto->graph[i]->n_op; j++) {
            Air__Op *op = model->proto->graph[i]->op[j];
            const Air__Attr *value = air_find(AIR_ATTRS(op), "value");
            if (!air_op_is_const(op) || !value || value->kind_case != AIR__ATTR__KIND_T ||
                value->t->data.len < SMALLEST_SIDE_FILE)
                continue;
            Moved weight = { op, value->t, value->t->data.len };
            g_array_append_val(moved, weight);
            if (!move_out(model, op, value->t, path, error))
                return false;
        }
    }
    return true;
}

bool air_save(AirModel *model, const char *path, GError **error)
{
    g_autoptr(GArray) moved = g_array_new(FALSE, FALSE, sizeof(Moved));
    g_array_set_clear_func(moved, move_back);
    if (!air_embed_weights(model, error) || (air__model__get_packed_size(model->proto) > INT_MAX &&
                                             !move_weights_out(model, path, moved, error)))
        return false;
    size_t size = air__model__get_packed_size(model->proto);
    g_autofree uint8_t *data = size <= INT_MAX ? g_try_malloc(size) : NULL;
    if (!data)
        return compile_error(error, COMPILE_ERROR_UNSUPPORTED,
                             "the model's %zu bytes are too many for an AIR file or for memory\n"
                             "  hint: put large tensors in constants, not in attributes",
                             size);
    air__model__pack(model->proto, data);
    return g_file_set_contents(path, (const char *)data, (gssize)size, error);
}
