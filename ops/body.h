/* A branch or a loop's body, while it is being built.
 *
 * A primitive's body reads nothing from outside, so each outer value that it needs is either
 * rebuilt inside or becomes one more input, with its operand.
 */
#ifndef OPS_BODY_H
#define OPS_BODY_H

#include "ops/call.h"

typedef struct Body {
    const Call *outer;
    Call op; /* the same call, building inside. Its inputs are still the outer values */
    Builder builder;
    Inliner inliner;
    GPtrArray *operands; /* Value: what each input of the body stands for */
    GHashTable *passed;  /* outer Value to inner */
} Body;

Body *body_new(const Call *outer, const char *name);
void body_free(Body *body);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Body, body_free)

/* An input that starts as the tensor `operand`, and has `shape` inside. */
Value *body_add_input(Body *body, Value *operand, const Shape *shape);
/* An outer value of any kind, as the body sees it. */
Value *body_pass(Body *body, Value *value);
/* Passes all that the operator's subgraphs read from outside, so that they can be inlined here. */
void body_capture(Body *body);
/* Hands a failure on to the outer builder. True if there is none. */
bool body_finish(Body *body);
/* `first`, and then the body's operands. */
Value **body_operands(const Body *body, Value *first);

/* The subgraph in an attribute, which must have so many inputs and outputs. NULL on failure. */
const Graph *op_subgraph(const Call *op, const char *name, int inputs, int outputs);
/* Lowers a subgraph in place. Outputs are not set after a failure. */
void op_inline(const Call *op, const Graph *graph, Value *const *inputs, Value **outputs);

#endif
