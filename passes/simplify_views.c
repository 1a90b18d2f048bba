/* Shortens chains of views, and turns concats and gathers that only pick out a range into views. */
#include "graph/dim_prove.h"
#include "passes/passes.h"

#include <inttypes.h>

/* The producer of the node's first operand, if it is an `op`. */
static const Node *source_if(const Node *node, Op op)
{
    return value_is(node->in[0], op) ? node->in[0]->node : NULL;
}

static Value *drop_idle_view(Builder *b G_GNUC_UNUSED, const Node *node)
{
    const Params *params = &node->params;
    if (!op_is_view(node->op) || (node->op == IR_TRANSPOSE && !perm_is_identity(&params->perm)) ||
        (node->op == IR_SLICE && (params->slice.step != 1 || !dim_is(params->slice.start, 0))))
        return NULL;
    return shape_equal(&node->in[0]->shape, &node->out[0]->shape) ? node->in[0] : NULL;
}

static Value *merge_reshapes(Builder *b, const Node *node)
{
    const Node *inner = source_if(node, IR_RESHAPE);
    return inner ? ir_reshape(b, inner->in[0], &node->params.shape) : NULL;
}

static Value *merge_broadcasts(Builder *b, const Node *node)
{
    const Node *inner = source_if(node, IR_BROADCAST);
    return inner ? rebuild(b, node, &node->params, inner->in) : NULL;
}

static Value *merge_transposes(Builder *b, const Node *node)
{
    const Node *inner = source_if(node, IR_TRANSPOSE);
    if (!inner)
        return NULL;
    Perm both = perm_compose(&inner->params.perm, &node->params.perm);
    return ir_transpose(b, inner->in[0], &both);
}

static Value *merge_slices(Builder *b, const Node *node)
{
    const Node *inner = source_if(node, IR_SLICE);
    int64_t step = 0;
    if (!inner || inner->params.axis != node->params.axis ||
        __builtin_mul_overflow(inner->params.slice.step, node->params.slice.step, &step))
        return NULL;
    Dim skipped = dim_mul(node->params.slice.start, dim_of(inner->params.slice.step));
    return ir_slice(b, inner->in[0], node->params.axis, dim_add(inner->params.slice.start, skipped),
                    node->params.slice.size, step);
}

/* A reshape that only adds or drops axes of size 1 goes first, so that an elementwise consumer
 * sees the broadcast. */
static Value *reshape_before_broadcast(Builder *b, const Node *node)
{
    const Node *inner = source_if(node, IR_BROADCAST);
    if (!inner || repeats_either_way(inner))
        return NULL;
    const Shape *small = &inner->in[0]->shape, *large = &node->in[0]->shape;
    Shape shape = node->params.shape;
    bool is_scalar = dim_is(shape_elements(small), 1);
    for (int axis = 0, old = 0; axis < shape.rank; axis++) {
        if (is_scalar || dim_is(shape.dims[axis], 1)) {
            shape.dims[axis] = dim_of(1);
            continue;
        }
        while (old < large->rank && dim_is(large->dims[old], 1))
            old++;
        if (old == large->rank || !dim_equal(large->dims[old], shape.dims[axis]))
            return NULL;
        shape.dims[axis] = small->dims[old++];
    }
    if (!dim_equal(shape_elements(&shape), shape_elements(small)))
        return NULL;
    return ir_broadcast(b, ir_reshape(b, inner->in[0], &shape), &node->params.shape);
}

static Value *slice_before_broadcast(Builder *b, const Node *node)
{
    const Node *inner = source_if(node, IR_BROADCAST);
    if (!inner || repeats_either_way(inner))
        return NULL;
    Value *x = inner->in[0];
    if (!dim_is(x->shape.dims[node->params.axis], 1))
        x = rebuild(b, node, &node->params, &x);
    return ir_broadcast(b, x, &node->out[0]->shape);
}

/* A slice that falls in one part of a concat is a slice of that part. */
static Value *slice_one_part(Builder *b, const Node *node)
{
    const Node *concat = source_if(node, IR_CONCAT);
    int axis = node->params.axis;
    if (!concat || concat->params.axis != axis)
        return NULL;
    Dim start = node->params.slice.start, size = node->params.slice.size;
    int64_t step = node->params.slice.step;
    Dim reach = dim_mul(dim_sub(size, dim_of(1)), dim_of(step));
    Dim low = dim_add(start, step < 0 ? reach : dim_of(0));
    Dim end = dim_add(start, dim_add(step < 0 ? dim_of(0) : reach, dim_of(1)));

    Dim offset = dim_of(0);
    for (int i = 0; i < concat->input_count && dim_surely_at_least(low, offset); i++) {
        Dim next = dim_add(offset, concat->in[i]->shape.dims[axis]);
        if (dim_surely_at_least(next, end))
            return ir_slice(b, concat->in[i], axis, dim_sub(start, offset), size, step);
        offset = next;
    }
    return NULL;
}

static bool is_run_along(const Value *part, int axis)
{
    return value_is(part, IR_SLICE) && part->node->params.axis == axis &&
           part->node->params.slice.step == 1;
}

/* Appends a part of a concat, or extends the last one if this is the slice that follows it. */
static void append_part(Builder *b, GPtrArray *parts, Value *part, int axis)
{
    if (dim_is(part->shape.dims[axis], 0))
        return;
    const Value *last = parts->len ? parts->pdata[parts->len - 1] : NULL;
    if (last && is_run_along(last, axis) && is_run_along(part, axis) &&
        last->node->in[0] == part->node->in[0]) {
        const Params *first = &last->node->params, *second = &part->node->params;
        if (dim_equal(dim_add(first->slice.start, first->slice.size), second->slice.start)) {
            parts->pdata[parts->len - 1] =
                ir_slice(b, part->node->in[0], axis, first->slice.start,
                         dim_add(first->slice.size, second->slice.size), 1);
            return;
        }
    }
    g_ptr_array_add(parts, part);
}

static Value *simplify_concat(Builder *b, const Node *node)
{
    /* Flattening a chain of any length, one link at a time, would take quadratic time. */
    enum { MAX_FLATTENED_PARTS = 256 };
    int axis = node->params.axis;
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    bool flattened = false;
    for (int i = 0; i < node->input_count; i++) {
        const Node *inner = node->in[i]->node;
        if (value_is(node->in[i], IR_CONCAT) && inner->params.axis == axis &&
            node->in[i]->uses == 1 && inner->input_count <= MAX_FLATTENED_PARTS) {
            for (int j = 0; j < inner->input_count; j++)
                append_part(b, parts, inner->in[j], axis);
            flattened = true;
        } else {
            append_part(b, parts, node->in[i], axis);
        }
    }
    if (parts->len == 0 || (!flattened && parts->len > 1 && parts->len == (guint)node->input_count))
        return NULL;
    return ir_concat(b, (int)parts->len, (Value *const *)parts->pdata, axis);
}

/* Fails on an index that is out of range, since every run would. */
static bool are_in_range(Builder *b, const Tensor *indices, int axis, Dim size)
{
    Interval sizes = dim_range(size);
    for (int64_t i = 0; i < tensor_elements(indices); i++) {
        int64_t index = ((const int64_t *)indices->data)[i];
        int64_t distance = index < 0 ? -(index + 1) : index;
        if (dim_is_static(size) && distance >= size.constant)
            ir_fail(b, COMPILE_ERROR_INVALID,
                    "index %" PRId64 " is out of range for axis %d, of size %" PRId64 "\n"
                    "  hint: check the shapes of the model's inputs, and --input_shape if given",
                    index, axis, size.constant);
        if (distance >= sizes.low)
            return false;
    }
    return true;
}

static Dim position(const Tensor *indices, int64_t i, Dim size)
{
    int64_t index = ((const int64_t *)indices->data)[i];
    return index < 0 ? dim_add(size, dim_of(index)) : dim_of(index);
}

/* Evenly spaced constant indices are a slice, or a broadcast if they are all the same. */
static Value *gather_as_slice(Builder *b, const Node *node)
{
    int axis = node->params.axis;
    Value *x = node->in[0];
    Dim size = x->shape.dims[axis];
    g_autoptr(Tensor) indices = peek_constant(node->in[1]);
    int64_t count = indices ? tensor_elements(indices) : 0;
    if (count == 0 || !are_in_range(b, indices, axis, size))
        return NULL;
    Dim start = position(indices, 0, size);
    Dim step = count > 1 ? dim_sub(position(indices, 1, size), start) : dim_of(0);
    bool is_even = dim_is_static(step);
    for (int64_t i = 2; is_even && i < count; i++)
        is_even =
            dim_equal(step, dim_sub(position(indices, i, size), position(indices, i - 1, size)));
    if (!is_even)
        return NULL;

    Shape flat = x->shape;
    flat.dims[axis] = dim_of(count);
    x = dim_is(step, 0) ? ir_slice(b, x, axis, start, dim_of(1), 1)
                        : ir_slice(b, x, axis, start, dim_of(count), step.constant);
    return ir_reshape(b, ir_broadcast(b, x, &flat), &node->out[0]->shape);
}

const Rule view_rules[] = {
    { ANY_OP, drop_idle_view },
    { IR_RESHAPE, merge_reshapes },
    { IR_RESHAPE, reshape_before_broadcast },
    { IR_TRANSPOSE, merge_transposes },
    { IR_BROADCAST, merge_broadcasts },
    { IR_SLICE, merge_slices },
    { IR_SLICE, slice_before_broadcast },
    { IR_SLICE, slice_one_part },
    { IR_CONCAT, simplify_concat },
    { IR_GATHER, gather_as_slice },
    { 0 },
};
