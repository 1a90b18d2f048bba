/* The shape rules of the irregular primitives, which routines in kernels/ compute. */
#include "graph/guards.h"
#include "graph/shape_checks.h"
#include "kernels/eliminate.h"
#include "kernels/numerals.h"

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

enum { NUMERAL_TYPES = TYPE_BIT(OM2_F64) | TYPE_BIT(OM2_I64) | TYPE_BIT(OM2_U64) };

bool infer_print(Inference *it)
{
    it->type = OM2_U8;
    it->shape = (Shape){ 2, { it->in[0]->shape.dims[0], dim_of(NUMERAL_WIDTH) } };
    return check_implemented(it, "print", it->in[0]->type, NUMERAL_TYPES) &&
           (it->in[0]->shape.rank == 1 || refuse(it, "the numbers must be a vector" CHECK_SHAPES));
}

bool infer_parse(Inference *it)
{
    it->type = it->params->type;
    it->shape = (Shape){ 1, { it->in[0]->shape.dims[0] } };
    return check_type(it, "a character", it->in[0], OM2_U8) &&
           check_implemented(it, "parse", it->type, NUMERAL_TYPES) &&
           (it->in[0]->shape.rank == 2 || refuse(it, "the rows must be a matrix" CHECK_SHAPES));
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
