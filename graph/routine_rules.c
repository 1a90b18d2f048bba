/* The shape rules of the irregular primitives, which routines in kernels/ compute. */
#include "graph/guards.h"
#include "graph/shape_checks.h"
#include "kernels/eliminate.h"

bool infer_bitcast(Inference *it)
{
    Om2Type from = it->in[0]->type;
    it->type = it->params->type;
    it->shape = it->in[0]->shape;
    return check_implemented(it, "bitcast", it->type, ALL_TYPES & ~BOOLS) &&
           (om2_type_bits(from) == om2_type_bits(it->type) ||
            refuse(it, "%s and %s differ in width\n  hint: use Cast to convert the values",
                   om2_type_name(from), om2_type_name(it->type)));
}

bool infer_text(Inference *it)
{
    const TextRoutineInfo *routine = text_routine_info(it->params->text.routine);
    int arity = text_routine_arity(it->params->text.routine);
    Dim width = it->params->text.width;
    if (it->input_count != arity)
        return refuse(it, "%s takes %d operands\n  hint: see kernels/%s.h", routine->name, arity,
                      routine->header);
    for (int i = 0; i < arity; i++) {
        if (!check_type(it, "an operand", it->in[i], routine->operands[i]))
            return false;
    }
    if (routine->width > 0 ? !dim_is(width, routine->width)
                           : !ir_require_at_least(it->b, width, dim_of(0)))
        return refuse(it, "%s cannot have a width of %s" CHECK_ATTRIBUTES, routine->name,
                      shown_dim(width));
    it->type = routine->result;
    if (routine->width == 1)
        return true;
    int axis = routine->width == WRITTEN_WIDTH ? 0 : it->shape.rank;
    if (!check_rank(it, axis + 1))
        return false;
    it->shape.rank = axis + 1;
    it->shape.dims[axis] = width;
    return true;
}

bool infer_suppress(Inference *it)
{
    const Shape *boxes = &it->in[0]->shape, *scores = &it->in[1]->shape;
    const char *reason = "there must be one score for each box, which has 4 coordinates";
    if (!check_type(it, "a box", it->in[0], OM2_F32) ||
        !check_type(it, "a score", it->in[1], OM2_F32) ||
        !check_type(it, "eligibility", it->in[2], OM2_BOOL) ||
        !check_scalar(it, "the limit", it->in[3], OM2_I64) ||
        !check_scalar(it, "the overlap", it->in[4], OM2_F32))
        return false;
    it->type = OM2_I64;
    it->shape = *scores;
    return (boxes->rank == 3 && scores->rank == 3 && shape_equal(scores, &it->in[2]->shape) &&
            ir_guard_equal(it->b, boxes->dims[0], scores->dims[0], reason) &&
            ir_guard_equal(it->b, boxes->dims[1], scores->dims[2], reason) &&
            ir_guard_equal(it->b, boxes->dims[2], dim_of(4), reason) &&
            ir_guard_at_least(it->b, dim_of(UINT32_MAX), scores->dims[2],
                              "there must be fewer than 2^32 boxes")) ||
           refuse(it,
                  "boxes %s and scores %s are not [batch,n,4] and [batch,classes,n]" CHECK_SHAPES,
                  shown_shape(boxes), shown_shape(scores));
}

bool infer_find(Inference *it)
{
    it->type = OM2_I64;
    it->shape = it->params->shape;
    return check_type(it, "the mask", it->in[0], OM2_BOOL) &&
           ((it->in[0]->shape.rank == 1 && it->shape.rank == 1) ||
            refuse(it, "the mask and its positions must be vectors" CHECK_SHAPES));
}

bool infer_eliminate(Inference *it)
{
    Dim *dims = it->shape.dims;
    if (it->shape.rank != 3 ||
        !ir_guard_equal(it->b, dims[1], dims[2], "the matrices must be square"))
        return refuse(it, "matrices %s are not [batch,n,n]" CHECK_SHAPES, shown(it->in[0]));
    dims[1] = dim_add(dims[2], dim_of(PANEL_COLUMNS));
    return check_implemented(it, "eliminate", it->type, FULL_FLOATS);
}

bool infer_fourier(Inference *it)
{
    Dim *dims = it->shape.dims;
    if (it->shape.rank != 3 || !dim_is(dims[2], 2) ||
        !shape_equal(&it->in[1]->shape, &(Shape){ 2, { dims[1], dims[2] } }))
        return refuse(it, "rows %s and roots %s are not [rows,n,2] and [n,2]" CHECK_SHAPES,
                      shown(it->in[0]), shown(it->in[1]));
    dims[1] = dim_add(dims[1], dims[1]);
    return check_type(it, "a row", it->in[0], OM2_F64) &&
           check_type(it, "a root", it->in[1], OM2_F64);
}
