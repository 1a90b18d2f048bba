/* Decision trees as models describe them, and their translation into the forest primitive. */
#ifndef OPS_ML_FOREST_H
#define OPS_ML_FOREST_H

#include "ops/call.h"

/* In TreeEnsemble's order. */
typedef enum Test { AT_MOST, BELOW, AT_LEAST, ABOVE, EQUAL, UNEQUAL, MEMBER } Test;

/* A place in a tree is the number of a branch, or ~ that of a leaf. */
typedef struct Branch {
    Test test;
    int64_t feature;
    double threshold;
    FloatList members; /* sorted */
    bool nan_passes;
    int64_t if_true, if_false;
} Branch;

typedef struct Vote {
    int64_t leaf, target;
    double weight;
} Vote;

typedef struct Forest {
    int branch_count, leaf_count, vote_count, root_count;
    Branch *branches;
    Vote *votes;
    int64_t *roots;
    int64_t targets;
} Forest;

/* Folds the votes for each row of `x` (f32 or f64) with add, max or min: [rows, targets]. A target
 * that gets none is 0. Checks every number in `forest`. */
Value *op_forest(const Call *op, const Forest *forest, Function function, Value *x);

#endif
