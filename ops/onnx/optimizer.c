/* One step of training. After the rate and the step's number, the inputs are all the tensors, then
 * all their gradients, then each kind of state; the outputs are the same without the gradients. */
#include "ops/call.h"
#include "ops/compose.h"

enum { FIRST_TENSOR = 2, MAX_STATES = 2 };

typedef struct Update {
    Value *rate, *step; /* f64 scalars */
    Value *x, *gradient, *states[MAX_STATES];
} Update;

typedef void Optimizer(const Call *op, Update *it);

static void descend(Builder *b, Update *it, Value *rate, Value *direction)
{
    it->x = ir_sub(b, it->x, ir_mul(b, ir_cast(b, rate, it->x->type), direction));
}

static Value *over_root(const Call *op, Value *x, Value *squares)
{
    Builder *b = op->b;
    return ir_div(b, x, plus(b, ir_unary(b, FN_SQRT, squares), op_float(op, "epsilon", 1e-6F)));
}

static Value *unless_first(Builder *b, const Update *it, Value *later)
{
    Value *is_later = ir_less(b, like(b, it->step, 0), it->step);
    return ir_where(b, is_later, later, like(b, later, 1));
}

static void adagrad(const Call *op, Update *it)
{
    Builder *b = op->b;
    it->states[0] = ir_add(b, it->states[0], ir_mul(b, it->gradient, it->gradient));
    Value *decay = plus(b, times(b, it->step, op_float(op, "decay_factor", 0)), 1);
    descend(b, it, ir_div(b, it->rate, decay), over_root(op, it->gradient, it->states[0]));
}

static void adam(const Call *op, Update *it)
{
    Builder *b = op->b;
    double decays[] = { op_float(op, "alpha", 0.9F), op_float(op, "beta", 0.999F) };
    Value *moments[] = { it->gradient, ir_mul(b, it->gradient, it->gradient) }, *filled_shares[2];
    for (int i = 0; i < 2; i++) {
        Value *kept = times(b, it->states[i], decays[i]);
        it->states[i] = ir_add(b, kept, times(b, moments[i], 1 - decays[i]));
        Value *empty_share = ir_binary(b, FN_POW, like(b, it->step, decays[i]), it->step);
        filled_shares[i] = plus(b, times(b, empty_share, -1), 1);
    }
    Value *correction = ir_div(b, ir_unary(b, FN_SQRT, filled_shares[1]), filled_shares[0]);
    Value *rate = ir_mul(b, it->rate, unless_first(b, it, correction));
    descend(b, it, rate, over_root(op, it->states[0], it->states[1]));
    it->x = times(b, it->x, 1 - op_float(op, "norm_coefficient_post", 0));
}

static void momentum(const Call *op, Update *it)
{
    Builder *b = op->b;
    double alpha = op_float(op, "alpha", 0);
    Value *share = unless_first(b, it, like(b, it->x, op_float(op, "beta", 0)));
    Value *kept = times(b, it->states[0], alpha);
    Value *direction = it->states[0] = ir_add(b, kept, ir_mul(b, share, it->gradient));
    if (op_choice(op, "mode", "standard nesterov"))
        direction = ir_add(b, it->gradient, times(b, direction, alpha));
    descend(b, it, it->rate, direction);
}

static Value *optimize(Builder *b, const Call *op, Optimizer *optimizer, int states)
{
    int given = op->input_count - FIRST_TENSOR, count = given / (2 + states);
    if (given % (2 + states) != 0)
        return op_invalid(op, "needs %d inputs for each tensor, but has %d", 2 + states, given);
    if (!op_require_count(op, "the list of outputs", op->output_count, count * (1 + states)))
        return NULL;
    Update it = { .rate = ir_cast(b, op_scalar_input(op, 0), OM2_F64) };
    it.step = ir_cast(b, op_scalar_input(op, 1), OM2_F64);
    for (int i = 0; i < count; i++) {
        Value **in = op->in + FIRST_TENSOR + i;
        it.x = in[0];
        it.gradient = ir_add(b, times(b, it.x, op_float(op, "norm_coefficient", 0)), in[count]);
        for (int j = 0; j < states; j++)
            it.states[j] = in[(ptrdiff_t)(2 + j) * count];
        optimizer(op, &it);
        op->out[i] = it.x;
        for (int j = 0; j < states; j++)
            op->out[(1 + j) * count + i] = it.states[j];
    }
    return op->out[0];
}

static Value *lower_adagrad(Builder *b, const Call *op)
{
    return optimize(b, op, adagrad, 1);
}

static Value *lower_adam(Builder *b, const Call *op)
{
    return optimize(b, op, adam, 2);
}

static Value *lower_momentum(Builder *b, const Call *op)
{
    return optimize(b, op, momentum, 1);
}

#define STEP_INPUTS "R:float T:index inputs*"

const OpDef optimizer_ops[] = {
    { "Adagrad", 1, FULL_FLOATS, STEP_INPUTS, lower_adagrad,
      "decay_factor? epsilon? norm_coefficient?", .outputs = "outputs*" },
    { "Adam", 1, FULL_FLOATS, STEP_INPUTS, lower_adam,
      "alpha? beta? epsilon? norm_coefficient? norm_coefficient_post?", .outputs = "outputs*" },
    { "Momentum", 1, FULL_FLOATS, STEP_INPUTS, lower_momentum, "alpha beta mode norm_coefficient",
      .outputs = "outputs*" },
    { 0 },
};
