/* The body is first lowered for the initial values. Whatever comes back different widens its form,
 * and the body is lowered again. Forms only widen, so this ends. The turn's number is carried too.
 */
#include "ops/loop.h"

#include "ops/compose.h"
#include "ops/form.h"
#include "ops/operands.h"
#include "ops/text/strings.h"

static bool is_always_true(Builder *b, Value *condition)
{
    return !condition || scalar_is(b, condition, 1);
}

/* Whether the turn `number` takes place. */
static Value *may_start(Builder *b, Value *condition, Value *number, Value *limit)
{
    if (!limit)
        return condition ? condition : ir_scalar(b, OM2_BOOL, 1);
    Value *within = ir_less(b, number, limit);
    return is_always_true(b, condition) ? within : ir_binary(b, FN_AND, condition, within);
}

static Value *carry_in(Body *body, const Form *form, Value *initial)
{
    Value *parts[MAX_FORM_PARTS];
    Shape shapes[MAX_FORM_PARTS];
    int count = form_flatten(body->outer->b, form, initial, parts);
    form_part_shapes(body->op.b, form, shapes);
    for (int i = 0; i < count; i++)
        parts[i] = body_add_input(body, parts[i], &shapes[i]);
    return form_assemble(body->op.b, form, &(Value *const *){ parts });
}

/* Gives the turns of nested loops different numbers. */
static Value *combine_turns(Builder *b, Value *outer, Value *own)
{
    return outer ? ir_add(b, times(b, plus(b, outer, 1), INT32_MAX), own) : own;
}

/* Returns how many tensors are carried. */
static int lower_turn(Body *body, const Loop *loop, const Form *forms, Turn *turn)
{
    Value *zero = ir_dim(body->outer->b, dim_of(0));
    turn->number = body_add_input(body, zero, &zero->shape);
    for (int i = 0; i < loop->carried; i++)
        turn->carried[i] = carry_in(body, &forms[i], loop->initial[i]);
    int tensors = (int)body->operands->len;
    body_capture(body);
    body->inliner.turn = combine_turns(body->op.b, body->inliner.turn, turn->number);
    turn->continues = NULL;
    if (!body->op.b->error)
        loop->turn(body, turn, loop->context);
    if (is_always_true(body->op.b, turn->continues))
        turn->continues = NULL;
    return tensors;
}

static void add_outputs(Body *body, const Loop *loop, const Form *forms, const Turn *turn)
{
    Builder *b = body->op.b;
    Value *next = plus(b, turn->number, 1);
    Value *limit = loop->limit ? body_pass(body, loop->limit) : NULL;
    graph_add_output(b->graph, NULL, may_start(b, turn->continues, next, limit));
    graph_add_output(b->graph, NULL, next);
    for (int i = 0; i < loop->carried; i++) {
        Value *parts[MAX_FORM_PARTS];
        int count = form_flatten(b, &forms[i], turn->results[i], parts);
        for (int j = 0; j < count; j++)
            graph_add_output(b->graph, NULL, parts[j]);
    }
    for (int i = loop->carried; i < loop->carried + loop->stacked; i++) {
        if (turn->results[i]->kind != VALUE_TENSOR)
            op_invalid(&body->op, "output %d is stacked, so it must be a tensor", i);
        else if (holds_strings(turn->results[i]))
            op_unsupported(&body->op, "output %d stacks strings, which is not supported", i);
        graph_add_output(b->graph, NULL, turn->results[i]);
    }
}

static void take_results(const Call *op, const Loop *loop, const Form *forms, const Turn *turn,
                         const Node *node, Value **results)
{
    Value *const *parts = node->out + 1;
    for (int i = 0; i < loop->carried; i++) {
        results[i] = form_assemble(op->b, &forms[i], &parts);
        /* A loop may start from an optional and give a plain value. */
        if (turn->results[i]->kind != VALUE_OPTIONAL)
            results[i] = op_optional_content(op, results[i]);
    }
    Dim turns;
    bool is_counted = loop->limit && scalar_is_dim(op->b, loop->limit, &turns) &&
                      is_always_true(op->b, loop->condition) && !turn->continues;
    for (int i = loop->carried; i < loop->carried + loop->stacked; i++, parts++)
        results[i] = is_counted ? with_size(op->b, *parts, 0, dim_max(turns, dim_of(0))) : *parts;
}

bool op_loop(const Call *op, const Loop *loop, Value **results)
{
    Builder *b = op->b;
    Form *forms = op_new(op, Form, loop->carried);
    for (int i = 0; i < loop->carried && !b->error; i++)
        forms[i] = form_of(b, loop->initial[i]);
    Turn turn = { .carried = op_new(op, Value *, loop->carried),
                  .results = op_new(op, Value *, loop->carried + loop->stacked) };
    while (!b->error) {
        g_autoptr(Body) body = body_new(op, "body");
        int tensors = lower_turn(body, loop, forms, &turn);
        bool widened = false;
        for (int i = 0; i < loop->carried && body_finish(body); i++)
            widened |= form_widen(b, &forms[i], turn.results[i]);
        if (!body_finish(body) || widened)
            continue;

        add_outputs(body, loop, forms, &turn);
        if (!body_finish(body))
            break;
        Value *starts = may_start(b, loop->condition, body->operands->pdata[0], loop->limit);
        const Node *node = ir_while(b, body->builder.graph, tensors, 1 + (int)body->operands->len,
                                    body_operands(body, starts));
        if (node)
            take_results(op, loop, forms, &turn, node, results);
        break;
    }
    return !b->error;
}
