/* The operators of ai.onnx.ml that prepare features, which lie along the last axis. */
#include "ops/compose.h"
#include "ops/lookup.h"
#include "ops/ml/prediction.h"
#include "ops/operands.h"
#include "ops/text/strings.h"

#include <math.h>

/* A list with one value for each feature, or one for all. */
static Value *per_feature(const Call *op, const char *name, Value *list)
{
    if (dim_is(size_of(list, 0), 1))
        return pick(op->b, list, 0, dim_of(0));
    if (!ir_guard_equal(op->b, size_of(op->in[0], -1), size_of(list, 0),
                        "the input must have as many features as the model"))
        return op_mismatch(op, "%s needs one value, or one for each feature", name);
    return list;
}

static Value *feature_numbers(const Call *op, const char *name, Om2Type type)
{
    return per_feature(op, name, numbers_constant(op->b, op_floats(op, name), type));
}

static Value *as_real(const Call *op)
{
    return ir_cast(op->b, op->in[0], op->type == OM2_F64 ? OM2_F64 : OM2_F32);
}

static Value *lower_scaler(Builder *b, const Call *op)
{
    Value *x = as_real(op);
    if (op_has(op, "offset"))
        x = ir_sub(b, x, feature_numbers(op, "offset", x->type));
    if (op_has(op, "scale"))
        x = ir_mul(b, x, feature_numbers(op, "scale", x->type));
    return ir_cast(b, x, OM2_F32);
}

static Value *lower_normalizer(Builder *b, const Call *op)
{
    Value *x = as_real(op);
    AxisSet last = AXIS_BIT(x->shape.rank - 1);
    int p = op_choice(op, "norm", "MAX L1 L2");
    Value *norm = p == 0 ? ir_reduce(b, FN_MAX, x, last) : lp_norm(b, x, last, p);
    norm = ir_where(b, ir_equal(b, norm, like(b, x, 0)), like(b, x, 1), norm);
    return ir_cast(b, ir_div(b, x, norm), OM2_F32);
}

static Value *lower_imputer(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    if (type_in(x->type, INTEGERS)) {
        const char *name = "imputed_value_int64s";
        Value *missing = ir_int_scalar(b, x->type, op_int(op, "replaced_value_int64", 0));
        Value *values = per_feature(op, name, ir_cast(b, op_int_vector(op, name), x->type));
        return ir_where(b, ir_equal(b, x, missing), values, x);
    }
    double missing = op_float(op, "replaced_value_float", 0);
    Value *is_missing = isnan(missing) ? is_nan(b, x) : ir_equal(b, x, like(b, x, missing));
    return ir_where(b, is_missing, feature_numbers(op, "imputed_value_floats", x->type), x);
}

static Value *lower_binarizer(Builder *b, const Call *op)
{
    Value *x = ir_cast(b, op->in[0], op->type == OM2_F32 ? OM2_F32 : OM2_F64);
    return ir_cast(b, ir_less(b, like(b, x, op_float(op, "threshold", 0)), x), op->type);
}

static Value *lower_one_hot_encoder(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    bool is_text = holds_strings(x);
    Value *known =
        is_text ? op_strings(op, "cats_strings", true) : op_int_vector(op, "cats_int64s");
    Dim count = size_of(known, 0);
    if (dim_is(count, 0))
        return op_invalid(op, "has no categories of its input's type");
    Value *found = find_keys(b, known, is_text ? x : ir_cast(b, x, OM2_I64));
    if (type_in(x->type, FLOATS))
        found = ir_where(b, is_nan(b, x), ir_dim(b, count), found);
    if (!op_flag(op, "zeros", true))
        op_require(op, all_true(b, ir_less(b, found, ir_dim(b, count))), "a category is unknown");
    /* An attribute's length fits the lanes of a vector. */
    found = insert_axis(b, ir_cast(b, found, OM2_I32), found->shape.rank);
    return ir_cast(b, ir_equal(b, found, ir_cast(b, ir_iota(b, count), OM2_I32)), OM2_F32);
}

static Value *lower_feature_extractor(Builder *b, const Call *op)
{
    bool is_text = holds_strings(op->in[0]);
    Value *x = is_text ? strings_codes(op->in[0]) : op->in[0];
    Value *indices = merge_axes(b, ir_cast(b, op->in[1], OM2_I64), 0, op->in[1]->shape.rank);
    x = x->shape.rank == 1 ? insert_axis(b, x, 0) : x;
    x = ir_gather(b, x, checked_index(b, indices, size_of(x, -1)), x->shape.rank - 1);
    return is_text ? strings_new(b, x, strings_words(op->in[0])) : x;
}

static Value *lower_feature_vectorizer(Builder *b, const Call *op)
{
    DimList widths = op_dims(op, "inputdimensions");
    if (!op_require_count(op, "inputdimensions", widths.count, op->input_count))
        return NULL;
    Value **parts = op_new(op, Value *, widths.count);
    for (int i = 0; i < widths.count; i++) {
        Value *x = ir_cast(b, op->in[i], OM2_F32);
        x = x->shape.rank == 1 ? insert_axis(b, x, 0) : merge_axes(b, x, 1, x->shape.rank);
        op_require_at_least(op, widths.items[i], dim_of(0), "a width cannot be negative");
        parts[i] = fit_axis(b, x, 1, widths.items[i]);
    }
    return ir_concat(b, widths.count, parts, 1);
}

/* A package has no maps. Every row would have the same keys, so the scores stay a matrix. */
static Value *lower_zip_map(Builder *b, const Call *op)
{
    Value *x = op_features(op);
    if (!ir_guard_equal(b, size_of(x, 1), size_of(op_labels(op, "classlabels_int64s"), 0),
                        "there must be one score for each label"))
        return op_mismatch(op, "there must be one score for each label");
    return x;
}

const OpDef feature_ops[] = {
    { "ArrayFeatureExtractor", 1, FEATURE_TYPES | STRINGS, "X[1..] Y:index",
      .lower = lower_feature_extractor },
    { "Binarizer", 1, FEATURE_TYPES, "X", lower_binarizer, .attrs = "threshold?" },
    { "FeatureVectorizer", 1, FEATURE_TYPES, "X*[1..]", lower_feature_vectorizer,
      .attrs = "inputdimensions" },
    { "Imputer", 1, FEATURE_TYPES, "X[1..]", lower_imputer,
      .attrs = "imputed_value_floats? imputed_value_int64s? replaced_value_float? "
               "replaced_value_int64?" },
    { "Normalizer", 1, FEATURE_TYPES, "X[1..2]", lower_normalizer, .attrs = "norm?" },
    { "OneHotEncoder", 1, FEATURE_TYPES | STRINGS, "X", lower_one_hot_encoder,
      .attrs = "cats_int64s? cats_strings? zeros?" },
    { "Scaler", 1, FEATURE_TYPES, "X[1..]", lower_scaler, .attrs = "offset? scale?" },
    { "ZipMap", 1, TYPE_BIT(OM2_F32), "X[1..2]", lower_zip_map,
      .attrs = "classlabels_int64s? classlabels_strings?" },
    { 0 },
};
