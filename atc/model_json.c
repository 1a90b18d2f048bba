#include "atc/model_json.h"

#include "frontend/yaml_form.h"
#include "frontend/yaml_names.h"
#include "graph/primitives.h"
#include "passes/lower.h"

#include <math.h>

typedef struct Describer {
    ValueNames *names;
    GHashTable *inferred; /* Value to a JSON tensor */
} Describer;

static json_t *describe_graph(const Describer *describer, const Graph *graph);

static json_t *describe_tensor(const char *name, Om2Type type, const Shape *shape)
{
    json_t *sizes = shape->rank >= 0 ? json_array() : NULL;
    for (int axis = 0; axis < shape->rank; axis++) {
        Dim size = shape->dims[axis];
        g_autofree char *text = dim_to_string(size);
        json_array_append_new(sizes, dim_is_static(size)   ? json_integer(dim_value(size))
                                     : dim_is_symbol(size) ? json_text(dim_symbol_name(size))
                                                           : json_text(text));
    }
    return json_pack("{so* ss* so*}", "name", name ? json_text(name) : NULL, "type",
                     type == OM2_NO_TYPE ? NULL : om2_type_name(type), "shape", sizes);
}

static json_t *with_kind(json_t *json, ValueKind kind)
{
    if (kind != VALUE_TENSOR)
        json_object_set_new(json, "kind", json_string(yaml_kind_names[kind]));
    return json;
}

static json_t *describe_value(const Describer *describer, const Value *value, const char *name)
{
    if (!value)
        return json_null();
    json_t *json = describe_tensor(name ? name : value_name(describer->names, value), value->type,
                                   &value->shape);
    json_object_update(json, g_hash_table_lookup(describer->inferred, value));
    return with_kind(json, value->kind);
}

/* JSON has no infinities. */
static json_t *describe_real(double number)
{
    if (isfinite(number))
        return json_real(number);
    return json_string(isnan(number) ? "nan" : number < 0 ? "-inf" : "inf");
}

static json_t *describe_attr(const Describer *describer, const Attr *attr)
{
    if (attr->kind == ATTR_GRAPH)
        return describe_graph(describer, attr->graph);
    if (attr->kind == ATTR_OTHER)
        return json_null();
    if (attr->kind == ATTR_TENSOR) {
        Shape shape = tensor_shape(attr->tensor);
        return describe_tensor(NULL, attr->tensor->type, &shape);
    }
    g_autoptr(json_t) items = json_array();
    for (int i = 0; i < attr->count; i++)
        json_array_append_new(items, attr->kind == ATTR_INT     ? json_integer(attr->ints[i])
                                     : attr->kind == ATTR_FLOAT ? describe_real(attr->floats[i])
                                                                : json_text(attr->strings[i]));
    return json_incref(attr->is_list ? items : json_array_get(items, 0));
}

static json_t *describe_node(const Describer *describer, const Node *node)
{
    bool is_operator = node->op == IR_OPERATOR;
    g_autoptr(GPtrArray) attrs = is_operator ? g_ptr_array_ref(node->attrs) : primitive_attrs(node);
    json_t *inputs = json_array(), *outputs = json_array(), *attributes = json_object();
    for (int i = 0; i < node->input_count; i++)
        json_array_append_new(
            inputs, json_text(node->in[i] ? value_name(describer->names, node->in[i]) : NULL));
    for (int i = 0; i < node->output_count; i++)
        json_array_append_new(outputs, describe_value(describer, node->out[i], NULL));
    for (guint i = 0; i < attrs->len; i++) {
        const Attr *attr = attrs->pdata[i];
        g_autofree char *key = g_utf8_make_valid(attr->name, -1);
        json_object_set_new(attributes, key, describe_attr(describer, attr));
    }
    return json_pack("{so so so* so* so so so}", "name", json_text(node->origin.name), "op",
                     json_text(is_operator ? node->origin.op_type : primitive_name(node)), "domain",
                     is_operator && *node->domain ? json_text(node->domain) : NULL, "opset",
                     is_operator ? json_integer(node->opset) : NULL, "inputs", inputs, "outputs",
                     outputs, "attributes", attributes);
}

static json_t *describe_graph(const Describer *describer, const Graph *graph)
{
    json_t *inputs = json_array(), *constants = json_array(), *nodes = json_array(),
           *outputs = json_array();
    for (guint i = 0; i < graph->inputs->len; i++)
        json_array_append_new(inputs, describe_value(describer, graph_input(graph, i), NULL));
    for (guint i = 0; i < graph->nodes->len; i++) {
        const Node *node = graph_node(graph, i);
        if (node->op == IR_CONSTANT)
            json_array_append_new(constants, describe_value(describer, node->out[0], NULL));
        else
            json_array_append_new(nodes, describe_node(describer, node));
    }
    for (guint i = 0; i < graph->outputs->len; i++)
        json_array_append_new(outputs, describe_value(describer, graph_output(graph, i),
                                                      graph->output_names->pdata[i]));
    return json_pack("{so so so so so}", "name", json_text(graph->name), "inputs", inputs,
                     "constants", constants, "nodes", nodes, "outputs", outputs);
}

/* Lowering turns what is not a tensor of numbers into several that are. */
static json_t *describe_output(const Graph *lowered, guint position)
{
    const Value *value = graph_output(lowered, position);
    if (!lowered->output_forms)
        return describe_tensor(NULL, value->type, &value->shape);
    const Form *form = &g_array_index(lowered->output_forms, Form, position);
    if (form->is_sequence)
        return with_kind(describe_tensor(NULL, form->type, &(Shape){ .rank = -1 }),
                         form->is_optional ? VALUE_OPTIONAL_SEQUENCE : VALUE_SEQUENCE);
    return with_kind(describe_tensor(NULL, form->type, &form->shape),
                     form->is_optional ? VALUE_OPTIONAL : VALUE_TENSOR);
}

/* Lowers the graph with `values` as its outputs. Halving singles out those that cannot be one. */
static void infer_shapes(const Graph *source, gpointer *values, guint count, GHashTable *inferred)
{
    g_autoptr(GPtrArray) outputs = g_ptr_array_new();
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < count; i++) {
        g_ptr_array_add(outputs, values[i]);
        g_ptr_array_add(names, "");
    }
    Graph exposed = *source;
    exposed.outputs = outputs;
    exposed.output_names = names;
    g_autoptr(Graph) lowered = lower_operators(&exposed, NULL);
    for (guint i = 0; lowered && i < count; i++)
        g_hash_table_insert(inferred, values[i], describe_output(lowered, i));
    if (!lowered && count > 1) {
        infer_shapes(source, values, count / 2, inferred);
        infer_shapes(source, values + count / 2, count - count / 2, inferred);
    }
}

json_t *model_to_json(const Graph *source, bool infers_shapes, GError **error)
{
    g_autoptr(GHashTable) inferred = g_hash_table_new_full(NULL, NULL, NULL, json_release);
    if (infers_shapes) {
        g_autoptr(Graph) lowered = lower_operators(source, error);
        if (!lowered)
            return NULL;
        g_autoptr(GPtrArray) values = g_ptr_array_new();
        for (guint i = 0; i < source->nodes->len; i++) {
            const Node *node = graph_node(source, i);
            for (int port = 0; port < node->output_count && node->op != IR_CONSTANT; port++) {
                if (node->out[port])
                    g_ptr_array_add(values, node->out[port]);
            }
        }
        infer_shapes(source, values->pdata, values->len, inferred);
    }
    g_autoptr(ValueNames) names = value_names_new();
    value_names_reserve(names, source);
    return describe_graph(&(Describer){ names, inferred }, source);
}
