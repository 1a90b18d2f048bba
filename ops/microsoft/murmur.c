/* ONNX Runtime's MurmurHash3 (com.microsoft), which scikit-learn's FeatureHasher exports: Austin
 * Appleby's hash of 32 bits. A word is an i64 that holds 32 bits, so that -1 can mean none. */
#include "ops/automaton.h"
#include "ops/compose.h"
#include "ops/strings.h"

static Value *low_word(Builder *b, Value *x)
{
    return ir_binary(b, FN_AND, x, like(b, x, UINT32_MAX));
}

static Value *moved_right(Builder *b, Value *x, int bits)
{
    return ir_binary(b, FN_SHIFT_RIGHT, x, like(b, x, bits));
}

static Value *rotated_left(Builder *b, Value *x, int bits)
{
    return low_word(b, ir_add(b, times(b, x, 1 << bits), moved_right(b, x, 32 - bits)));
}

static Value *mixed_with(Builder *b, Value *hash, Value *word)
{
    word = rotated_left(b, low_word(b, times(b, word, 0xCC9E2D51)), 15);
    return ir_binary(b, FN_XOR, hash, low_word(b, times(b, word, 0x1B873593)));
}

static Value *take_word(Builder *b, Value *hash, Value *word, Value *unused G_GNUC_UNUSED)
{
    Value *next = plus(b, times(b, rotated_left(b, mixed_with(b, hash, word), 13), 5), 0xE6546B64);
    return ir_where(b, is_negative(b, word), hash, low_word(b, next));
}

/* Of the first lengths[n, 1] bytes of words[n, width], after which they are zeros. */
static Value *hash_words(Builder *b, Value *words, Value *lengths, uint32_t seed)
{
    Value *whole = moved_right(b, lengths, 2), *column = ir_iota(b, size_of(words, 1));
    Value *tail = ir_where(b, ir_equal(b, column, whole), words, like(b, words, 0));
    words = ir_where(b, ir_less(b, column, whole), words, like(b, words, -1));
    Value *hash = slice_of(b, scan_columns(b, seed, words, NULL, take_word), 1,
                           dim_sub(size_of(words, 1), dim_of(1)), dim_of(1));
    hash = mixed_with(b, hash, ir_reduce(b, FN_ADD, tail, AXIS_BIT(1)));
    hash = ir_binary(b, FN_XOR, hash, lengths);
    static const struct {
        int shift;
        uint32_t factor;
    } rounds[] = { { 16, 0x85EBCA6B }, { 13, 0xC2B2AE35 }, { 16, 1 } };
    for (size_t i = 0; i < G_N_ELEMENTS(rounds); i++) {
        hash = ir_binary(b, FN_XOR, hash, moved_right(b, hash, rounds[i].shift));
        hash = low_word(b, times(b, hash, rounds[i].factor));
    }
    return hash;
}

static Value *hash_strings(Builder *b, const Value *x, uint32_t seed)
{
    Value *rows = strings_rows(b, x);
    Dim four = dim_of(4), width = dim_ceil_div(size_of(rows, 1), four);
    Value *bytes = split_axis(b, with_width(b, rows, dim_mul(width, four)), 1, width, four);
    bytes = ir_binary(b, FN_SHIFT_LEFT, ir_cast(b, bytes, OM2_I64), times(b, ir_iota(b, four), 8));
    Value *is_used = ir_cast(b, ir_cast(b, rows, OM2_BOOL), OM2_I64);
    return hash_words(b, fold_axis(b, FN_ADD, bytes, 2), ir_reduce(b, FN_ADD, is_used, AXIS_BIT(1)),
                      seed);
}

static Value *hash_numbers(Builder *b, Value *x, uint32_t seed)
{
    int size = (int)om2_type_size(x->type);
    x = insert_axis(b, merge_axes(b, x, 0, x->shape.rank), 1);
    x = ir_cast(b, ir_bitcast(b, x, size == 4 ? OM2_I32 : OM2_I64), OM2_I64);
    x = ir_binary(b, FN_SHIFT_RIGHT, x, times(b, ir_iota(b, dim_of(size / 4)), 32));
    return hash_words(b, low_word(b, x), like(b, x, size), seed);
}

static Value *lower_murmur_hash(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    uint32_t seed = (uint32_t)op_int(op, "seed", 0);
    Value *hash = holds_strings(x) ? hash_strings(b, x, seed) : hash_numbers(b, x, seed);
    return ir_cast(b, ir_reshape(b, hash, &x->shape),
                   op_flag(op, "positive", true) ? OM2_U32 : OM2_I32);
}

const OpDef murmur_ops[] = {
    { "MurmurHash3", 1, (WIDE_NUMBERS & ~HALF_FLOATS) | STRINGS, "X", lower_murmur_hash,
      .attrs = "positive? seed?" },
    { 0 },
};
