/* RNN, GRU and LSTM, and ONNX Runtime's LSTM with quantised weights (com.microsoft).
 *
 * Each direction is one recurrence. The inputs' share of every gate, with the biases, is one matrix
 * product before the loop, so that a step only multiplies the state by the recurrent weights.
 */
#include "graph/evaluate.h"
#include "ops/call.h"
#include "ops/compose.h"
#include "ops/onnx/activation.h"
#include "ops/onnx/products.h"

enum { IN_X, IN_W, IN_R, IN_B, IN_LENGTHS, IN_INITIAL_STATES, IN_PEEPHOLES = 7 };
/* Each scale is followed by its zero point. */
enum { IN_W_SCALE = 8, IN_R_SCALE = 10 };
enum { MAX_STATES = 2, MAX_ACTIVATIONS = 3, MAX_OPERANDS = 10 };

/* One direction's loop body, while it is being built. */
typedef struct Step {
    const Call *op;
    Builder *outer, body;
    int direction;
    Dim hidden;
    const Activation *activations;
    Value *states[MAX_STATES];
    Value *gates; /* the inputs' share: [batch, gates * hidden] */
    Value *operands[MAX_OPERANDS];
    int operand_count;
} Step;

typedef struct Cell {
    int gates, states;
    const char *activations[MAX_ACTIVATIONS + 1];
    void (*advance)(Step *step); /* replaces the states */
} Cell;

/* Passes `value` to the recurrence, and gives what the body sees of it. */
static Value *pass_in(Step *step, Value *value, bool is_sequence)
{
    Shape shape = { 0 };
    append_dims(step->outer, &shape, &value->shape, is_sequence, value->shape.rank);
    step->operands[step->operand_count++] = value;
    return graph_add_input(step->body.graph, NULL, value->type, &shape);
}

/* Gates [first, first + count) of the last axis. */
static Value *gate_range(Builder *b, const Step *step, Value *x, int first, int count)
{
    return ir_slice(b, x, x->shape.rank - 1, dim_mul(step->hidden, dim_of(first)),
                    dim_mul(step->hidden, dim_of(count)), 1);
}

static Value *gate(Step *step, Value *x, int index)
{
    return gate_range(&step->body, step, x, index, 1);
}

static Value *of_direction(const Step *step, int input)
{
    return pick(step->outer, step->op->in[input], 0, dim_of(step->direction));
}

/* The recurrent weights of some gates, as the body sees them: [hidden, count * hidden]. */
static Value *recurrent_weights(Step *step, int first, int count)
{
    Value *all = ir_transpose(step->outer, of_direction(step, IN_R), PERM(1, 0));
    return pass_in(step, gate_range(step->outer, step, all, first, count), false);
}

/* Quantised weights are saved transposed. */
static bool is_quantized(const Call *op)
{
    return type_in(op->in[IN_W]->type, BYTES);
}

static Quantized quantized_weights(const Step *step, int input)
{
    int scale = input == IN_W ? IN_W_SCALE : IN_R_SCALE;
    Value *bytes = of_direction(step, input), *scales = of_direction(step, scale);
    return (Quantized){ bytes, scales, of_direction(step, scale + 1) };
}

/* The state's share of all the gates. */
static Value *state_share(Step *step, int gates)
{
    if (!is_quantized(step->op))
        return ir_matmul(&step->body, step->states[0], recurrent_weights(step, 0, gates));
    Quantized weights = quantized_weights(step, IN_R);
    weights.bytes = pass_in(step, weights.bytes, false);
    weights.scale = pass_in(step, weights.scale, false);
    weights.zero_point = pass_in(step, weights.zero_point, false);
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

static bool resets_after_product(const Call *op)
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
            share = ir_add(b, share, pass_in(step, bias, false));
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
        peepholes = pass_in(step, of_direction(step, IN_PEEPHOLES), false);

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

/* One operator, in time-major layout. */
typedef struct Layer {
    const Call *op;
    const Cell *cell;
    bool batch_first;
    int directions;
    Dim hidden;
    Value *x;      /* [steps, batch, inputs] */
    Value *active; /* [steps, batch, 1], or NULL if every sequence is whole */
    Activation activations[2][MAX_ACTIVATIONS];
} Layer;

/* The lists of alphas and betas are used up in order, by the activations that take them. */
static void read_activations(Layer *layer)
{
    const Call *op = layer->op;
    int each = (int)g_strv_length((char **)layer->cell->activations);
    int wanted = each * layer->directions, alphas_used = 0, betas_used = 0;
    const Attr *names = op_attr(op, "activations", ATTR_STRING, true);
    int given = names ? names->count : 0;
    /* RNN's default, which exporters copy, has two names whatever the direction. */
    if (given > 0 && !(each == 1 && given == 2) &&
        !op_require_count(op, "activations", given, wanted))
        return;
    FloatList alphas = op_floats(op, "activation_alpha"), betas = op_floats(op, "activation_beta");
    for (int i = 0; i < wanted; i++) {
        const char *name = given > 0 ? names->strings[i] : layer->cell->activations[i % each];
        const Activation *found = activation_find(name);
        if (!found) {
            op_invalid(op, "there is no activation named %s", op_quote(op, name));
            return;
        }
        Activation *activation = &layer->activations[i / each][i % each];
        *activation = *found;
        if (found->parameters >= 1 && alphas_used < alphas.count)
            activation->alpha = alphas.items[alphas_used++];
        if (found->parameters >= 2 && betas_used < betas.count)
            activation->beta = betas.items[betas_used++];
    }
}

static void check_weights(const Layer *layer, int input, Dim depth, Dim width)
{
    const Call *op = layer->op;
    Dim directions = dim_of(layer->directions);
    if (!is_quantized(op)) {
        op_require_shape(op, input, SHAPE(directions, width, depth));
        return;
    }
    int scale = input == IN_W ? IN_W_SCALE : IN_R_SCALE;
    op_require_shape(op, input, SHAPE(directions, depth, width));
    for (int i = scale; i <= scale + 1; i++)
        op_require_shape(op, i,
                         op->in[i]->shape.rank == 1 ? SHAPE(directions) : SHAPE(directions, width));
}

static void check_shapes(const Layer *layer)
{
    const Call *op = layer->op;
    Dim directions = dim_of(layer->directions), batch = size_of(layer->x, 1);
    Dim hidden = layer->hidden, width = dim_mul(hidden, dim_of(layer->cell->gates));
    check_weights(layer, IN_W, size_of(layer->x, 2), width);
    check_weights(layer, IN_R, hidden, width);
    op_require_shape(op, IN_B, SHAPE(directions, dim_add(width, width)));
    op_require_shape(op, IN_LENGTHS, SHAPE(batch));
    op_require_shape(op, IN_PEEPHOLES, SHAPE(directions, dim_mul(hidden, dim_of(3))));
    for (int i = 0; i < layer->cell->states; i++)
        op_require_shape(op, IN_INITIAL_STATES + i,
                         layer->batch_first ? SHAPE(batch, directions, hidden)
                                            : SHAPE(directions, batch, hidden));
    if (op_float(op, "clip", 1) <= 0)
        op_invalid(op, "attribute clip must be positive");
}

/* [batch, 1]. One that is negative or above the number of steps is a fault. */
static Value *sequence_lengths(const Layer *layer)
{
    Builder *b = layer->op->b;
    return insert_axis(b, checked_length(b, layer->op->in[IN_LENGTHS], size_of(layer->x, 0)), 1);
}

static Value *active_steps(const Layer *layer)
{
    Builder *b = layer->op->b;
    Value *lengths = layer->op->in[IN_LENGTHS];
    double length = 0;
    if (!lengths ||
        (value_is_uniform(lengths, &length) && dim_is(size_of(layer->x, 0), (int64_t)length)))
        return NULL;
    Value *time = positions_along(b, &layer->x->shape, 0);
    return ir_less(b, time, sequence_lengths(layer));
}

static Value *input_share(const Layer *layer, const Step *step)
{
    Builder *b = step->outer;
    int gates = layer->cell->gates;
    Value *share =
        is_quantized(layer->op)
            ? op_dynamic_matmul(layer->op, layer->x, quantized_weights(step, IN_W))
            : ir_matmul(b, layer->x, ir_transpose(b, of_direction(step, IN_W), PERM(1, 0)));
    if (!layer->op->in[IN_B])
        return share;
    /* The recurrent bias of GRU's last gate may have to wait for the reset. */
    int waiting = resets_after_product(layer->op);
    Value *biases = of_direction(step, IN_B);
    Value *recurrent = gate_range(b, step, biases, gates, gates - waiting);
    if (waiting)
        recurrent = ir_pad(b, recurrent, like(b, biases, 0), 0, dim_of(0), layer->hidden);
    return ir_add(b, share, ir_add(b, gate_range(b, step, biases, 0, gates), recurrent));
}

static Value *initial_state(const Layer *layer, int state, int direction)
{
    Builder *b = layer->op->b;
    Value *given = layer->op->in[IN_INITIAL_STATES + state];
    if (given)
        return pick(b, given, layer->batch_first, dim_of(direction));
    return filled(b, layer->x->type, 0, SHAPE(size_of(layer->x, 1), layer->hidden));
}

/* A state stands still outside its sequence, so a backward pass starts at each one's own end. */
static const Node *run_direction(const Layer *layer, int direction, bool backward)
{
    Builder *b = layer->op->b;
    int states = layer->cell->states;
    g_autoptr(Graph) body = ir_new_body(b, "step");
    Step step = { layer->op,
                  b,
                  { .graph = body, .origin = b->origin },
                  direction,
                  layer->hidden,
                  .activations = layer->activations[direction] };
    Value *before[MAX_STATES], *active = layer->active;
    for (int i = 0; i < states; i++)
        before[i] = step.states[i] = pass_in(&step, initial_state(layer, i, direction), false);
    Value *share = input_share(layer, &step);
    step.gates = pass_in(&step, backward ? reverse_axis(b, share, 0) : share, true);
    if (active)
        active = pass_in(&step, backward ? reverse_axis(b, active, 0) : active, true);

    layer->cell->advance(&step);
    for (int i = 0; i < states; i++)
        graph_add_output(body, NULL,
                         active ? ir_where(&step.body, active, step.states[i], before[i])
                                : step.states[i]);
    if (!builder_finish(&step.body, b->error ? NULL : &b->error))
        return NULL;
    return ir_recurrence(b, body, states, active ? 2 : 1, step.operand_count, step.operands);
}

/* Gives one direction's part of each output: every step's h, and then the final states. */
static void collect_outputs(const Layer *layer, const Node *loop, bool backward, Value **outputs)
{
    Builder *b = layer->op->b;
    Dim steps = size_of(layer->x, 0);
    Value *zero = like(b, layer->x, 0);
    Value *all = ir_slice(b, loop->out[0], 0, dim_of(1), steps, 1);
    all = backward ? reverse_axis(b, all, 0) : all;
    outputs[0] = layer->active ? ir_where(b, layer->active, all, zero) : all;
    for (int i = 0; i < layer->cell->states; i++) {
        outputs[1 + i] = pick(b, loop->out[i], 0, steps);
        if (layer->active) {
            Value *lengths = sequence_lengths(layer);
            outputs[1 + i] =
                ir_where(b, ir_less(b, like(b, lengths, 0), lengths), outputs[1 + i], zero);
        }
    }
}

static Value *lower_layer(Builder *b, const Call *op, const Cell *cell)
{
    enum { FORWARD, REVERSE, BIDIRECTIONAL };
    int direction = op_choice(op, "direction", "forward reverse bidirectional");
    Layer layer = { op, cell, op_flag(op, "layout", false),
                    .directions = direction == BIDIRECTIONAL ? 2 : 1 };
    layer.hidden =
        op_dim(op, "hidden_size", op_static(op, size_of(op->in[IN_R], is_quantized(op) ? 1 : 2)));
    layer.x = move_axis(b, op->in[IN_X], layer.batch_first, 0);
    read_activations(&layer);
    check_shapes(&layer);
    if (b->error)
        return NULL;
    layer.active = active_steps(&layer);

    Value *parts[2][1 + MAX_STATES] = { 0 };
    for (int i = 0; i < layer.directions; i++) {
        bool backward = direction == REVERSE || i == 1;
        const Node *loop = run_direction(&layer, i, backward);
        if (!loop)
            return NULL;
        collect_outputs(&layer, loop, backward, parts[i]);
    }
    for (int output = 0; output <= cell->states; output++) {
        int axis = (output == 0) + layer.batch_first;
        Value *joined[2];
        for (int i = 0; i < layer.directions; i++) {
            Value *part = parts[i][output];
            joined[i] =
                insert_axis(b, output == 0 ? move_axis(b, part, 0, layer.batch_first) : part, axis);
        }
        op->out[output] = layer.directions == 1 ? joined[0] : ir_concat(b, 2, joined, axis);
    }
    return op->out[0];
}

static Value *lower_rnn(Builder *b, const Call *op)
{
    static const Cell cell = { 1, 1, { "Tanh" }, advance_rnn };
    return lower_layer(b, op, &cell);
}

static Value *lower_gru(Builder *b, const Call *op)
{
    static const Cell cell = { 3, 1, { "Sigmoid", "Tanh" }, advance_gru };
    return lower_layer(b, op, &cell);
}

static Value *lower_lstm(Builder *b, const Call *op)
{
    static const Cell cell = { 4, 2, { "Sigmoid", "Tanh", "Tanh" }, advance_lstm };
    return lower_layer(b, op, &cell);
}

#define LAYER_INPUTS "X[3] W R[3] B? sequence_lens?:index initial_h?"
#define CELL_ATTRS "activation_alpha? activation_beta? activations? clip? direction? hidden_size? "
#define LAYER_ATTRS CELL_ATTRS "layout?@14.. output_sequence?@..6"

const OpDef recurrent_ops[] = {
    { "GRU", 1, FLOATS, LAYER_INPUTS, lower_gru, LAYER_ATTRS " linear_before_reset?",
      .outputs = "Y? Y_h?" },
    { "LSTM", 1, FLOATS, LAYER_INPUTS " initial_c? P?", lower_lstm, LAYER_ATTRS " input_forget?",
      .outputs = "Y? Y_h? Y_c?" },
    { "RNN", 1, FLOATS, LAYER_INPUTS, lower_rnn, LAYER_ATTRS, .outputs = "Y? Y_h?" },
    { 0 },
};

const OpDef quantized_recurrent_ops[] = {
    { "DynamicQuantizeLSTM", 1, TYPE_BIT(OM2_F32),
      "X[3] W:byte R:byte[3] B? sequence_lens?:index initial_h? initial_c? P? W_scale "
      "W_zero_point:byte R_scale R_zero_point:byte",
      lower_lstm, CELL_ATTRS "input_forget?", .outputs = "Y? Y_h? Y_c?" },
    { 0 },
};
