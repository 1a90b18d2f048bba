/* The steps around sub-models: guards, memory for what passes between them, branches and loops. */
#ifndef BACKEND_CONTROL_H
#define BACKEND_CONTROL_H

#include "backend/partition.h"
#include "backend/planner.h"

typedef struct Control {
    Program *program;
    Weights *weights;
    const GArray *typical_sizes;
    const char *variant;
    GPtrArray *steps; /* the block being written */
    DimSet *bound;    /* the symbols that have a value at its end */
    bool is_in_loop;
} Control;

/* Appends the steps of a model's own graph, whose outputs are the caller's. */
bool plan_root(Control *control, const Graph *graph, const Port *inputs, const Port *outputs,
               GError **error);
void add_guard(Control *control, const Guard *guard);

/* The rest is shared with branches.c. */

/* The same for a body, which may overwrite the inputs that are disposable. The symbols that it
 * binds are forgotten when it ends. */
bool plan_body(Control *control, const Graph *body, const char *name, const Port *inputs,
               const Port *outputs, GError **error);
/* These plan a node whose operands are in `operands` and whose results go to `results`. */
bool plan_if(Control *control, const Node *node, const char *name, const Port *operands,
             const Port *results, GError **error);
bool plan_while(Control *control, const Node *node, const char *name, const Port *operands,
                const Port *results, GError **error);

Step *add_step(Control *control, Step step);
/* Returns the step's list of Definition, to be filled. */
GArray *add_assignment(Control *control);
void bind_symbol(Control *control, Dim symbol);
Dim value_bytes(const Value *value);

static inline Port dense_port(int cell, const Value *value)
{
    return (Port){ .cell = cell, .strides = shape_dense_strides(&value->shape) };
}

/* The same memory, for a body's own name for the value. */
static inline Port port_as(Port port, const Value *value)
{
    port.strides = shape_dense_strides(&value->shape);
    return port;
}

static inline Port new_port(Control *control, const Value *value)
{
    Port port = dense_port(control->program->cell_count++, value);
    port.is_disposable = true;
    return port;
}

#endif
