#include "graph/attr.h"

#include "graph/graph.h"

static void attr_free(void *pointer)
{
    Attr *attr = pointer;
    switch (attr->kind) {
    case ATTR_INT:
        g_free(attr->ints);
        break;
    case ATTR_FLOAT:
        g_free(attr->floats);
        break;
    case ATTR_STRING:
        g_strfreev(attr->strings);
        break;
    case ATTR_TENSOR:
        tensor_unref(attr->tensor);
        break;
    case ATTR_GRAPH:
        graph_unref(attr->graph);
        break;
    case ATTR_OTHER:
        break;
    }
    g_free(attr->name);
    g_free(attr);
}

GPtrArray *attrs_new(void)
{
    return g_ptr_array_new_with_free_func(attr_free);
}

const Attr *attrs_find(const GPtrArray *attrs, const char *name)
{
    for (guint i = 0; attrs && i < attrs->len; i++) {
        const Attr *attr = attrs->pdata[i];
        if (strcmp(attr->name, name) == 0)
            return attr;
    }
    return NULL;
}

static Attr *add(GPtrArray *attrs, const char *name, AttrKind kind, bool is_list, int count)
{
    Attr *attr = g_new(Attr, 1);
    *attr = (Attr){ .name = g_strdup(name), .kind = kind, .is_list = is_list, .count = count };
    g_ptr_array_add(attrs, attr);
    return attr;
}

static char **copy_strings(int count, const char *const *values)
{
    char **strings = g_new0(char *, (size_t)count + 1);
    for (int i = 0; i < count; i++)
        strings[i] = g_strdup(values[i]);
    return strings;
}

void attrs_add_int(GPtrArray *attrs, const char *name, int64_t value)
{
    add(attrs, name, ATTR_INT, false, 1)->ints = g_memdup2(&value, sizeof value);
}

void attrs_add_ints(GPtrArray *attrs, const char *name, int count, const int64_t *values)
{
    add(attrs, name, ATTR_INT, true, count)->ints = g_memdup2(values, count * sizeof *values);
}

void attrs_add_float(GPtrArray *attrs, const char *name, double value)
{
    add(attrs, name, ATTR_FLOAT, false, 1)->floats = g_memdup2(&value, sizeof value);
}

void attrs_add_floats(GPtrArray *attrs, const char *name, int count, const double *values)
{
    add(attrs, name, ATTR_FLOAT, true, count)->floats = g_memdup2(values, count * sizeof *values);
}

void attrs_add_string(GPtrArray *attrs, const char *name, const char *value)
{
    add(attrs, name, ATTR_STRING, false, 1)->strings = copy_strings(1, &value);
}

void attrs_add_strings(GPtrArray *attrs, const char *name, int count, const char *const *values)
{
    add(attrs, name, ATTR_STRING, true, count)->strings = copy_strings(count, values);
}

void attrs_add_tensor(GPtrArray *attrs, const char *name, const Tensor *tensor)
{
    add(attrs, name, ATTR_TENSOR, false, 1)->tensor = tensor_ref(tensor);
}

void attrs_add_graph(GPtrArray *attrs, const char *name, Graph *graph)
{
    add(attrs, name, ATTR_GRAPH, false, 1)->graph = graph_ref(graph);
}

void attrs_add_other(GPtrArray *attrs, const char *name)
{
    add(attrs, name, ATTR_OTHER, false, 1);
}

void attrs_add_copy(GPtrArray *attrs, const char *name, const Attr *attr)
{
    if (attr->kind == ATTR_INT)
        attrs_add_ints(attrs, name, attr->count, attr->ints);
    else if (attr->kind == ATTR_FLOAT)
        attrs_add_floats(attrs, name, attr->count, attr->floats);
    else if (attr->kind == ATTR_STRING)
        attrs_add_strings(attrs, name, attr->count, (const char *const *)attr->strings);
    else if (attr->kind == ATTR_TENSOR)
        attrs_add_tensor(attrs, name, attr->tensor);
    else if (attr->kind == ATTR_GRAPH)
        attrs_add_graph(attrs, name, attr->graph);
    else
        attrs_add_other(attrs, name);
    ((Attr *)attrs->pdata[attrs->len - 1])->is_list = attr->is_list;
}
