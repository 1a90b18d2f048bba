#include "ops/ml/prediction.h"

#include "ops/compose.h"
#include "ops/text/strings.h"

Value *op_features(const Call *op)
{
    Value *x = ir_cast(op->b, op->in[0], op->type == OM2_F64 ? OM2_F64 : OM2_F32);
    return x->shape.rank == 1 ? insert_axis(op->b, x, 0) : x;
}

FloatList op_numbers(const Call *op, const char *name)
{
    g_autofree char *twin = g_strconcat(name, "_as_tensor", NULL);
    const Attr *attr = attrs_find(op->node->attrs, name);
    if (!attr || attr->kind != ATTR_TENSOR)
        attr = op_attr(op, twin, ATTR_TENSOR, false);
    if (!attr)
        return op_floats(op, name);
    if (!type_in(attr->tensor->type, NUMBERS) || tensor_elements(attr->tensor) > INT_MAX) {
        op_invalid(op, "attribute %s must hold numbers, and fewer than 2^31", attr->name);
        return (FloatList){ 0 };
    }
    int count = (int)tensor_elements(attr->tensor);
    /* A broadcast or a sparse tensor can be far larger than its file. */
    double *items = op_keep(op, g_try_new(double, (size_t)count + 1));
    if (!items) {
        op_unsupported(op, "there is not enough memory for attribute %s", attr->name);
        return (FloatList){ 0 };
    }
    for (int i = 0; i < count; i++)
        items[i] = tensor_get_float(attr->tensor, i);
    return (FloatList){ count, items };
}

Value *op_coefficients(const Call *op, const char *name, Om2Type type, const Shape *shape)
{
    FloatList numbers = op_numbers(op, name);
    if (numbers.count == 0)
        return filled(op->b, type, 0, shape);
    if (!ir_guard_equal(op->b, dim_of(numbers.count), shape_elements(shape),
                        "the input must have as many features as the model"))
        return op_mismatch(op, "%s has %d values, but needs the shape %s", name, numbers.count,
                           op_shape_text(op, shape));
    return ir_reshape(op->b, numbers_constant(op->b, numbers, type), shape);
}

Value *op_labels(const Call *op, const char *name)
{
    Value *labels = op_int_vector(op, name);
    if (dim_is(size_of(labels, 0), 0))
        labels = op_strings(op, "classlabels_strings", true);
    return dim_is(size_of(labels, 0), 0) ? op_invalid(op, "has no class labels") : labels;
}

Value *best_labels(Builder *b, Value *labels, Value *scores)
{
    return any_gather(b, labels, merge_axes(b, arg_extreme(b, FN_MAX, scores, 1, false), 0, 2));
}

Value *both_margins(Builder *b, Value *margin)
{
    return join(b, ir_unary(b, FN_NEG, margin), margin, 1);
}

Transform op_transform(const Call *op)
{
    const Attr *attr = attrs_find(op->node->attrs, "post_transform");
    if (!attr || attr->kind != ATTR_INT)
        return (Transform)op_choice(op, "post_transform",
                                    "NONE SOFTMAX LOGISTIC SOFTMAX_ZERO PROBIT");
    int64_t number = op_int(op, "post_transform", 0);
    if (number >= UNCHANGED && number <= PROBIT)
        return (Transform)number;
    op_invalid(op, "attribute post_transform must be from 0 to %d", PROBIT);
    return UNCHANGED;
}

/* Scores that are zero, or nearly, take no share. */
static Value *softmax_of_nonzero(Builder *b, Value *x)
{
    Value *e = ir_unary(b, FN_EXP, ir_sub(b, x, ir_reduce(b, FN_MAX, x, AXIS_BIT(1))));
    Value *counts = ir_less(b, like(b, x, 1e-7F), ir_unary(b, FN_ABS, x));
    e = ir_where(b, counts, e, ir_mul(b, e, x));
    return ir_div(b, e, ir_reduce(b, FN_ADD, e, AXIS_BIT(1)));
}

/* With Winitzki's approximation of the inverse of erf, as in ONNX's reference and ONNX Runtime. */
static Value *probit(Builder *b, Value *p)
{
    const double a = 0.147;
    Value *x = plus(b, times(b, p, 2), -1);
    Value *log = ir_unary(b, FN_LOG1P, ir_unary(b, FN_NEG, ir_mul(b, x, x)));
    Value *middle = plus(b, times(b, log, 0.5), 2 / (G_PI * a));
    Value *root = ir_unary(b, FN_SQRT, ir_sub(b, ir_mul(b, middle, middle), times(b, log, 1 / a)));
    Value *size = times(b, ir_unary(b, FN_SQRT, ir_sub(b, root, middle)), G_SQRT2);
    return ir_where(b, is_negative(b, x), ir_unary(b, FN_NEG, size), size);
}

Value *op_transformed(const Call *op, Value *scores)
{
    switch (op_transform(op)) {
    case SOFTMAX:
        return softmax(op->b, scores, AXIS_BIT(1));
    case LOGISTIC:
        return ir_unary(op->b, FN_SIGMOID, scores);
    case SOFTMAX_ZERO:
        return softmax_of_nonzero(op->b, scores);
    case PROBIT:
        return probit(op->b, scores);
    default:
        return scores;
    }
}

Value *op_vectors(const Call *op, const char *name, const Value *x, Dim count)
{
    int numbers = op_numbers(op, name).count;
    Dim features = op_divide(op, dim_of(numbers), count, name);
    if (!ir_guard_equal(op->b, size_of(x, 1), features,
                        "the input must have as many features as the model"))
        return op_mismatch(op, "the input has %s features, but the model has %s",
                           op_dim_text(op, size_of(x, 1)), op_dim_text(op, features));
    return ir_transpose(op->b, op_coefficients(op, name, x->type, SHAPE(count, features)),
                        PERM(1, 0));
}

Value *op_final_scores(const Call *op, Value *scores)
{
    return ir_cast(op->b, op_transformed(op, scores), OM2_F32);
}
