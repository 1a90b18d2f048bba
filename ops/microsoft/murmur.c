/* ONNX Runtime's MurmurHash3, which scikit-learn's FeatureHasher exports. */
#include "ops/text/strings.h"

static Value *hash_numbers(Builder *b, Value *x, Value *seed)
{
    int64_t size = (int64_t)om2_type_size(x->type);
    Value *bits = ir_cast(b, ir_bitcast(b, x, size == 4 ? OM2_I32 : OM2_I64), OM2_I64);
    return ir_text(b, TEXT_HASH_BITS, (Value *[]){ bits, seed, ir_dim(b, dim_of(size)) });
}

static Value *lower_murmur_hash(Builder *b, const Call *op)
{
    Value *x = op->in[0], *seed = ir_int_scalar(b, OM2_I64, op_int(op, "seed", 0));
    Value *hash = holds_strings(x) ? ir_text(b, TEXT_HASH, (Value *[]){ STRING_PARTS(x), seed })
                                   : hash_numbers(b, x, seed);
    return ir_cast(b, hash, op_flag(op, "positive", true) ? OM2_U32 : OM2_I32);
}

const OpDef murmur_ops[] = {
    { "MurmurHash3", 1, (WIDE_NUMBERS & ~HALF_FLOATS) | STRINGS, "X", lower_murmur_hash,
      .attrs = "positive? seed?" },
    { 0 },
};
