/* RNN, GRU and LSTM, and ONNX Runtime's LSTM with quantised weights (com.microsoft).
 *
 * Each direction is one recurrence. The inputs' share of every gate, with the biases, is one matrix
 * product before the loop, so that a step only multiplies the state by the recurrent weights.
 */
#include "graph/evaluate.h"
#include "ops/compose.h"
#include "ops/onnx/cells.h"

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
    if (!has_quantized_weights(op)) {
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
        has_quantized_weights(layer->op)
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
        before[i] = step.states[i] = step_pass_in(&step, initial_state(layer, i, direction), false);
    Value *share = input_share(layer, &step);
    step.gates = step_pass_in(&step, backward ? reverse_axis(b, share, 0) : share, true);
    if (active)
        active = step_pass_in(&step, backward ? reverse_axis(b, active, 0) : active, true);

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
    Value *all = slice_of(b, loop->out[0], 0, dim_of(1), steps);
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
    layer.hidden = op_dim(op, "hidden_size",
                          op_static(op, size_of(op->in[IN_R], has_quantized_weights(op) ? 1 : 2)));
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
    return lower_layer(b, op, &rnn_cell);
}

static Value *lower_gru(Builder *b, const Call *op)
{
    return lower_layer(b, op, &gru_cell);
}

static Value *lower_lstm(Builder *b, const Call *op)
{
    return lower_layer(b, op, &lstm_cell);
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
