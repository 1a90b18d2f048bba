/* Builds a while from a function that lowers one turn. */
#ifndef OPS_LOOP_H
#define OPS_LOOP_H

#include "ops/body.h"

/* Values of the body. The function that lowers it sets the last two. */
typedef struct Turn {
    Value *number; /* an i64 scalar, from 0 */
    Value **carried;
    Value **results;  /* the next carried values, and then tensors to stack */
    Value *continues; /* a bool scalar, or NULL for true */
} Turn;

typedef struct Loop {
    Value *limit;     /* of the number of turns: an i64 scalar, or NULL for none */
    Value *condition; /* for the first turn: a bool scalar, or NULL for true */
    int carried, stacked;
    Value *const *initial; /* of any kind */
    /* Is called again whenever a carried value comes back in a new shape. */
    void (*turn)(Body *body, Turn *turn, const void *context);
    const void *context;
} Loop;

/* Stores the final carried values, and then the stacks. False on failure. */
bool op_loop(const Call *op, const Loop *loop, Value **results);

#endif
