/* Random numbers, as a hash of each element's position, the seed, the node and the turn of any
 * enclosing loops. A package has no state, so the same input always gives the same output. */
#include "ops/compose.h"
#include "ops/operands.h"

/* As many as an f32 holds exactly. */
enum { FRACTION_BITS = 24 };

static Value *word(Builder *b, uint64_t bits)
{
    return ir_cast(b, ir_int_scalar(b, OM2_I64, (int64_t)bits), OM2_U64);
}

static Value *shifted(Builder *b, Value *x, int count)
{
    return ir_binary(b, FN_SHIFT_RIGHT, x, word(b, count));
}

/* Output `position` of the SplitMix64 generator that starts from `state`. */
static Value *split_mix(Builder *b, Value *state, Value *position)
{
    Value *x = ir_cast(b, position, OM2_U64);
    x = ir_add(b, ir_mul(b, x, word(b, 0x9E3779B97F4A7C15)), state);
    x = ir_binary(b, FN_XOR, x, shifted(b, x, 30));
    x = ir_mul(b, x, word(b, 0xBF58476D1CE4E5B9));
    x = ir_binary(b, FN_XOR, x, shifted(b, x, 27));
    x = ir_mul(b, x, word(b, 0x94D049BB133111EB));
    return ir_binary(b, FN_XOR, x, shifted(b, x, 31));
}

static Value *random_bits(const Call *op, const Shape *shape)
{
    Builder *b = op->b;
    const char *name = op->node->origin.name;
    double seed = op_float(op, "seed", 0);
    uint64_t key = 0;
    memcpy(&key, &seed, sizeof key);
    /* Names may repeat, and so may ids in different subgraphs. */
    key ^= (uint64_t)op->node->id << 32 ^ g_str_hash(name ? name : "");
    Value *turn = op->inliner->turn ? op->inliner->turn : ir_dim(b, dim_of(0));
    Value *state = split_mix(b, word(b, key), turn);
    return ir_reshape(b, split_mix(b, state, ir_iota(b, shape_elements(shape))), shape);
}

/* In [0, 1). Draws 0 and 1 from the same bits are independent. */
static Value *fraction(Builder *b, Value *bits, int draw)
{
    Value *field = shifted(b, bits, draw * FRACTION_BITS);
    field = ir_binary(b, FN_AND, field, word(b, (1 << FRACTION_BITS) - 1));
    return times(b, ir_cast(b, field, OM2_F32), 1.0 / (1 << FRACTION_BITS));
}

static Value *bits_of_result(const Call *op)
{
    Shape shape = op->in[0] ? op->in[0]->shape : op_shape(op, "shape");
    return random_bits(op, &shape);
}

/* factor * x + offset, in the type that the node asks for. */
static Value *spread(const Call *op, Value *x, double factor, double offset)
{
    Om2Type usual = op->in[0] ? op->type : OM2_F32;
    Om2Type type =
        op_element_type(op, "dtype", type_in(usual, FLOATS) ? usual : OM2_NO_TYPE, FLOATS);
    x = ir_cast(op->b, x, type == OM2_F64 ? type : OM2_F32);
    return ir_cast(op->b, plus(op->b, times(op->b, x, factor), offset), type);
}

static Value *lower_uniform(Builder *b, const Call *op)
{
    double low = op_float(op, "low", 0), high = op_float(op, "high", 1);
    return spread(op, fraction(b, bits_of_result(op), 0), high - low, low);
}

/* The Box-Muller transform. */
static Value *lower_normal(Builder *b, const Call *op)
{
    double centre = op_float(op, "mean", 0), deviation = op_float(op, "scale", 1);
    Value *bits = bits_of_result(op);
    Value *positive = plus(b, fraction(b, bits, 0), 1.0 / (1 << FRACTION_BITS));
    Value *radius = ir_unary(b, FN_SQRT, times(b, ir_unary(b, FN_LOG, positive), -2));
    Value *cosine = ir_unary(b, FN_COS, times(b, fraction(b, bits, 1), 2 * G_PI));
    return spread(op, ir_mul(b, radius, cosine), deviation, centre);
}

static Value *lower_bernoulli(Builder *b, const Call *op)
{
    Value *draws = fraction(b, bits_of_result(op), 0);
    Value *hits = ir_less(b, draws, ir_cast(b, op->in[0], OM2_F32));
    return ir_cast(b, hits, op_element_type(op, "dtype", op->type, ALL_TYPES));
}

/* Each sample is the first class at which the running sum of probabilities passes a draw. */
static Value *lower_multinomial(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    Dim classes = size_of(x, 1), samples = dim_of(op_count(op, "sample_size", 1));
    op_require_at_least(op, classes, dim_of(1), "there must be a class to draw");
    Value *sums = insert_axis(b, ir_scan(b, FN_ADD, softmax(b, x, AXIS_BIT(1)), 1), 1);
    Value *draws = fraction(b, random_bits(op, SHAPE(size_of(x, 0), samples, dim_of(1))), 0);
    draws = ir_mul(b, ir_cast(b, draws, x->type), ir_reduce(b, FN_MAX, sums, AXIS_BIT(2)));
    Value *passed = ir_cast(b, ir_binary(b, FN_LESS_EQUAL, sums, draws), OM2_I64);
    Value *chosen = fold_axis(b, FN_ADD, passed, 2);
    TypeSet allowed = TYPE_BIT(OM2_I32) | TYPE_BIT(OM2_I64);
    return ir_cast(b, chosen, op_element_type(op, "dtype", OM2_I32, allowed));
}

static Value *lower_dropout(Builder *b, const Call *op)
{
    Value *x = op->in[0], *kept = filled(b, OM2_BOOL, 1, &x->shape);
    Value *trains = op->in[2]
                        ? op_scalar_input(op, 2)
                        : ir_scalar(b, OM2_BOOL, op->opset < 7 && !op_flag(op, "is_test", false));
    if (!scalar_is(b, trains, 0)) {
        Om2Type type = x->type == OM2_F64 ? OM2_F64 : OM2_F32;
        Value *ratio = op->in[1] ? ir_cast(b, op_scalar_input(op, 1), type)
                                 : ir_scalar(b, type, op_float(op, "ratio", 0.5));
        Value *zero = like(b, ratio, 0), *draws = fraction(b, bits_of_result(op), 0);
        ratio = ir_where(b, trains, ratio, zero);
        kept = ir_binary(b, FN_LESS_EQUAL, ratio, ir_cast(b, draws, type));
        Value *scaled = ir_div(b, ir_cast(b, x, type), ir_sub(b, like(b, ratio, 1), ratio));
        x = ir_cast(b, ir_where(b, kept, scaled, zero), x->type);
    }
    op->out[1] = ir_cast(b, kept, op->opset < 10 ? x->type : OM2_BOOL);
    return x;
}

const OpDef random_ops[] = {
    { "Bernoulli", 15, FLOATS, "input", lower_bernoulli, "dtype? seed?", .keeps_halves = true },
    { "Dropout", 1, ANY_FLOATS, "data ratio?:float@12.. training_mode?:bool@12..", lower_dropout,
      "is_test?@..6 ratio?@..11 seed?@12..", "output mask?", .keeps_halves = true },
    { "Multinomial", 7, FLOATS, "input[2]", lower_multinomial,
      .attrs = "dtype? sample_size? seed?" },
    { "RandomNormal", 1, FLOATS, "", lower_normal, .attrs = "dtype? mean? scale? seed? shape" },
    { "RandomNormalLike", 1, ALL_TYPES, "input", lower_normal, "dtype? mean? scale? seed?",
      .keeps_halves = true },
    { "RandomUniform", 1, FLOATS, "", lower_uniform, .attrs = "dtype? high? low? seed? shape" },
    { "RandomUniformLike", 1, ALL_TYPES, "input", lower_uniform, "dtype? high? low? seed?",
      .keeps_halves = true },
    { 0 },
};
