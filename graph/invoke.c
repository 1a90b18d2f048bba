#include "graph/invoke.h"

#include "graph/compute.h"
#include "graph/evaluate.h"
#include "package/target.h"

enum { KERNEL_ALIGNMENT = 64 };

/* One callback, with all that it is shown. */
typedef struct Invocation {
    OpCall call; /* first, so that it converts back */
    Failure failure;
    Workspaces workspaces;
    GPtrArray *memory, *tensors;
    GString *written;
    GHashTable *keys;
} Invocation;

static bool serve_write(OpCall *call, const void *bytes, uint64_t size)
{
    if (size > G_MAXSSIZE)
        return op_misuse(call, "om2_op_write() was given an impossible size");
    g_string_append_len(((Invocation *)call)->written, bytes, (gssize)size);
    return true;
}

static bool serve_declare_stream(OpCall *call, const char *key)
{
    g_hash_table_add(((Invocation *)call)->keys, g_strdup(key));
    return true;
}

static Invocation *invocation_new(const CustomOp *op)
{
    static const OpServices services = { serve_write, serve_declare_stream, .new_block = NULL };
    Invocation *it = g_new0(Invocation, 1);
    it->call = (OpCall){
        .op = op->def, .workspaces = &it->workspaces, .failure = &it->failure, .services = &services
    };
    it->memory = g_ptr_array_new_with_free_func(g_free);
    it->tensors = tensors_new();
    it->written = g_string_new(NULL);
    return it;
}

static void invocation_free(Invocation *it)
{
    workspaces_clear(&it->workspaces);
    g_ptr_array_unref(it->memory);
    g_ptr_array_unref(it->tensors);
    g_string_free(it->written, TRUE);
    g_free(it);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Invocation, invocation_free)

static void *keep(Invocation *it, void *memory)
{
    g_ptr_array_add(it->memory, memory);
    return memory;
}

static bool check(const Invocation *it, bool succeeded, GError **error)
{
    return succeeded || compile_error(error, COMPILE_ERROR_TOOL, "%s", it->failure.message);
}

static bool show_tensor(Invocation *it, const Tensor *tensor, Om2OpTensor *shown, GError **error)
{
    Tensor *dense = tensor_dense(tensor, error);
    if (!dense)
        return false;
    g_ptr_array_add(it->tensors, dense);
    *shown = (Om2OpTensor){ dense->type, dense->rank, dense->sizes, tensor_elements(dense),
                            dense->data };
    return true;
}

static int64_t plainly_open(Dim size, void *context)
{
    (void)size, (void)context;
    return OM2_OP_OPEN;
}

static void show_shape(Invocation *it, const Value *value, OpenSize *open_size, void *context,
                       Om2OpTensor *shown)
{
    int64_t *sizes = keep(it, g_new(int64_t, MAX_RANK));
    for (int axis = 0; axis < value->shape.rank; axis++) {
        Dim size = value->shape.dims[axis];
        sizes[axis] = dim_is_static(size) ? dim_value(size) : open_size(size, context);
    }
    int64_t count =
        shape_is_static(&value->shape) ? dim_value(shape_elements(&value->shape)) : OM2_OP_OPEN;
    *shown = (Om2OpTensor){ value->type, value->shape.rank, sizes, count, NULL };
}

static bool show_inputs(Invocation *it, Value *const *in, OpenSize *open_size, void *context,
                        GError **error)
{
    for (int i = 0; i < it->call.input_count; i++) {
        if (in[i] && in[i]->is_constant) {
            g_autoptr(Tensor) contents = evaluate_constant(in[i], error);
            if (!contents || !show_tensor(it, contents, &it->call.tensors[i], error))
                return false;
        } else if (in[i]) {
            show_shape(it, in[i], open_size, context, &it->call.tensors[i]);
        }
    }
    return true;
}

Om2OpAttributeKind attribute_kind(const Attr *attr)
{
    return attr->kind == ATTR_INT      ? OM2_OP_INTS
           : attr->kind == ATTR_FLOAT  ? OM2_OP_FLOATS
           : attr->kind == ATTR_STRING ? OM2_OP_STRINGS
                                       : OM2_OP_TENSORS;
}

/* Leaves the tensors to be filled in. */
static bool show_node(Invocation *it, const CustomCall *call, const char *name, int output_count,
                      GError **error)
{
    Om2OpAttribute *attributes = keep(it, g_new(Om2OpAttribute, call->attrs->len));
    it->call.node_name = name;
    it->call.input_count = (int32_t)call->is_given->len;
    it->call.output_count = output_count;
    it->call.tensors = keep(it, g_new0(Om2OpTensor, call->is_given->len + output_count));
    it->call.attribute_count = (int32_t)call->attrs->len;
    it->call.attributes = attributes;
    for (guint i = 0; i < call->attrs->len; i++) {
        const Attr *attr = call->attrs->pdata[i];
        Om2OpTensor *tensor = attr->kind == ATTR_TENSOR ? keep(it, g_new(Om2OpTensor, 1)) : NULL;
        if (tensor && !show_tensor(it, attr->tensor, tensor, error))
            return false;
        attributes[i] = (Om2OpAttribute){ attr->name, attribute_kind(attr), attr->count,
                                          tensor ? (void *)tensor : attr->ints };
    }
    return true;
}

bool invoke_infer(const CustomCall *call, const char *node_name, Value *const *in,
                  OpenSize *open_size, void *context, int output_count, Inferred *inferred,
                  GError **error)
{
    g_autoptr(Invocation) it = invocation_new(call->inferrer);
    it->call.inferred = inferred;
    return show_node(it, call, node_name, output_count, error) &&
           show_inputs(it, in, open_size, context, error) &&
           check(it, op_call(&it->call, PHASE_INFER), error);
}

bool invoke_report(const Node *node, GHashTable *keys, GError **error)
{
    const CustomCall *call = node->params.custom;
    g_autoptr(Invocation) it = invocation_new(call->op);
    it->keys = keys;
    Value **in = keep(it, g_new(Value *, call->is_given->len));
    for (guint i = 0; i < call->is_given->len; i++)
        in[i] = custom_input(node, (int)i);
    if (!show_node(it, call, node->origin.name, node->output_count, error) ||
        !show_inputs(it, in, plainly_open, NULL, error))
        return false;
    for (int i = 0; i < node->output_count; i++)
        show_shape(it, node->out[i], plainly_open, NULL,
                   &it->call.tensors[it->call.input_count + i]);
    return check(it, op_call(&it->call, PHASE_REPORT), error);
}

GBytes *invoke_serialize(const CustomOp *op, const char *target, GError **error)
{
    g_autoptr(Invocation) it = invocation_new(op);
    it->call.target = target;
    if (!check(it, op_call(&it->call, PHASE_SERIALIZE), error))
        return NULL;
    return g_bytes_new(it->written->str, it->written->len);
}

/* A portable operator gets its state here as it would from a package for this machine. */
static bool execute_with_state(Invocation *it, const CustomOp *op, GError **error)
{
    g_autoptr(GBytes) kernel = op->def->serialize
                                   ? invoke_serialize(op, target_name(target_native()), error)
                                   : g_bytes_new(NULL, 0);
    if (!kernel)
        return false;
    gsize size = 0;
    const void *bytes = g_bytes_get_data(kernel, &size);
    if (size == 0)
        return check(it, op_call(&it->call, PHASE_EXECUTE), error);

    void *copy = memcpy(g_aligned_alloc(1, size, KERNEL_ALIGNMENT), bytes, size);
    bool has_state = op_deserialize(&it->call, copy, size);
    bool done = has_state && op_call(&it->call, PHASE_EXECUTE);
    if (has_state && op->def->release)
        op->def->release(it->call.state);
    g_aligned_free(copy);
    return check(it, done, error);
}

bool invoke_execute(const Node *node, const Tensor *const *in, Tensor *const *out, GError **error)
{
    const CustomCall *call = node->params.custom;
    if (!call->host || call->queried_outputs)
        return compile_error(error, COMPILE_ERROR_UNSUPPORTED,
                             "it has no HostCPU kernel, so only a package can run it");
    g_autoptr(Invocation) it = invocation_new(call->host);
    if (!show_node(it, call, node->origin.name, node->output_count, error))
        return false;
    Om2OpTensor *shown = it->call.tensors;
    for (guint i = 0; i < call->is_given->len; i++, shown++) {
        if (g_array_index(call->is_given, bool, i) && !show_tensor(it, *in++, shown, error))
            return false;
    }
    for (int i = 0; i < node->output_count; i++, shown++)
        *shown = (Om2OpTensor){ out[i]->type, out[i]->rank, out[i]->sizes, tensor_elements(out[i]),
                                out[i]->data };
    return execute_with_state(it, call->host, error);
}
