/* One step of an RNN, a GRU or an LSTM. ops/onnx/recurrent.c builds the loop around it. */
#ifndef OPS_ONNX_CELLS_H
#define OPS_ONNX_CELLS_H

#include "ops/call.h"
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

extern const Cell rnn_cell, gru_cell, lstm_cell;

/* Passes `value` to the recurrence, and gives what the body sees of it. */
Value *step_pass_in(Step *step, Value *value, bool is_sequence);
/* Gates [first, first + count) of the last axis. */
Value *gate_range(Builder *b, const Step *step, Value *x, int first, int count);
Value *of_direction(const Step *step, int input);
/* Quantised weights are saved transposed. */
bool has_quantized_weights(const Call *op);
/* `input` is IN_W or IN_R. */
Quantized quantized_weights(const Step *step, int input);
bool resets_after_product(const Call *op);

#endif
