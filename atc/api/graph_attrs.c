/* Setting a node's attributes. */
#include "atc/api/graph.h"

static AirModel *model_of(const AtcNode *node)
{
    return node->graph->document->model;
}

static bool require(AtcNode *node, const char *name, bool holds, const char *problem)
{
    graph_require(node->graph, holds, "node \"%s\": attribute %s %s",
                  escaped_name(node->proto->name), escaped_name(name), problem);
    return holds;
}

static bool edit(AtcNode *node, const char *function, const char *name, bool has_value)
{
    return node && graph_edit(node->graph, function, name) &&
           require(node, name, has_value, "is given NULL");
}

static bool edit_list(AtcNode *node, const char *function, const char *name, size_t count,
                      const void *values)
{
    return edit(node, function, name, values || !count) &&
           require(node, name, count <= INT_MAX, "is far too long");
}

static Air__Attr *set(AtcNode *node, const char *name, Air__Attr__KindCase kind)
{
    return air_set(model_of(node), AIR_ATTRS(node->proto), name, kind);
}

static Air__List *set_list(AtcNode *node, const char *name, AirListType type)
{
    return air_set_list(model_of(node), AIR_ATTRS(node->proto), name, type);
}

bool atc_set_int(AtcNode *node, const char *name, int64_t value)
{
    if (!edit(node, __func__, name, true))
        return false;
    set(node, name, AIR__ATTR__KIND_I)->i = value;
    return true;
}

bool atc_set_float(AtcNode *node, const char *name, float value)
{
    if (!edit(node, __func__, name, true))
        return false;
    set(node, name, AIR__ATTR__KIND_F)->f = value;
    return true;
}

bool atc_set_bool(AtcNode *node, const char *name, bool value)
{
    if (!edit(node, __func__, name, true))
        return false;
    set(node, name, AIR__ATTR__KIND_B)->b = value;
    return true;
}

bool atc_set_string(AtcNode *node, const char *name, const char *value)
{
    if (!edit(node, __func__, name, value))
        return false;
    air_set_text(model_of(node), AIR_ATTRS(node->proto), name, value);
    return true;
}

static bool check_type(AtcNode *node, const char *name, Om2Type type)
{
    return require(node, name, air_attr_of_type(type) >= 0, "names no type that AIR has");
}

bool atc_set_type(AtcNode *node, const char *name, Om2Type value)
{
    if (!edit(node, __func__, name, true) || !check_type(node, name, value))
        return false;
    set(node, name, AIR__ATTR__KIND_DT)->dt = air_attr_of_type(value);
    return true;
}

bool atc_set_tensor(AtcNode *node, const char *name, const AtcArray *value)
{
    Air__Tensor *tensor =
        edit(node, __func__, name, value) ? graph_copy_array(node->graph, name, value) : NULL;
    if (tensor)
        set(node, name, AIR__ATTR__KIND_T)->t = tensor;
    return tensor != NULL;
}

bool atc_set_bytes(AtcNode *node, const char *name, size_t count, const void *bytes)
{
    if (!edit_list(node, __func__, name, count, bytes))
        return false;
    set(node, name, AIR__ATTR__KIND_BT)->bt =
        (ProtobufCBinaryData){ count, air_copy(model_of(node), bytes, count) };
    return true;
}

bool atc_set_ints(AtcNode *node, const char *name, size_t count, const int64_t *values)
{
    if (!edit_list(node, __func__, name, count, values))
        return false;
    air_set_ints(model_of(node), AIR_ATTRS(node->proto), name, count, values);
    return true;
}

bool atc_set_floats(AtcNode *node, const char *name, size_t count, const float *values)
{
    if (!edit_list(node, __func__, name, count, values))
        return false;
    Air__List *list = set_list(node, name, AIR_FLOATS);
    list->n_f = count;
    list->f = air_copy(model_of(node), values, count * sizeof *values);
    return true;
}

bool atc_set_bools(AtcNode *node, const char *name, size_t count, const bool *values)
{
    if (!edit_list(node, __func__, name, count, values))
        return false;
    Air__List *list = set_list(node, name, AIR_BOOLS);
    list->b = air_alloc(model_of(node), count * sizeof *list->b);
    for (; list->n_b < count; list->n_b++)
        list->b[list->n_b] = values[list->n_b];
    return true;
}

bool atc_set_strings(AtcNode *node, const char *name, size_t count, const char *const *values)
{
    bool ok = edit_list(node, __func__, name, count, values);
    for (size_t i = 0; ok && i < count; i++)
        ok = require(node, name, values[i], "is given NULL");
    if (ok)
        air_set_texts(model_of(node), AIR_ATTRS(node->proto), name, count, values);
    return ok;
}

bool atc_set_types(AtcNode *node, const char *name, size_t count, const Om2Type *values)
{
    if (!edit_list(node, __func__, name, count, values))
        return false;
    Air__List *list = set_list(node, name, AIR_TYPES);
    list->dt = air_alloc(model_of(node), count * sizeof *list->dt);
    for (; list->n_dt < count && check_type(node, name, values[list->n_dt]); list->n_dt++)
        list->dt[list->n_dt] = air_attr_of_type(values[list->n_dt]);
    return list->n_dt == count;
}

bool atc_set_tensors(AtcNode *node, const char *name, size_t count, const AtcArray *values)
{
    if (!edit_list(node, __func__, name, count, values))
        return false;
    Air__List *list = set_list(node, name, AIR_TENSORS);
    for (size_t i = 0; i < count; i++) {
        Air__Tensor *tensor = graph_copy_array(node->graph, name, &values[i]);
        if (!tensor)
            return false;
        air_append(model_of(node), list, t, tensor);
    }
    return true;
}

static Air__IntRows *int_rows(AirModel *model, const int64_t *shape, int64_t *values)
{
    Air__IntRows *rows = air_new(model, int_rows);
    for (int64_t i = 0; i < shape[0]; i++) {
        Air__IntRow *row = air_new(model, int_row);
        row->n_value = shape[1];
        row->value = values + i * shape[1];
        air_append(model, rows, row, row);
    }
    return rows;
}

static Air__FloatRows *float_rows(AirModel *model, const int64_t *shape, float *values)
{
    Air__FloatRows *rows = air_new(model, float_rows);
    for (int64_t i = 0; i < shape[0]; i++) {
        Air__FloatRow *row = air_new(model, float_row);
        row->n_value = shape[1];
        row->value = values + i * shape[1];
        air_append(model, rows, row, row);
    }
    return rows;
}

bool atc_set_rows(AtcNode *node, const char *name, const AtcArray *rows)
{
    const Air__Tensor *copy =
        edit(node, __func__, name, rows) ? graph_copy_array(node->graph, name, rows) : NULL;
    if (!copy ||
        !require(node, name, rows->rank == 2 && (rows->type == OM2_I64 || rows->type == OM2_F32),
                 "needs an i64 or f32 array of rank 2"))
        return false;
    void *values = copy->data.data;
    if (rows->type == OM2_I64)
        set(node, name, AIR__ATTR__KIND_INT_ROWS)->int_rows =
            int_rows(model_of(node), rows->shape, values);
    else
        set(node, name, AIR__ATTR__KIND_FLOAT_ROWS)->float_rows =
            float_rows(model_of(node), rows->shape, values);
    return true;
}

AtcGraph *atc_set_graph(AtcNode *node, const char *name)
{
    if (!edit(node, __func__, name, true))
        return NULL;
    Air__Graph *proto = air_new_graph(model_of(node), name);
    set(node, name, AIR__ATTR__KIND_G)->g = proto;
    return graph_of_proto(node->graph->document, proto);
}
