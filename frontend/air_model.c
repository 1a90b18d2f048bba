#include "frontend/air_model.h"

#include "frontend/onnx_file.h"

/* A block knows its size, so that an array from a file can grow like any other. */
typedef struct Block {
    size_t size;
    max_align_t data[];
} Block;

AirModel *air_model_new(const char *path)
{
    AirModel *model = g_atomic_rc_box_new0(AirModel);
    model->files = side_files_new(path);
    model->blocks = g_ptr_array_new_with_free_func(g_free);
    model->borrowed = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    return model;
}

AirModel *air_model_named(const char *name)
{
    AirModel *model = air_model_new(".");
    model->proto = air_new(model, model);
    model->proto->name = air_format(model, "%s", name);
    air_append(model, model->proto, graph, air_new_graph(model, name));
    return model;
}

AirModel *air_model_ref(AirModel *model)
{
    return g_atomic_rc_box_acquire(model);
}

static void model_clear(void *pointer)
{
    AirModel *model = pointer;
    side_files_free(model->files);
    g_ptr_array_unref(model->blocks);
    g_ptr_array_unref(model->borrowed);
}

void air_model_unref(AirModel *model)
{
    if (model)
        g_atomic_rc_box_release_full(model, model_clear);
}

void *air_alloc(AirModel *model, size_t size)
{
    Block *block = g_malloc0(sizeof(Block) + size);
    block->size = size;
    g_ptr_array_add(model->blocks, block);
    return block->data;
}

void *air_copy(AirModel *model, const void *data, size_t size)
{
    return size ? memcpy(air_alloc(model, size), data, size) : NULL;
}

char *air_format(AirModel *model, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return air_copy(model, text, strlen(text) + 1);
}

static ProtobufCBinaryData air_bytes(AirModel *model, const char *text)
{
    return (ProtobufCBinaryData){ strlen(text), air_copy(model, text, strlen(text)) };
}

ProtobufCBinaryData air_borrow(AirModel *model, GBytes *bytes)
{
    g_ptr_array_add(model->borrowed, g_bytes_ref(bytes));
    return (ProtobufCBinaryData){ g_bytes_get_size(bytes),
                                  (uint8_t *)g_bytes_get_data(bytes, NULL) };
}

void *air_message(AirModel *model, const ProtobufCMessageDescriptor *type)
{
    void *message = air_alloc(model, type->sizeof_message);
    protobuf_c_message_init(type, message);
    return message;
}

void *air_grow(AirModel *model, void *array, size_t count)
{
    size_t used = count * sizeof(void *);
    if (array && ((Block *)((char *)array - offsetof(Block, data)))->size > used)
        return array;
    void *larger = air_alloc(model, 2 * used + sizeof(void *));
    return array ? memcpy(larger, array, used) : larger;
}

Air__Attr *air_find(AirAttrs attrs, const char *name)
{
    for (size_t i = *attrs.count; i-- > 0;) {
        if (strcmp((*attrs.entries)[i]->key, name) == 0)
            return (*attrs.entries)[i]->value;
    }
    return NULL;
}

int64_t air_find_int(AirAttrs attrs, const char *name, int64_t absent)
{
    const Air__Attr *attr = air_find(attrs, name);
    switch (attr ? attr->kind_case : AIR__ATTR__KIND__NOT_SET) {
    case AIR__ATTR__KIND_I:
        return attr->i;
    case AIR__ATTR__KIND_DT:
        return attr->dt;
    case AIR__ATTR__KIND_B:
        return attr->b != 0;
    default:
        return absent;
    }
}

const char *air_find_text(AirAttrs attrs, const char *name, const char *absent)
{
    const Air__Attr *attr = air_find(attrs, name);
    return attr && attr->kind_case == AIR__ATTR__KIND_S ? air_text(attr->s) : absent;
}

const Air__List *air_find_list(AirAttrs attrs, const char *name)
{
    static const Air__List empty = AIR__LIST__INIT;
    const Air__Attr *attr = air_find(attrs, name);
    return attr && attr->kind_case == AIR__ATTR__KIND_LIST ? attr->list : &empty;
}

const char *air_text(ProtobufCBinaryData bytes)
{
    return onnx_text(bytes);
}

void air_remove(AirAttrs attrs, const char *name)
{
    size_t kept = 0;
    for (size_t i = 0; i < *attrs.count; i++) {
        if (strcmp((*attrs.entries)[i]->key, name) != 0)
            (*attrs.entries)[kept++] = (*attrs.entries)[i];
    }
    *attrs.count = kept;
}

Air__Attr *air_set(AirModel *model, AirAttrs attrs, const char *name, Air__Attr__KindCase kind)
{
    Air__Entry *entry = air_new(model, entry);
    entry->key = air_format(model, "%s", name);
    entry->value = air_new(model, attr);
    entry->value->kind_case = kind;
    air_remove(attrs, name);
    *attrs.entries = air_grow(model, *attrs.entries, *attrs.count);
    (*attrs.entries)[(*attrs.count)++] = entry;
    return entry->value;
}

Air__List *air_set_list(AirModel *model, AirAttrs attrs, const char *name, AirListType type)
{
    Air__List *list = air_new(model, list);
    list->val_type = (int32_t)type;
    air_set(model, attrs, name, AIR__ATTR__KIND_LIST)->list = list;
    return list;
}

void air_set_int(AirModel *model, AirAttrs attrs, const char *name, int64_t value)
{
    air_set(model, attrs, name, AIR__ATTR__KIND_I)->i = value;
}

void air_set_ints(AirModel *model, AirAttrs attrs, const char *name, size_t count,
                  const int64_t *values)
{
    Air__List *list = air_set_list(model, attrs, name, AIR_INTS);
    list->n_i = count;
    list->i = air_copy(model, values, count * sizeof *values);
}

void air_set_text(AirModel *model, AirAttrs attrs, const char *name, const char *value)
{
    air_set(model, attrs, name, AIR__ATTR__KIND_S)->s = air_bytes(model, value);
}

void air_set_texts(AirModel *model, AirAttrs attrs, const char *name, size_t count,
                   const char *const *values)
{
    Air__List *list = air_set_list(model, attrs, name, AIR_STRINGS);
    list->n_s = count;
    list->s = air_alloc(model, count * sizeof *list->s);
    for (size_t i = 0; i < count; i++)
        list->s[i] = air_bytes(model, values[i]);
}

Air__Graph *air_new_graph(AirModel *model, const char *name)
{
    Air__Graph *graph = air_new(model, graph);
    graph->name = air_format(model, "%s", name);
    return graph;
}

Air__Op *air_add_op(AirModel *model, Air__Graph *graph, const char *name, const char *type,
                    size_t output_count)
{
    Air__Op *op = air_new(model, op);
    op->name = air_format(model, "%s", name);
    op->type = air_format(model, "%s", type);
    op->id = (int64_t)graph->n_op;
    for (size_t i = 0; i < output_count; i++)
        air_append(model, op, output_desc, air_new(model, desc));
    air_append(model, graph, op, op);
    return op;
}

Air__Desc *air_add_edge(AirModel *model, Air__Op *op, const char *producer, int port)
{
    Air__Desc *desc = air_new(model, desc);
    if (!producer)
        air_set(model, AIR_ATTRS(desc), AIR_OMITTED, AIR__ATTR__KIND_B)->b = true;
    air_append(model, op, input, producer ? air_format(model, "%s:%d", producer, port) : "");
    air_append(model, op, input_desc, desc);
    return desc;
}

Air__Op *air_add_data(AirModel *model, Air__Graph *graph, const char *name, size_t index,
                      Air__Desc *desc)
{
    Air__Op *op = air_add_op(model, graph, name, "Data", 0);
    air_set_int(model, AIR_ATTRS(op), "index", (int64_t)index);
    air_append(model, op, input_desc, desc);
    air_append(model, op, output_desc, desc);
    air_append(model, graph, input, air_format(model, "%s:0", name));
    return op;
}

Air__Op *air_add_const(AirModel *model, Air__Graph *graph, const char *name, Air__Tensor *tensor)
{
    Air__Op *op = air_add_op(model, graph, name, "Const", 0);
    air_set(model, AIR_ATTRS(op), "value", AIR__ATTR__KIND_T)->t = tensor;
    air_append(model, op, output_desc, tensor->desc);
    return op;
}

bool air_blame(const Air__Op *op, GError **error)
{
    g_autofree char *place = origin_to_string(&(Origin){ op->name, op->type, 0, 0 });
    g_prefix_error(error, "%s: ", place);
    return false;
}
