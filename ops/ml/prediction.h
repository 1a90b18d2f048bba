/* What the classifiers and regressors of ai.onnx.ml share. Scores are [rows, classes]. */
#ifndef OPS_ML_PREDICTION_H
#define OPS_ML_PREDICTION_H

#include "ops/call.h"

enum { FEATURE_TYPES = FULL_FLOATS | TYPE_BIT(OM2_I32) | TYPE_BIT(OM2_I64) };

/* Input 0 as [rows, features], in f64 if that is its type and otherwise in f32. */
Value *op_features(const Call *op);
/* The numbers of a list or a tensor, in attribute `name` or `name`_as_tensor. */
FloatList op_numbers(const Call *op, const char *name);
/* A list as a constant of `shape`, which must have as many elements. Zeros if it is absent. */
Value *op_coefficients(const Call *op, const char *name, Om2Type type, const Shape *shape);

/* An attribute that holds `count` vectors of features, as the columns of a matrix. */
Value *op_vectors(const Call *op, const char *name, const Value *x, Dim count);

#define LABEL_ATTRS "classlabels_ints? classlabels_strings? "
/* The vector of labels: the integers in attribute `name`, or else classlabels_strings. */
Value *op_labels(const Call *op, const char *name);
/* For each row, the label that has the best score. */
Value *best_labels(Builder *b, Value *labels, Value *scores);
/* From the margin of the second class to the scores of both. */
Value *both_margins(Builder *b, Value *margin);

typedef enum Transform { UNCHANGED, SOFTMAX, LOGISTIC, SOFTMAX_ZERO, PROBIT } Transform;

/* The attribute post_transform. */
Transform op_transform(const Call *op);
Value *op_transformed(const Call *op, Value *scores);
/* The same in f32, whatever the features are. */
Value *op_final_scores(const Call *op, Value *scores);

#endif
