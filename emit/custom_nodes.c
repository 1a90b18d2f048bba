/* Prints the table of custom nodes that include/om2_abi_custom.h describes. */
#include "emit/custom.h"

#include "graph/invoke.h"

#include <inttypes.h>

/* C has no empty arrays. */
static const char *c_array(Text *text, const char *type, GString *items)
{
    const char *array = items->len ? piece(text, "(%s[]){ %s}", type, items->str) : "0";
    g_string_free(items, TRUE);
    return array;
}

static const char *c_number(Text *text, Om2Type type, const void *value)
{
    return c_literal(text, &(Tensor){ .type = type, .data = (void *)value });
}

static const char *c_tensor(Text *text, const Tensor *tensor, const char *name)
{
    g_autoptr(Tensor) dense = tensor_dense(tensor, NULL);
    g_assert(dense);
    int64_t count = tensor_elements(dense);
    text_line(text, "static const _Alignas(OM2_ALIGNMENT) char %s[] = %s;", name,
              c_bytes(text, dense->data, count * om2_type_size(dense->type)));
    GString *sizes = g_string_new(NULL);
    for (int axis = 0; axis < dense->rank; axis++)
        g_string_append_printf(sizes, "%" PRId64 ", ", dense->sizes[axis]);
    return piece(text, "{ %d, %d, %s, %" PRId64 ", (void *)%s }", dense->type, dense->rank,
                 c_array(text, "const int64_t", sizes), count, name);
}

/* `name` is for a tensor's elements, which are printed first. */
static const char *c_attribute(Text *text, const Attr *attr, const char *name)
{
    static const char *const types[] = { [OM2_OP_INTS] = "const int64_t",
                                         [OM2_OP_FLOATS] = "const double",
                                         [OM2_OP_STRINGS] = "const char *const",
                                         [OM2_OP_TENSORS] = "const Om2OpTensor" };
    GString *values = g_string_new(NULL);
    for (int i = 0; i < attr->count; i++) {
        g_string_append_printf(values, "%s, ",
                               attr->kind == ATTR_INT ? c_number(text, OM2_I64, &attr->ints[i])
                               : attr->kind == ATTR_FLOAT
                                   ? c_number(text, OM2_F64, &attr->floats[i])
                               : attr->kind == ATTR_STRING ? c_string(text, attr->strings[i])
                                                           : c_tensor(text, attr->tensor, name));
    }
    Om2OpAttributeKind kind = attribute_kind(attr);
    return piece(text, "{ %s, %d, %d, %s }", c_string(text, attr->name), kind, attr->count,
                 c_array(text, types[kind], values));
}

static const char *c_attributes(Text *text, const CustomTask *task)
{
    const GPtrArray *attrs = task->node->params.custom->attrs;
    GString *items = g_string_new(NULL);
    for (guint i = 0; i < attrs->len; i++)
        g_string_append_printf(
            items, "%s, ",
            c_attribute(text, attrs->pdata[i], piece(text, "attribute_%d_%u", task->number, i)));
    return c_array(text, "const Om2OpAttribute", items);
}

static const char *c_ports(Text *text, const CustomTask *task)
{
    GString *items = g_string_new(NULL);
    for (guint i = 0; i < task->ports->len; i++) {
        const Value *value = port_value(task, i);
        const Access *access = task->ports->pdata[i];
        if (value)
            g_string_append_printf(
                items, "{ %d, %d, %d, %d }, ", value->type, value->shape.rank, value->is_constant,
                access->buffer->space == SPACE_INPUT || access->buffer->space == SPACE_OUTPUT);
        else
            g_string_append(items, "{ 0 }, ");
    }
    return c_array(text, "const Om2CustomPort", items);
}

static int operator_index(GPtrArray *operators, const CustomOp *op)
{
    guint index = 0;
    return g_ptr_array_find(operators, op, &index) ? (int)index : -1;
}

static const char *c_node(Text *text, const CustomTask *task, GPtrArray *operators)
{
    const CustomCall *call = task->node->params.custom;
    GString *awaited = g_string_new(NULL);
    for (guint i = 0; i < task->awaited->len; i++)
        g_string_append_printf(awaited, "%d, ", ((CustomTask *)task->awaited->pdata[i])->number);
    return piece(text,
                 "{ .name = %s, .operator_index = %d, .sub_model = %d, .stream = %d,\n"
                 "      .input_count = %u, .output_count = %d, .ports = %s,\n"
                 "      .is_dynamic = %d, .inference_index = %d, .queried_outputs = %d,\n"
                 "      .attribute_count = %u, .attributes = %s,\n"
                 "      .awaited_count = %u, .awaited = %s }",
                 c_string(text, task->node->origin.name), operator_index(operators, call->op),
                 task->submodel, task->stream, call->is_given->len, task->node->output_count,
                 c_ports(text, task), has_open_ports(task),
                 operator_index(operators, runtime_inferrer(task)), call->queried_outputs,
                 call->attrs->len, c_attributes(text, task), task->awaited->len,
                 c_array(text, "const int32_t", awaited));
}

void print_custom_nodes(Text *text, const Program *program)
{
    g_autoptr(GPtrArray) operators = used_operators(program);
    g_autoptr(GString) nodes = g_string_new(NULL);
    text_line(text, "\n#include \"kernels/custom.h\"\n");
    for (guint i = 0; i < program->custom_tasks->len; i++)
        g_string_append_printf(nodes, "    %s,\n",
                               c_node(text, program->custom_tasks->pdata[i], operators));
    text_line(text, "__attribute__((visibility(\"default\")))");
    text_line(text, "const Om2CustomNode " OM2_CUSTOM_NODES_NAME "[] = {\n%s};", nodes->str);
}
