#include "ops/onnx/cells.h"

#include "ops/compose.h"

Value *step_pass_in(Step *step, Value *value, bool is_sequence)
{
    Shape shape = { 0 };
    append_dims(step->outer, &shape, &value->shape, is_sequence, value->shape.rank);
    step->operands[step->operand_count++] = value;
    return graph_add_input(step->body.graph, NULL, value->type, &shape);
}

Value *gate_range(Builder *b, const Step *step, Value *x, int first, int count)
{
    return slice_of(b, x, x->shape.rank - 1, dim_mul(step->hidden, dim_of(first)),
                    dim_mul(step->hidden, dim_of(count)));
}

static Value *gate(Step *step, Value *x, int index)
{
    return gate_range(&step->body, step, x, index, 1);
}

Value *of_direction(const Step *step, int input)
{
    return pick(step->outer, step->op->in[input], 0, dim_of(step->direction));
}

/* The recurrent weights of some gates, as the body sees them: [hidden, count * hidden]. */
static Value *recurrent_weights(Step *step, int first, int count)
{
    Value *all = ir_transpose(step->outer, of_direction(step, IN_R), PERM(1, 0));
    return step_pass_in(step, gate_range(step->outer, step, all, first, count), false);
}

bool has_quantized_weights(const Call *op)
{
    return type_in(op->in[IN_W]->type, BYTES);
}

Quantized quantized_weights(const Step *step, int input)
{
    int scale = input == IN_W ? IN_W_SCALE : IN_R_SCALE;
    Value *bytes = of_direction(step, input), *scales = of_direction(step, scale);
    return (Quantized){ bytes, scales, of_direction(step, scale + 1) };
}

/* The state's share of all the gates. */
static Value *state_share(Step *step, int gates)
{
    if (!has_quantized_weights(step->op))
        return ir_matmul(&step->body, step->states[0], recurrent_weights(step, 0, gates));
    Quantized weights = quantized_weights(step, IN_R);
    weights.bytes = step_pass_in(step, weights.bytes, false);
    weights.scale = step_pass_in(step, weights.scale, false);
    weights.zero_point = step_pass_in(step, weights.zero_point, false);
    Call inside = *step->op;
    inside.b = &step->body;
    return op_dynamic_matmul(&inside, step->states[0], weights);
}

static Value *activate(Step *step, int which, Value *x)
{
    return step->activations[which].apply(&step->body, x, &step->activations[which]);
}

static Value *activate_gate(Step *step, int which, Value *x)
{
    Builder *b = &step->body;
    if (op_has(step->op, "clip")) {
        double limit = op_float(step->op, "clip", 0);
        Value *low = like(b, x, -limit);
        x = clamp(b, x, low, like(b, x, limit));
    }
    return activate(step, which, x);
}

static void advance_rnn(Step *step)
{
    Value *sum = ir_add(&step->body, state_share(step, 1), step->gates);
    step->states[0] = activate_gate(step, 0, sum);
}

bool resets_after_product(const Call *op)
{
    return op_int(op, "linear_before_reset", 0) != 0;
}

static void advance_gru(Step *step)
{
    Builder *b = &step->body;
    Value *h = step->states[0], *share = NULL;
    bool resets_after = resets_after_product(step->op);
    Value *product = state_share(step, resets_after ? 3 : 2);
    Value *gates[2];
    for (int i = 0; i < 2; i++) {
        Value *recurrent = gate(step, product, i);
        gates[i] = activate_gate(step, 0, ir_add(b, recurrent, gate(step, step->gates, i)));
    }
    Value *update = gates[0], *reset = gates[1];

    if (resets_after) {
        share = gate(step, product, 2);
        if (step->op->in[IN_B]) {
            Value *bias = gate_range(step->outer, step, of_direction(step, IN_B), 5, 1);
            share = ir_add(b, share, step_pass_in(step, bias, false));
        }
        share = ir_mul(b, reset, share);
    } else {
        Value *weights = recurrent_weights(step, 2, 1);
        share = ir_matmul(b, ir_mul(b, reset, h), weights);
    }
    Value *candidate = activate_gate(step, 1, ir_add(b, share, gate(step, step->gates, 2)));
    Value *fresh = ir_mul(b, ir_sub(b, like(b, h, 1), update), candidate);
    step->states[0] = ir_add(b, fresh, ir_mul(b, update, h));
}

static Value *peeping_gate(Step *step, Value *sums, int index, Value *peepholes, Value *cell)
{
    Builder *b = &step->body;
    Value *sum = gate(step, sums, index);
    if (peepholes)
        sum = ir_add(b, sum, ir_mul(b, cell, gate(step, peepholes, index)));
    return activate_gate(step, 0, sum);
}

static void advance_lstm(Step *step)
{
    enum { INPUT, OUTPUT, FORGET, CANDIDATE };
    Builder *b = &step->body;
    Value *cell = step->states[1], *peepholes = NULL;
    Value *sums = ir_add(b, state_share(step, 4), step->gates);
    if (step->op->in[IN_PEEPHOLES])
        peepholes = step_pass_in(step, of_direction(step, IN_PEEPHOLES), false);

    Value *input = peeping_gate(step, sums, INPUT, peepholes, cell);
    Value *forget = op_flag(step->op, "input_forget", false)
                        ? ir_sub(b, like(b, input, 1), input)
                        : peeping_gate(step, sums, FORGET, peepholes, cell);
    Value *fresh = ir_mul(b, input, activate_gate(step, 1, gate(step, sums, CANDIDATE)));
    cell = ir_add(b, ir_mul(b, forget, cell), fresh);
    Value *output = peeping_gate(step, sums, OUTPUT, peepholes, cell);
    step->states[0] = ir_mul(b, output, activate(step, 2, cell));
    step->states[1] = cell;
}

const Cell rnn_cell = { 1, 1, { "Tanh" }, advance_rnn };
const Cell gru_cell = { 3, 1, { "Sigmoid", "Tanh" }, advance_gru };
const Cell lstm_cell = { 4, 2, { "Sigmoid", "Tanh", "Tanh" }, advance_lstm };
