/* Turns a group of nodes into a stage: loops, addresses and an expression. */
#ifndef BACKEND_STAGE_H
#define BACKEND_STAGE_H

#include "backend/planner.h"

/* Its columns are the last axis and its rows the others, so that it may share a kernel. */
Stage *build_stage(Planner *planner, const Group *group);
/* The same stage with as many axes in its columns as lie in order in memory, for running alone. */
Stage *widen_stage(Planner *planner, Stage *stage);
/* If it turns a large picture into planes, the same stage with the picture's pixels as its rows, so
 * that it may share a kernel with what makes those. */
Stage *prefer_pixel_rows(Planner *planner, Stage *stage);
/* For one that shares its kernel, and so keeps its rows. No band spans a multiple of `period`. */
void transpose_within_bands(Planner *planner, Stage *stage, Dim period);

/* The rest is shared by the files that build stages. */

typedef struct StageBuilder {
    Planner *planner;
    const Group *group;
    Stage *stage;
    GHashTable *exprs;   /* Value to Expr, for the values that the stage computes */
    GHashTable *indices; /* Value to Shape: which element that is, where several may be wanted */
    GPtrArray *loads;
} StageBuilder;

static inline const Shape *domain(const Group *group)
{
    return group->anchor ? &group->anchor->out[0]->shape : &group->root->shape;
}

/* In place of a split. */
enum {
    ACROSS_ROWS = -1,   /* the last two axes change places */
    ALONG_LINES = -2,   /* the last axis follows the batch, so the columns are the one before it */
    ACROSS_PLANES = -3, /* the columns are the axis that follows the batch */
    IN_BUNDLES = -4,    /* the columns are the last axis but one, and the last is left out */
};

/* stage.c: a nest's columns are the axes of its domain from `split` on. */
Stage *build_split_stage(Planner *planner, const Group *group, int split);

/* expression.c: element `index` of `value`. */
Expr *value_expr(StageBuilder *builder, const Value *value, const Shape *index);
Expr *new_expr(StageBuilder *builder, Expr expr);
/* Element `index` of an operand that placement has given strides, as a source of the stage. */
Access *strided_access(StageBuilder *builder, const Value *value, const Shape *index);

/* fold.c: element `index` of a reduction, a pool or a convolution that has no tiles. */
Expr *fold_expr(StageBuilder *builder, const Node *node, const Shape *index);
/* A loop over the taps of window axis `number` that are not padding. */
Loop window_loop(const Node *node, int number, Dim position);
/* Adds a loop over [0, extent), unless that is one step. Returns its variable. */
Dim add_loop(Loops *loops, Dim extent);

/* routine.c */
void build_routine(StageBuilder *builder);

/* product.c: these set the stage's space and product, and return the anchor's index. */
Shape build_product(StageBuilder *builder);
Shape build_depthwise(StageBuilder *builder);

/* stage.c: sets the space to `shape`, with the axes from `split` on as columns. */
Shape set_space(Stage *stage, const Shape *shape, int split);
Access *target_access(Planner *planner, const Value *value, const Shape *index);

#endif
