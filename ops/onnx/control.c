/* Operators that choose or pass on values without computing any. */
#include "graph/intern.h"
#include "ops/body.h"
#include "ops/compose.h"
#include "ops/form.h"
#include "ops/operands.h"

static Value *lower_identity(Builder *b, const Call *op)
{
    (void)b;
    return op->in[0];
}

typedef struct Branch {
    const Graph *source;
    Body *body;
    Value **results;
} Branch;

/* Whether lowering failed for what other shapes might mend, and not for something we lack. */
static bool cannot_run(const Branch *branch)
{
    const GError *error = branch->body->builder.error;
    return error && error->code != COMPILE_ERROR_UNSUPPORTED;
}

/* A model works as long as it never takes the branch that cannot run. */
static void require_branch(const Call *op, Value *is_taken, const Branch *taken,
                           const Branch *other)
{
    const char *cause = other->body->builder.error->message;
    g_autofree char *reason = g_strdup_printf("the branch taken does not fit these shapes: %.*s",
                                              (int)strcspn(cause, "\n"), cause);
    op_require(op, is_taken, intern_text(reason));
    op_inline(op, taken->source, NULL, op->out);
}

static bool ranks_differ(const Call *op, const Branch *branches)
{
    for (int i = 0; i < op->output_count; i++) {
        const Value *x = branches[0].results[i], *y = branches[1].results[i];
        if (x->kind == VALUE_TENSOR && y->kind == VALUE_TENSOR && x->shape.rank != y->shape.rank)
            return true;
    }
    return false;
}

/* Ranks are fixed, so only one branch can be compiled. This is how PyTorch exports squeeze(). */
static void guess_branch(const Call *op, Value *condition, Dim truth, const Branch *branches)
{
    Guesses *guesses = op->inliner->guesses;
    bool is_reversed = g_hash_table_contains(guesses->reversed, op->node);
    bool holds = (usual_value(truth) != 0) != is_reversed;
    if (!is_reversed)
        guesses->latest = op->node;
    op_require(op, holds ? condition : ir_unary(op->b, FN_NOT, condition),
               "these sizes take a branch that gives another rank; compile for them with "
               "--input_shape");
    op_inline(op, branches[!holds].source, NULL, op->out);
}

static void join_branches(const Call *op, Value *condition, const Branch *branches)
{
    Builder *b = op->b;
    Dim truth;
    if (ranks_differ(op, branches) && scalar_is_dim(b, condition, &truth)) {
        guess_branch(op, condition, truth, branches);
        return;
    }
    Form *forms = op_new(op, Form, op->output_count);
    for (int i = 0; i < op->output_count; i++) {
        forms[i] = form_of(b, branches[0].results[i]);
        form_widen(b, &forms[i], branches[1].results[i]);
        for (int side = 0; side < 2 && !b->error; side++) {
            Builder *inner = branches[side].body->op.b;
            Value *parts[MAX_FORM_PARTS];
            int count = form_flatten(inner, &forms[i], branches[side].results[i], parts);
            for (int j = 0; j < count; j++)
                graph_add_output(inner->graph, NULL, parts[j]);
        }
    }
    Body *first = branches[0].body, *second = branches[1].body;
    if (!body_finish(first) || !body_finish(second))
        return;
    Value *const *parts = NULL;
    if (first->builder.graph->outputs->len > 0) {
        const Node *node = ir_if(b, first->builder.graph, second->builder.graph,
                                 1 + (int)first->operands->len, body_operands(first, condition));
        parts = node ? node->out : NULL;
    }
    for (int i = 0; i < op->output_count && !b->error; i++)
        op->out[i] = form_assemble(b, &forms[i], &parts);
}

/* A failure in a branch does not fail the model, so the guesses made there are reversed here. */
static Body *lower_branch(const Call *op, const char *name, Branch *branch)
{
    Guesses *guesses = op->inliner->guesses;
    const Node *earlier = guesses->latest;
    g_autoptr(GPtrArray) reversed = g_ptr_array_new();
    for (;;) {
        guesses->latest = NULL;
        branch->body = body_new(op, name);
        branch->results = op_new(op, Value *, op->output_count);
        body_capture(branch->body);
        op_inline(&branch->body->op, branch->source, NULL, branch->results);
        if (!cannot_run(branch) || !guesses->latest || reversed->len == MAX_REVERSED_GUESSES)
            break;
        g_ptr_array_add(reversed, (void *)guesses->latest);
        g_hash_table_add(guesses->reversed, (void *)guesses->latest);
        body_free(branch->body);
    }
    for (guint i = 0; cannot_run(branch) && i < reversed->len; i++)
        g_hash_table_remove(guesses->reversed, reversed->pdata[i]);
    if (cannot_run(branch) || !guesses->latest)
        guesses->latest = earlier;
    return branch->body;
}

static void lower_both_branches(const Call *op, Value *condition, Branch *branches)
{
    g_autoptr(Body) first = lower_branch(op, "then", &branches[0]);
    g_autoptr(Body) second = lower_branch(op, "else", &branches[1]);
    if (cannot_run(&branches[1]) && !first->builder.error)
        require_branch(op, condition, &branches[0], &branches[1]);
    else if (cannot_run(&branches[0]) && !second->builder.error)
        require_branch(op, ir_unary(op->b, FN_NOT, condition), &branches[1], &branches[0]);
    else if (body_finish(first) && body_finish(second))
        join_branches(op, condition, branches);
}

static Value *lower_if(Builder *b, const Call *op)
{
    Value *condition = op_scalar_input(op, 0);
    Branch branches[2] = { 0 };
    branches[0].source = op_subgraph(op, "then_branch", 0, op->output_count);
    branches[1].source = op_subgraph(op, "else_branch", 0, op->output_count);
    if (b->error)
        return NULL;
    Dim known;
    if (scalar_is_dim(b, condition, &known) && dim_is_static(known))
        op_inline(op, branches[dim_is(known, 0)].source, NULL, op->out);
    else
        lower_both_branches(op, condition, branches);
    return op->out[0];
}

static Value *lower_optional(Builder *b, const Call *op)
{
    Value *content = op->in[0];
    if (content && content->kind == VALUE_OPTIONAL)
        return op_invalid(op, "an optional cannot hold another");
    return optional_new(b, ir_scalar(b, OM2_BOOL, content != NULL), content);
}

static Value *lower_optional_has_element(Builder *b, const Call *op)
{
    return op->in[0] ? optional_flag(b, op->in[0]) : ir_scalar(b, OM2_BOOL, 0);
}

static Value *lower_optional_get_element(Builder *b, const Call *op)
{
    (void)b;
    return op_optional_content(op, op->in[0]);
}

const OpDef control_ops[] = {
    { "Identity", 1, ALL_TYPES, "input:value", lower_identity, .keeps_halves = true },
    { "If", 1, BOOLS, "cond", lower_if, .attrs = "then_branch else_branch", .outputs = "outputs*" },
    { "Optional", 15, ALL_TYPES, "input?:value", lower_optional, "type?", .keeps_halves = true },
    { "OptionalGetElement", 15, ALL_TYPES, "input:value", lower_optional_get_element,
      .keeps_halves = true },
    { "OptionalHasElement", 15, ALL_TYPES, "input?:value", lower_optional_has_element,
      .keeps_halves = true },
    { 0 },
};
