/* The table of primitives: each one's name, operands, parameters and shape rule. */
#ifndef GRAPH_SHAPE_RULES_H
#define GRAPH_SHAPE_RULES_H

#include "graph/params.h"

/* A primitive that is being checked, and what is found of its result `port`. */
typedef struct Inference {
    Builder *b; /* takes the failure and the guards */
    const Params *params;
    int input_count;
    Value *const *in;
    int port;
    Om2Type type;
    Shape shape;
} Inference;

enum { ANY_INPUTS = -1, ANY_OR_NO_INPUTS = -2, MAX_FIELDS = 6 };

typedef struct Primitive {
    const char *name;
    int input_count;
    /* Starts from the first operand's type and shape. */
    bool (*rule)(Inference *it);
    Field fields[MAX_FIELDS + 1]; /* up to FIELD_NONE */
} Primitive;

/* Each elementwise function counts as a primitive of its own. */
Primitive primitive_of(Op op, Function function);
int primitive_output_count(Op op, const Params *params);
/* Checks the operands and parameters, and fills in the type and the shape. */
bool primitive_infer(Op op, Inference *it);

/* For messages: the text lasts as long as the process. */
const char *shown_shape(const Shape *shape);
const char *shown_dim(Dim dim);

#endif
