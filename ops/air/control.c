/* AIR's operators that hold subgraphs. */
#include "ops/air/air.h"
#include "ops/loop.h"

/* One element is true unless it is 0. A larger tensor is true unless it is empty. */
static Value *truth_of(Builder *b, Value *x)
{
    Dim count = shape_elements(&x->shape);
    Value *is_larger = ir_less(b, ir_dim(b, dim_of(1)), ir_dim(b, count));
    if (dim_range(count).low > 1)
        return is_larger;
    Value *any = ir_reduce(b, FN_MAX, ir_cast(b, x, OM2_BOOL), axis_range(0, x->shape.rank));
    return ir_binary(b, FN_OR, is_larger, ir_reshape(b, any, &(Shape){ 0 }));
}

/* The same call with room for all of a subgraph's results: a file need not describe the last
 * outputs of a node, if nothing uses them. */
static Call with_outputs_of(const Call *op, const char *name)
{
    const Attr *attr = op_attr(op, name, ATTR_GRAPH, false);
    Call whole = *op;
    whole.output_count = MAX(op->output_count, attr ? (int)attr->graph->outputs->len : 0);
    whole.out = op_new(op, Value *, whole.output_count);
    return whole;
}

static Value *take_results(const Call *op, const Call *whole)
{
    for (int i = 0; i < op->output_count; i++)
        op->out[i] = whole->out[i];
    return op->out[0];
}

/* The branches read the node's other inputs directly, as ONNX's do. */
static Value *lower_if(Builder *b, const Call *op)
{
    Call whole = with_outputs_of(op, "then_branch");
    op->in[0] = truth_of(b, op->in[0]);
    if (!b->error)
        operator_find("", "If")->lower(b, &whole);
    return take_results(op, &whole);
}

static Value *lower_call(Builder *b, const Call *op)
{
    Call whole = with_outputs_of(op, "f");
    const Graph *graph = op_subgraph(op, "f", op->input_count, whole.output_count);
    for (int i = 0; i < op->input_count; i++) {
        if (!op->in[i])
            op_invalid(op, "input %d is missing", i);
    }
    if (!b->error)
        op_inline(op, graph, op->in, whole.out);
    return take_results(op, &whole);
}

typedef struct While {
    const Graph *condition, *body;
} While;

static Value *continues(const Call *op, const While *loop, Value *const *carried)
{
    Value *verdict = NULL;
    if (!op->b->error)
        op_inline(op, loop->condition, carried, &verdict);
    return op->b->error ? NULL : truth_of(op->b, verdict);
}

/* ONNX's loops test after a turn, so the condition is lowered there, and before the first. */
static void while_turn(Body *body, Turn *turn, const void *context)
{
    const While *loop = context;
    op_inline(&body->op, loop->body, turn->carried, turn->results);
    turn->continues = continues(&body->op, loop, turn->results);
}

static Value *lower_while(Builder *b, const Call *op)
{
    int count = op->input_count;
    Call whole = with_outputs_of(op, "body");
    While graphs = { op_subgraph(op, "cond", count, 1), op_subgraph(op, "body", count, count) };
    if (whole.output_count != count)
        op_invalid(op, "carries %d values, but has %d outputs", count, whole.output_count);
    Loop loop = { .condition = continues(op, &graphs, op->in),
                  .carried = count,
                  .initial = op->in,
                  .turn = while_turn,
                  .context = &graphs };
    if (!b->error)
        op_loop(op, &loop, whole.out);
    return take_results(op, &whole);
}

#define IF_ATTRS "then_branch else_branch Tcond? Tin? Tout? output_shapes?"
#define WHILE_ATTRS "cond body parallel_iterations? output_shapes?"

const OpDef air_control_ops[] = {
    { "If", 1, ALL_TYPES, "cond input?*:any", lower_if, IF_ATTRS, "output*", .keeps_halves = true },
    { "PartitionedCall", 1, ALL_TYPES, "args?*:any", lower_call, "f Tin? Tout?", "output*",
      .keeps_halves = true },
    { "StatelessIf", 1, ALL_TYPES, "cond input?*:any", lower_if, IF_ATTRS, "output*",
      .keeps_halves = true },
    { "StatelessWhile", 1, ALL_TYPES, "input*:any", lower_while, WHILE_ATTRS, "output*",
      .keeps_halves = true },
    { "While", 1, ALL_TYPES, "input*:any", lower_while, WHILE_ATTRS, "output*",
      .keeps_halves = true },
    { 0 },
};
