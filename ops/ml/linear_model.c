/* The linear models of ai.onnx.ml. */
#include "ops/compose.h"
#include "ops/ml/prediction.h"

static Value *linear_scores(const Call *op, Dim count)
{
    Value *x = op_features(op), *y = ir_matmul(op->b, x, op_vectors(op, "coefficients", x, count));
    return ir_add(op->b, y, op_coefficients(op, "intercepts", x->type, SHAPE(count)));
}

static Value *lower_linear_regressor(Builder *b, const Call *op)
{
    (void)b;
    return op_final_scores(op, linear_scores(op, dim_of(op_count(op, "targets", 1))));
}

static Value *lower_linear_classifier(Builder *b, const Call *op)
{
    Value *labels = op_labels(op, "classlabels_ints");
    Dim classes = size_of(labels, 0);
    bool has_one_score = dim_is(classes, 2) && op_numbers(op, "intercepts").count == 1;
    Value *scores =
        has_one_score ? both_margins(b, linear_scores(op, dim_of(1))) : linear_scores(op, classes);
    op->out[1] = op_final_scores(op, scores);
    return best_labels(b, labels, scores);
}

const OpDef linear_model_ops[] = {
    /* multi_class only says how the model was trained. */
    { "LinearClassifier", 1, FEATURE_TYPES, "X[1..2]", lower_linear_classifier,
      LABEL_ATTRS "coefficients intercepts? multi_class? post_transform?", .outputs = "Y Z" },
    { "LinearRegressor", 1, FEATURE_TYPES, "X[1..2]", lower_linear_regressor,
      .attrs = "coefficients intercepts? post_transform? targets?" },
    { 0 },
};
