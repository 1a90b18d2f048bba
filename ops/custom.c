/* Chooses among a node's HostCPU, device and built-in kernels. */
#include "ops/custom.h"

#include "graph/air_names.h"
#include "graph/compute.h"
#include "graph/evaluate.h"
#include "ops/air/air.h"

enum {
    /* A node whose tensors all have at most this many elements is small. */
    MAX_HOST_ELEMENTS = 64,
    /* Larger results stay recipes, as other constants do, until the package is written. */
    MAX_FOLDED_ELEMENTS = 4096,
};

static bool has_open_shapes(const Graph *graph)
{
    bool is_open = false;
    for (guint i = 0; i < graph->inputs->len; i++)
        is_open |= !shape_is_static(&graph_input(graph, i)->shape);
    for (guint i = 0; i < graph->nodes->len && !is_open; i++) {
        const Node *node = graph_node(graph, i);
        for (int port = 0; port < node->output_count; port++)
            is_open |= !shape_is_static(&node->out[port]->shape);
        Graph *bodies[MAX_BODIES];
        for (int count = node_bodies(node, bodies); count-- > 0;)
            is_open |= has_open_shapes(bodies[count]);
    }
    return is_open;
}

bool graph_wants_host_scheduling(const Graph *graph)
{
    return graph->custom_ops && custom_ops_list(graph->custom_ops, OM2_OP_HOST)->len > 0 &&
           has_open_shapes(graph);
}

static bool is_small(const Shape *shape)
{
    return dim_range(shape_elements(shape)).high <= MAX_HOST_ELEMENTS;
}

static bool prefers_host(const Builder *b, const CustomCall *call, const NodeUsage *usage)
{
    bool small = b->graph->schedules_on_host, constant = custom_is_foldable(call);
    for (int i = 0; i < usage->input_count; i++) {
        small &= !usage->in[i] || is_small(&usage->in[i]->shape);
        constant &= !usage->in[i] || usage->in[i]->is_constant;
    }
    for (guint i = 0; i < call->results->len; i++)
        small &= is_small(&g_array_index(call->results, CustomResult, i).shape);
    return call->host && (small || constant);
}

static void fold_if_small(Builder *b, const Node *node, Value **out)
{
    for (int i = 0; i < node->output_count; i++) {
        if (!out[i]->is_constant || dim_value(shape_elements(&out[i]->shape)) > MAX_FOLDED_ELEMENTS)
            return;
    }
    g_autoptr(GPtrArray) in = tensors_new(), results = tensors_new();
    g_ptr_array_set_size(results, node->output_count);
    for (int i = 0; i < node->input_count && !b->error; i++)
        g_ptr_array_add(in, evaluate_constant(node->in[i], &b->error));
    if (b->error ||
        !compute_node(node, (const Tensor *const *)in->pdata, (Tensor **)results->pdata, &b->error))
        return;
    for (int i = 0; i < node->output_count; i++)
        out[i] = ir_constant(b, results->pdata[i]);
}

static void add_call(Builder *b, CustomCall *call, const NodeUsage *usage, Value **out)
{
    const Node *node = ir_custom(b, call, usage->in);
    if (!node)
        return;
    memcpy((void *)out, (void *)node->out, node->output_count * sizeof *out);
    fold_if_small(b, node, out);
}

/* NULL if neither can run. */
static CustomCall *first_choice(const Kernels *kernels, const NodeUsage *usage)
{
    for (int backend = OM2_OP_DEVICE; backend >= OM2_OP_HOST; backend--) {
        const CustomOp *op = kernels->of[backend];
        if (op && operator_can_run(op->def))
            return custom_call_new(kernels, op, usage);
    }
    return NULL;
}

/* `out` holds the built-in's results, which stay unless a plugin's kernel suits the node better. */
static void replace_built_in(Builder *b, CustomCall *call, const NodeUsage *usage, Value **out)
{
    bool is_constant = true;
    for (int i = 0; i < usage->output_count; i++) {
        /* Arithmetic on shapes has to stay in view of the compiler. */
        if (!out[i] || out[i]->kind != VALUE_TENSOR || out[i]->elements)
            return;
        is_constant &= out[i]->is_constant;
    }
    if (!adopt_results(b, call, usage, out))
        return;
    if (prefers_host(b, call, usage))
        call->op = call->host;
    else if (is_constant || !custom_is_on_device(call))
        return;
    add_call(b, call, usage, out);
}

/* AIR's notes are no part of a prototype, unless it names them. The list borrows its items. */
static GPtrArray *meant_attrs(const CustomOps *ops, const Node *node)
{
    GPtrArray *attrs = g_ptr_array_new();
    for (guint i = 0; i < node->attrs->len; i++) {
        Attr *attr = node->attrs->pdata[i];
        bool is_meant = !air_attr_is_inert(node, attr);
        for (int backend = OM2_OP_HOST; backend <= OM2_OP_DEVICE; backend++) {
            const CustomOp *op = custom_ops_find(ops, node->domain, node->origin.op_type, backend);
            is_meant |= op && declaration_named(op->prototype.attributes, attr->name);
        }
        if (is_meant)
            g_ptr_array_add(attrs, attr);
    }
    return attrs;
}

/* AIR may name a node's slots. Operators get them by position, so the two must agree. */
static bool check_slots(const Node *node, const char *note, const GArray *ports, GError **error)
{
    const Attr *names = node_is_air(node) ? attrs_find(node->attrs, note) : NULL;
    for (int i = 0; names && names->kind == ATTR_STRING && i < names->count; i++) {
        const Declaration *named = declaration_named(ports, names->strings[i]);
        if (named && named != declaration_at(ports, i))
            return compile_error(error, COMPILE_ERROR_INVALID,
                                 "its slot %d is \"%s\", which the prototype has elsewhere\n"
                                 "  hint: declare the ports in the model's order",
                                 i, escaped_name(named->name));
    }
    return true;
}

static void refuse_node(Builder *b, const GError *misfit)
{
    if (!misfit)
        ir_fail(b, COMPILE_ERROR_UNSUPPORTED,
                "its plugin only infers it\n  hint: give it execute, launch or annotate");
    else
        ir_fail(b, misfit->code, "%s%s", misfit->message,
                strstr(misfit->message, "hint: ")
                    ? ""
                    : "\n  hint: make the node and the plugin's prototype agree");
}

/* Attributes go into the generated C as text. */
static bool check_attr_sizes(Builder *b, const GPtrArray *attrs)
{
    enum { MAX_ATTRIBUTE_MIB = 16 };
    for (guint i = 0; i < attrs->len; i++) {
        const Attr *attr = attrs->pdata[i];
        if (attr->kind != ATTR_TENSOR ||
            tensor_elements(attr->tensor) * om2_type_size(attr->tensor->type) <= MAX_ATTRIBUTE_MIB
                                                                                     << 20)
            continue;
        ir_fail(
            b, COMPILE_ERROR_UNSUPPORTED,
            "attribute %s is larger than %d MiB\n  hint: give the operator that tensor as an input",
            escaped_name(attr->name), MAX_ATTRIBUTE_MIB);
        return false;
    }
    return true;
}

void custom_lower(Builder *b, const Node *node, Value *const *in, Value **out, Inliner *inliner)
{
    const CustomOps *ops = b->graph->custom_ops;
    g_autoptr(GPtrArray) attrs = meant_attrs(ops, node);
    NodeUsage usage = { node->input_count, node->output_count, in, attrs };
    while (usage.output_count > 1 && !node->out[usage.output_count - 1] &&
           operator_find(node->domain, node->origin.op_type))
        usage.output_count--;
    g_autoptr(GError) misfit = NULL;
    Kernels kernels = custom_kernels(ops, node->domain, node->origin.op_type, &usage, &misfit);
    g_autoptr(CustomCall) call = first_choice(&kernels, &usage);
    if (call) {
        g_clear_error(&misfit);
        if (!check_slots(node, AIR_INPUT_NAMES, call->op->prototype.inputs, &misfit) ||
            !check_slots(node, AIR_OUTPUT_NAMES, call->op->prototype.outputs, &misfit))
            g_clear_pointer(&call, custom_call_unref);
    }

    if (operator_find(node->domain, node->origin.op_type)) {
        operator_lower(b, node, in, out, inliner);
        b->origin = node->origin;
        if (call && !b->error)
            replace_built_in(b, call, &usage, out);
        /* A plugin may fill a gap in the built-in, such as a type that it lacks. */
        if (!call || !g_error_matches(b->error, COMPILE_ERROR, COMPILE_ERROR_UNSUPPORTED))
            return;
        g_clear_error(&b->error);
        g_array_set_size(call->results, 0);
    }
    if (!call) {
        refuse_node(b, misfit);
        return;
    }
    if (!check_attr_sizes(b, attrs))
        return;
    infer_results(b, call, &usage);
    if (prefers_host(b, call, &usage))
        call->op = call->host;
    add_call(b, call, &usage, out);
}
