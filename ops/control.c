/* Operators that choose or pass on values without computing any. */
#include "ops/call.h"
#include "ops/compose.h"

static Value *lower_identity(Builder *b, const Call *op)
{
    (void)b;
    return op->in[0];
}

static Value *lower_dropout(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    if (!dim_is(op_dim(op, "training_mode", 0), 0) && op_number(op, "ratio", 0.5) != 0)
        return op_unsupported(op, "drops elements at random, as in training\n"
                                  "  hint: export the model in evaluation mode");
    op->out[1] = filled(b, op->opset < 10 ? x->type : OM2_BOOL, 1, &x->shape);
    return x;
}

static Value *lower_if(Builder *b, const Call *op)
{
    if (!op->in[0]->is_constant)
        return op_unsupported(op,
                              "the condition %s is known only when the model runs, and control "
                              "flow at run time is not supported\n"
                              "  hint: export only the branch that you need, or compute both and "
                              "choose with Where",
                              op_quote(op, op->node->in[0]->name));
    const char *name = op_number(op, "cond", 0) != 0 ? "then_branch" : "else_branch";
    const Attr *branch = op_attr(op, name, ATTR_GRAPH, false);
    if (b->error)
        return NULL;
    if (branch->graph->inputs->len > 0)
        return op_invalid(op, "%s has inputs, but a branch takes none", name);
    if (op_require_count(op, name, (int)branch->graph->outputs->len, op->output_count))
        op->inliner->inline_graph(op->inliner, branch->graph, op->out);
    return op->out[0];
}

const OpDef control_ops[] = {
    { "Dropout", 1, FLOATS, "data ratio?:float@12.. training_mode?:bool@12..", lower_dropout,
      .attrs = "ratio?@..11 seed?@12..", .outputs = "output mask?", .keeps_halves = true },
    { "Identity", 1, ALL_TYPES, "input", lower_identity, .keeps_halves = true },
    { "If", 1, BOOLS, "cond", lower_if, .attrs = "then_branch else_branch", .outputs = "outputs*" },
    { 0 },
};
