#include "graph/builder.h"

#include "graph/broadcasting.h"
#include "graph/custom.h"
#include "graph/evaluate.h"
#include "graph/shape_rules.h"
#include "graph/symbols.h"

static Value *placeholder(Builder *b)
{
    Value *value = graph_add_value(b->graph, NULL);
    value->type = OM2_F32;
    value->shape.rank = 0;
    return value;
}

Value *ir_fail(Builder *b, CompileError code, const char *format, ...)
{
    if (!b->error) {
        va_list arguments;
        va_start(arguments, format);
        g_autofree char *message = g_strdup_vprintf(format, arguments);
        va_end(arguments);
        origin_error(&b->error, &b->origin, code, "%s", message);
    }
    return placeholder(b);
}

bool builder_finish(Builder *b, GError **error)
{
    if (!b->error)
        return true;
    g_propagate_error(error, g_steal_pointer(&b->error));
    return false;
}

Node *ir_node(Builder *b, Op op, const Params *params, int input_count, Value *const *in)
{
    static const Params no_params;
    params = params ? params : &no_params;
    Inference it = { .b = b, .params = params, .input_count = input_count, .in = in };
    if (b->error || !primitive_infer(op, &it))
        return NULL;

    Node *node =
        graph_add_node(b->graph, op, b->origin, input_count, primitive_output_count(op, params));
    node->params = *params;
    if (op == IR_CONSTANT)
        tensor_ref(params->tensor);
    if (op == IR_CUSTOM)
        custom_call_ref(params->custom);
    Graph *bodies[MAX_BODIES];
    for (int i = node_bodies(node, bodies); i-- > 0;)
        graph_ref(bodies[i])->is_body = true;
    for (int i = 0; i < input_count; i++)
        node->in[i] = in[i];
    for (; it.port < node->output_count; it.port++) {
        if (it.port > 0 && !primitive_infer(op, &it)) {
            g_ptr_array_remove(b->graph->nodes, node);
            return NULL;
        }
        Value *result = graph_add_result(b->graph, node, it.port, NULL);
        result->type = it.type;
        result->shape = it.shape;
    }
    node_update_facts(b->graph, node);
    if (op_defines_symbols(op)) {
        g_autoptr(GArray) defined = dim_list_new();
        node_defined_symbols(node, defined);
        dim_set_add_all(b->graph->late_symbols, defined);
    }
    return node;
}

/* A fixed size that is picked out of a symbolic shape is a constant, and so is all that follows. */
static Value *as_constant_if_known(Builder *b, Value *value)
{
    if (!value->elements || !shape_is_static(value->elements))
        return value;
    int64_t sizes[MAX_RANK];
    shape_sizes(&value->shape, sizes);
    g_autoptr(Tensor) tensor = tensor_new(value->type, value->shape.rank, sizes, &b->error);
    for (int i = 0; tensor && i < value->elements->rank; i++)
        tensor_set_int(tensor, i, dim_value(value->elements->dims[i]));
    return ir_constant(b, tensor);
}

static Value *make(Builder *b, Op op, const Params *params, int input_count, Value *const *in)
{
    Node *node = ir_node(b, op, params, input_count, in);
    return node ? as_constant_if_known(b, node->out[0]) : placeholder(b);
}

static Value *unchanged(Builder *b, Value *x)
{
    return b->error ? placeholder(b) : x;
}

static bool has_axis(const Value *x, int axis)
{
    return axis >= 0 && axis < x->shape.rank;
}

Value *ir_constant(Builder *b, const Tensor *tensor)
{
    return make(b, IR_CONSTANT, &(Params){ .tensor = (Tensor *)tensor }, 0, NULL);
}

/* NULL on failure. */
static Tensor *new_tensor(Builder *b, Om2Type type, int rank, const int64_t *sizes)
{
    if (!type_in(type, ALL_TYPES))
        ir_fail(b, COMPILE_ERROR_UNSUPPORTED,
                "type %s is not implemented\n  hint: use another type, such as f32",
                om2_type_name(type));
    g_autoptr(GError) error = NULL;
    Tensor *tensor = b->error ? NULL : tensor_new(type, rank, sizes, &error);
    if (error)
        ir_fail(b, error->code, "%s", error->message);
    return tensor;
}

Value *ir_scalar(Builder *b, Om2Type type, double value)
{
    g_autoptr(Tensor) tensor = new_tensor(b, type, 0, NULL);
    if (tensor)
        tensor_set_float(tensor, 0, value);
    return ir_constant(b, tensor);
}

Value *ir_int_scalar(Builder *b, Om2Type type, int64_t value)
{
    g_autoptr(Tensor) tensor = new_tensor(b, type, 0, NULL);
    if (tensor)
        tensor_set_int(tensor, 0, value);
    return ir_constant(b, tensor);
}

Value *ir_ints(Builder *b, int64_t count, const int64_t *values)
{
    g_autoptr(Tensor) tensor = new_tensor(b, OM2_I64, 1, &count);
    if (tensor && count > 0)
        memcpy(tensor->data, values, count * sizeof *values);
    return ir_constant(b, tensor);
}

Value *ir_dims(Builder *b, const Shape *shape)
{
    if (!shape_is_static(shape))
        return make(b, IR_DIMS, &(Params){ .shape = *shape }, 0, NULL);
    int64_t sizes[MAX_RANK];
    shape_sizes(shape, sizes);
    return ir_ints(b, shape->rank, sizes);
}

Value *ir_dim(Builder *b, Dim dim)
{
    if (dim_is_static(dim))
        return ir_int_scalar(b, OM2_I64, dim_value(dim));
    return ir_reshape(b, ir_dims(b, &(Shape){ 1, { dim } }), &(Shape){ 0 });
}

Value *ir_iota(Builder *b, Dim count)
{
    return make(b, IR_IOTA, &(Params){ .shape = { 1, { count } } }, 0, NULL);
}

Value *ir_identity_of(Builder *b, Function function, Om2Type type)
{
    return ir_scalar(b, type, function_identity(function, type));
}

Shape ir_broadcast_shapes(Builder *b, const Shape *x, const Shape *y)
{
    Shape both;
    if (!broadcast_shapes(b, x, y, &both))
        ir_fail(b, COMPILE_ERROR_SHAPE,
                "shapes %s and %s do not broadcast\n"
                "  hint: counted from the last, their dimensions must be equal or 1",
                shown_shape(x), shown_shape(y));
    return b->error ? (Shape){ 0 } : both;
}

/* What does not fit is left for the shape rule to report. */
static Value *align(Builder *b, Value *x, const Shape *shape)
{
    Value *aligned = align_to(b, x, shape);
    return aligned ? aligned : x;
}

static Value *elementwise(Builder *b, Function function, int count, Value **in)
{
    Shape shape = { 0 };
    for (int i = 0; i < count; i++)
        shape = ir_broadcast_shapes(b, &shape, &in[i]->shape);
    for (int i = 0; i < count; i++)
        in[i] = in[i]->shape.rank == 0 ? in[i] : align(b, in[i], &shape);
    return make(b, IR_ELEMENTWISE, &(Params){ .function = function }, count, in);
}

Value *ir_unary(Builder *b, Function function, Value *x)
{
    return make(b, IR_ELEMENTWISE, &(Params){ .function = function }, 1, &x);
}

Value *ir_binary(Builder *b, Function function, Value *x, Value *y)
{
    return elementwise(b, function, 2, (Value *[]){ x, y });
}

Value *ir_where(Builder *b, Value *condition, Value *if_true, Value *if_false)
{
    return elementwise(b, FN_WHERE, 3, (Value *[]){ condition, if_true, if_false });
}

Value *ir_cast(Builder *b, Value *x, Om2Type type)
{
    if (x->type == type)
        return unchanged(b, x);
    Om2Type step = cast_step(x->type, type);
    x = make(b, IR_ELEMENTWISE, &(Params){ .function = FN_CAST, .type = step }, 1, &x);
    return step == type || b->error ? x : ir_cast(b, x, type);
}

Value *ir_reshape(Builder *b, Value *x, const Shape *shape)
{
    if (shape_equal(&x->shape, shape))
        return unchanged(b, x);
    return make(b, IR_RESHAPE, &(Params){ .shape = *shape }, 1, &x);
}

Value *ir_transpose(Builder *b, Value *x, const Perm *perm)
{
    if (perm->rank == x->shape.rank && perm_is_identity(perm))
        return unchanged(b, x);
    return make(b, IR_TRANSPOSE, &(Params){ .perm = *perm }, 1, &x);
}

Value *ir_slice(Builder *b, Value *x, int axis, Dim start, Dim size, int64_t step)
{
    if (step != 0 && (dim_is(size, 0) || dim_is(size, 1)))
        step = 1;
    if (has_axis(x, axis) && dim_is(start, 0) && step == 1 && dim_equal(size, x->shape.dims[axis]))
        return unchanged(b, x);
    return make(b, IR_SLICE, &(Params){ .axis = axis, .slice = { start, size, step } }, 1, &x);
}

Value *ir_broadcast(Builder *b, Value *x, const Shape *shape)
{
    x = align(b, x, shape);
    if (shape_equal(&x->shape, shape))
        return unchanged(b, x);
    return make(b, IR_BROADCAST, &(Params){ .shape = *shape }, 1, &x);
}

Value *ir_pad(Builder *b, Value *x, Value *fill, int axis, Dim before, Dim after)
{
    if (has_axis(x, axis) && dim_is(before, 0) && dim_is(after, 0))
        return unchanged(b, x);
    return make(b, IR_PAD, &(Params){ .axis = axis, .pad = { before, after } }, 2,
                (Value *[]){ x, fill });
}

static Value *concat_whole(Builder *b, int count, Value *const *parts, int axis)
{
    if (count == 1 && has_axis(parts[0], axis))
        return unchanged(b, parts[0]);
    return make(b, IR_CONCAT, &(Params){ .axis = axis }, count, parts);
}

/* Joins each run of parts whose lengths have too many symbols between them, and names its length.
 * No part's offset is then a long sum, of which there would be one for each. */
static void join_long_runs(Builder *b, GPtrArray *parts, int axis)
{
    g_autoptr(GArray) symbols = dim_list_new();
    g_autoptr(GPtrArray) all = g_ptr_array_copy(parts, NULL, NULL);
    g_ptr_array_set_size(parts, 0);
    for (guint i = 0, first = 0; i < all->len; i++) {
        Value *part = all->pdata[i];
        g_ptr_array_add(parts, part);
        if (has_axis(part, axis))
            dim_collect_symbols(part->shape.dims[axis], symbols);
        if (symbols->len <= MAX_SYMBOLS_IN_SIZE || b->error)
            continue;
        Value *run =
            concat_whole(b, (int)(parts->len - first), (Value **)parts->pdata + first, axis);
        Shape named = run->shape;
        named.dims[axis] = ir_name_size(b, named.dims[axis]);
        parts->pdata[first++] = ir_reshape(b, run, &named);
        g_ptr_array_set_size(parts, (int)first);
        g_array_set_size(symbols, 0);
    }
}

Value *ir_concat(Builder *b, int count, Value *const *parts, int axis)
{
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    for (int i = 0; i < count; i++)
        g_ptr_array_add(runs, parts[i]);
    for (guint before = 0; b->graph->may_name_sizes && runs->len != before;) {
        before = runs->len;
        join_long_runs(b, runs, axis);
    }
    return concat_whole(b, (int)runs->len, (Value **)runs->pdata, axis);
}

Value *ir_gather(Builder *b, Value *x, Value *indices, int axis)
{
    return make(b, IR_GATHER, &(Params){ .axis = axis }, 2, (Value *[]){ x, indices });
}

Value *ir_scatter(Builder *b, Function function, Value *x, Value *indices, Value *updates)
{
    return make(b, IR_SCATTER, &(Params){ .function = function }, 3,
                (Value *[]){ x, indices, updates });
}

Value *ir_reduce(Builder *b, Function function, Value *x, AxisSet axes)
{
    if (axes == 0)
        return unchanged(b, x);
    return make(b, IR_REDUCE, &(Params){ .function = function, .axes = axes }, 1, &x);
}

Value *ir_scan(Builder *b, Function function, Value *x, int axis)
{
    return make(b, IR_SCAN, &(Params){ .function = function, .axis = axis }, 1, &x);
}

Value *ir_sort(Builder *b, Value *x, int axis, bool descending)
{
    return make(b, IR_SORT, &(Params){ .axis = axis, .descending = descending }, 1, &x);
}

Value *ir_pool(Builder *b, Function function, Value *x, const Window *window)
{
    return make(b, IR_POOL, &(Params){ .function = function, .window = *window }, 1, &x);
}

static Value *align_matrices(Builder *b, Value *x, const Shape *batch)
{
    Shape shape = *batch;
    shape.dims[shape.rank++] = x->shape.dims[x->shape.rank - 2];
    shape.dims[shape.rank++] = x->shape.dims[x->shape.rank - 1];
    return align(b, x, &shape);
}

Value *ir_matmul(Builder *b, Value *x, Value *y)
{
    Shape x_batch = x->shape, y_batch = y->shape, batch;
    x_batch.rank -= 2;
    y_batch.rank -= 2;
    if (x_batch.rank >= 0 && y_batch.rank >= 0 && broadcast_shapes(b, &x_batch, &y_batch, &batch)) {
        x = align_matrices(b, x, &batch);
        y = align_matrices(b, y, &batch);
    }
    return make(b, IR_MATMUL, NULL, 2, (Value *[]){ x, y });
}

Value *ir_conv(Builder *b, Value *x, Value *weights, const Window *window, int64_t groups)
{
    return make(b, IR_CONV, &(Params){ .groups = groups, .window = *window }, 2,
                (Value *[]){ x, weights });
}

Value *ir_suppress(Builder *b, Value *boxes, Value *scores, Value *eligible, Value *limit,
                   Value *overlap, bool centred)
{
    return make(b, IR_SUPPRESS, &(Params){ .centred = centred }, 5,
                (Value *[]){ boxes, scores, eligible, limit, overlap });
}

Value *ir_find(Builder *b, Value *mask, Dim count)
{
    return make(b, IR_FIND, &(Params){ .shape = { 1, { count } } }, 1, &mask);
}

Value *ir_eliminate(Builder *b, Value *x)
{
    return make(b, IR_ELIMINATE, NULL, 1, &x);
}

Value *ir_fourier(Builder *b, Value *x, Value *roots)
{
    return make(b, IR_FOURIER, NULL, 2, (Value *[]){ x, roots });
}

Value *ir_bitcast(Builder *b, Value *x, Om2Type type)
{
    return make(b, IR_BITCAST, &(Params){ .type = type }, 1, &x);
}

Value *ir_text(Builder *b, TextRoutine routine, Value *const *in)
{
    return ir_text_rows(b, routine, dim_of(text_routine_info(routine)->width), in);
}

Value *ir_text_rows(Builder *b, TextRoutine routine, Dim width, Value *const *in)
{
    return make(b, IR_TEXT, &(Params){ .text = { routine, width } }, text_routine_arity(routine),
                in);
}

Value *ir_forest(Builder *b, Function function, Value *x, Value *nodes, Value *roots, Value *scores,
                 Value *start)
{
    return make(b, IR_FOREST, &(Params){ .function = function }, 5,
                (Value *[]){ x, nodes, roots, scores, start });
}
