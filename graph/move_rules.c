/* The shape rules of the primitives that move elements. */
#include "graph/dim_prove.h"
#include "graph/guards.h"
#include "graph/shape_checks.h"

#include <inttypes.h>

bool infer_reshape(Inference *it)
{
    it->shape = it->params->shape;
    Dim have = shape_elements(&it->in[0]->shape), want = shape_elements(&it->shape);
    bool only_respells = !dim_equal(have, want) && it->shape.rank == it->in[0]->shape.rank;
    for (int axis = 0; only_respells && axis < it->shape.rank; axis++)
        only_respells =
            graph_knows_equal(it->b->graph, it->in[0]->shape.dims[axis], it->shape.dims[axis]);
    return only_respells ||
           ir_guard_equal(it->b, have, want, "a reshape must keep the number of elements") ||
           refuse(it, "cannot reshape %s (%s elements) to %s (%s elements)" CHECK_SHAPES,
                  shown(it->in[0]), shown_dim(have), shown_shape(&it->shape), shown_dim(want));
}

bool infer_transpose(Inference *it)
{
    const Perm *perm = &it->params->perm;
    AxisSet seen = 0;
    for (int i = 0; i < perm->rank; i++)
        seen |= perm->axes[i] >= 0 && perm->axes[i] < MAX_RANK ? AXIS_BIT(perm->axes[i]) : 0;
    if (perm->rank != it->shape.rank || seen != AXIS_BIT(perm->rank) - 1) {
        Shape axes = field_numbers(FIELD_PERM, it->params);
        return refuse(it,
                      "perm %s is no permutation of the axes of %s\n  hint: list each axis once",
                      shown_shape(&axes), shown(it->in[0]));
    }
    it->shape = shape_permute(&it->shape, perm);
    return true;
}

/* Requires `margin` to be at least 0, unless the slice is empty. */
static bool guard_slice(Inference *it, Dim margin)
{
    Dim size = it->params->slice.size, zero = dim_of(0);
    if (dim_surely_at_least(margin, zero))
        return true;
    if (dim_range(size).low <= 0)
        margin = dim_max(margin, dim_sub(zero, size));
    return ir_guard_at_least(it->b, margin, zero, "the slice must lie within its axis");
}

bool infer_slice(Inference *it)
{
    if (!check_axis(it))
        return false;
    Dim start = it->params->slice.start, size = it->params->slice.size;
    int64_t step = it->params->slice.step;
    Dim last = dim_add(start, dim_mul(dim_sub(size, dim_of(1)), dim_of(step)));
    Dim *dim = &it->shape.dims[it->params->axis];
    if (step == 0 || !guard_slice(it, step > 0 ? start : last) ||
        !guard_slice(it, dim_sub(dim_sub(*dim, dim_of(1)), step > 0 ? last : start)))
        return refuse(it,
                      "%s elements from %s in steps of %" PRId64
                      " are no slice of axis %d of %s" CHECK_ATTRIBUTES,
                      shown_dim(size), shown_dim(start), step, it->params->axis, shown(it->in[0]));
    *dim = size;
    return true;
}

bool infer_broadcast(Inference *it)
{
    const Shape *from = &it->in[0]->shape;
    it->shape = it->params->shape;
    bool fits = from->rank == it->shape.rank;
    for (int axis = 0; fits && axis < from->rank; axis++)
        fits = ir_guard_repeats(it->b, from->dims[axis], it->shape.dims[axis]);
    return fits || refuse(it, "cannot broadcast %s to %s" CHECK_SHAPES, shown_shape(from),
                          shown_shape(&it->shape));
}

bool infer_pad(Inference *it)
{
    Dim before = it->params->pad.before, after = it->params->pad.after;
    if (!check_axis(it) || !check_scalar(it, "the fill value", it->in[1], it->type) ||
        !check_padding(it, before, after))
        return false;
    Dim *dim = &it->shape.dims[it->params->axis];
    *dim = dim_add(*dim, dim_add(before, after));
    return true;
}

bool infer_concat(Inference *it)
{
    if (!check_axis(it) || !check_same_types(it, 0))
        return false;
    int joined = it->params->axis;
    for (int i = 1; i < it->input_count; i++) {
        const Shape *part = &it->in[i]->shape;
        bool fits = part->rank == it->shape.rank;
        for (int axis = 0; fits && axis < part->rank; axis++)
            fits = axis == joined ||
                   ir_guard_equal(it->b, it->shape.dims[axis], part->dims[axis],
                                  "parts that are joined must agree in their other dimensions");
        if (!fits)
            return refuse(
                it, "cannot join %s and %s along axis %d: the other dimensions differ" CHECK_SHAPES,
                shown(it->in[0]), shown_shape(part), joined);
        it->shape.dims[joined] = dim_add(it->shape.dims[joined], part->dims[joined]);
    }
    return true;
}

bool infer_gather(Inference *it)
{
    const Shape *x = &it->in[0]->shape, *indices = &it->in[1]->shape;
    if (!check_axis(it) || !check_type(it, "the index", it->in[1], OM2_I64) ||
        !check_rank(it, x->rank - 1 + indices->rank))
        return false;
    it->shape.rank = it->params->axis;
    for (int axis = 0; axis < indices->rank; axis++)
        it->shape.dims[it->shape.rank++] = indices->dims[axis];
    for (int axis = it->params->axis + 1; axis < x->rank; axis++)
        it->shape.dims[it->shape.rank++] = x->dims[axis];
    return true;
}

bool infer_scatter(Inference *it)
{
    const Shape *indices = &it->in[1]->shape, *updates = &it->in[2]->shape;
    if (!check_function(it, FOLDS | FUNCTION_BIT(FN_COPY), "copy, add, mul, max or min") ||
        !check_type(it, "the index", it->in[1], OM2_I64) ||
        !check_type(it, "the update", it->in[2], it->type))
        return false;
    int last = it->shape.rank - 1;
    const char *reason = "there must be one update for each index";
    return ((last == 1 || last == 2) && indices->rank == last && updates->rank == last + 1 &&
            (last == 1 || (ir_guard_equal(it->b, it->shape.dims[0], indices->dims[0], reason) &&
                           ir_guard_equal(it->b, indices->dims[1], updates->dims[1], reason))) &&
            ir_guard_equal(it->b, indices->dims[0], updates->dims[0], reason) &&
            ir_guard_equal(it->b, it->shape.dims[last], updates->dims[last],
                           "an update must have the size of what it replaces")) ||
           refuse(it,
                  "data %s, indices %s and updates %s are not [n,m], [k] and [k,m]" CHECK_SHAPES,
                  shown(it->in[0]), shown_shape(indices), shown_shape(updates));
}
