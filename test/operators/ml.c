/* Classical machine learning. */
#include "test/operators/families.h"

#define ML ", domain: ai.onnx.ml"
/* One tree for each way to compare, all at 1. Each scores its own target if its test passes. */
#define SIX_STUMPS                                                                               \
    ML ", opset: 5, n_targets: 6, tree_roots: [0, 1, 2, 3, 4, 5], nodes_modes: [0, 1, 2, 3, 4, " \
       "5], "                                                                                    \
       "nodes_featureids: [0, 0, 0, 0, 0, 0], nodes_splits: [1, 1, 1, 1, 1, 1], "                \
       "nodes_truenodeids: [0, 1, 2, 3, 4, 5], nodes_trueleafs: [1, 1, 1, 1, 1, 1], "            \
       "nodes_falsenodeids: [6, 6, 6, 6, 6, 6], nodes_falseleafs: [1, 1, 1, 1, 1, 1], "          \
       "leaf_targetids: [0, 1, 2, 3, 4, 5, 0], leaf_weights: [1, 1, 1, 1, 1, 1, 0]"
/* Node 1 of tree 0 is for x[1] <= 2, and node 2 for the rest. Tree 7 is a single leaf. */
#define TWO_TREES                                                                                 \
    ML ", nodes_treeids: [0, 0, 0, 7], nodes_nodeids: [0, 1, 2, 0], "                             \
       "nodes_modes: [BRANCH_LEQ, LEAF, LEAF, LEAF], nodes_featureids: [1, 0, 0, 0], "            \
       "nodes_values: [2, 0, 0, 0], nodes_truenodeids: [1, 0, 0, 0], nodes_falsenodeids: [2, 0, " \
       "0, 0]"

const Example ml_examples[] = {
    { "TreeEnsemble" SIX_STUMPS,
      { "[[0.5], [1], [2], [.nan]]" },
      { "[[1.0, 1, 0, 0, 0, 1], [1, 0, 1, 0, 1, 0], [0, 0, 1, 1, 0, 1], [0, 0, 0, 0, 0, 1]]" } },
    { "TreeEnsemble" SIX_STUMPS ", nodes_missing_value_tracks_true: [1, 1, 1, 1, 1, 1]",
      { "{type: f64, data: [[0.5], [1], [.inf], [.nan]]}" },
      { "{type: f64, data: [[1, 1, 0, 0, 0, 1], [1, 0, 1, 0, 1, 0], [0, 0, 1, 1, 0, 1], "
        "[1, 1, 1, 1, 1, 1]]}" } },
    { "TreeEnsembleRegressor" TWO_TREES ", aggregate_function: MIN, base_values: [10], "
      "target_treeids: [0, 0, 7], target_nodeids: [1, 2, 0], target_ids: [0, 0, 0], "
      "target_weights: [1, 5, 3]",
      { "[[9, 2], [0, 3]]" },
      { "[[11.0], [13]]" } },
    { "TreeEnsembleClassifier" TWO_TREES ", classlabels_int64s: [4, 8], post_transform: LOGISTIC, "
      "class_treeids: [0, 0, 7], class_nodeids: [1, 2, 0], class_ids: [0, 0, 0], "
      "class_weights: [-2.09861, 0.09861, 1]",
      { "[[9.0, 2], [0, 3]]" },
      { "[4, 8]", "[[0.75, 0.25], [0.25, 0.75]]" } },
    { "LinearRegressor" ML ", targets: 2, coefficients: [1, 2, 3, 4], intercepts: [0, 1]",
      { "[1, 10]" },
      { "[[21.0, 44]]" } },
    { "LinearClassifier" ML ", classlabels_ints: [4, 8], coefficients: [0, 1], "
      "post_transform: SOFTMAX",
      { "[[1.09861]]" },
      { "[8]", "[[0.25, 0.75]]" } },
    { "SVMRegressor" ML ", kernel_type: RBF, kernel_params: [0.69315, 0, 0], n_supports: 2, "
      "support_vectors: [1, 2], coefficients: [1, 4], rho: [10]",
      { "[[1.0]]" },
      { "[[13.0]]" } },
    { "SVMClassifier" ML ", classlabels_ints: [4, 8, 9], vectors_per_class: [1, 1, 1], "
      "support_vectors: [1, 2, 3], coefficients: [1, -1, -1, 1, 1, -1], rho: [0, 0, 2]",
      { "[[1.0]]" },
      { "[8]", "[[-1.0, -2, 1]]" } },
    { "SVMClassifier" ML ", classlabels_ints: [4, 8], vectors_per_class: [1, 1], "
      "support_vectors: [1, 2], coefficients: [1, -1], rho: [0], prob_a: [-1.09861], prob_b: [0]",
      { "[[1.0]]" },
      { "[8]", "[[0.25, 0.75]]" } },
    { "ArrayFeatureExtractor" ML, { "[5, 6, 7]", "[[2], [0]]" }, { "[[7, 5]]" } },
    { "Binarizer" ML ", threshold: 1.5", { "[1, 2]" }, { "[0, 1]" } },
    { "FeatureVectorizer" ML ", inputdimensions: [1, 2]",
      { "[[1, 2]]", "[[3]]" },
      { "[[1.0, 3, 0]]" } },
    { "Imputer" ML ", replaced_value_float: .nan, imputed_value_floats: [7, 8]",
      { "[[1.0, .nan]]" },
      { "[[1.0, 8]]" } },
    { "Normalizer" ML ", norm: L1", { "[[1, -3], [0, 0]]" }, { "[[0.25, -0.75], [0, 0]]" } },
    { "OneHotEncoder" ML ", cats_int64s: [9, 2]", { "[2, 5]" }, { "[[0.0, 1], [0, 0]]" } },
    { "Scaler" ML ", offset: [1, 2], scale: [10]", { "[[2, 5]]" }, { "[[10.0, 30]]" } },
    { "ZipMap" ML ", classlabels_strings: [cat, dog]", { "[[0.25, 0.75]]" }, { "[[0.25, 0.75]]" } },
    { 0 },
};
