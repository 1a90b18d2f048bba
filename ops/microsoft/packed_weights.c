/* ONNX Runtime's operators on weights of a few bits, scaled block by block (com.microsoft). */
#include "ops/delegate.h"
#include "ops/onnx/products.h"

#include <inttypes.h>

static int read_bits(const Call *op)
{
    int64_t bits = op_int(op, "bits", 4);
    if (bits == 2 || bits == 4 || bits == 8)
        return (int)bits;
    op_unsupported(op, "attribute bits is %" PRId64 ", but must be 2, 4 or 8", bits);
    return 8;
}

/* The fields of each byte, low bits first, along the last axis. */
static Value *split_bytes(Builder *b, Value *bytes, int bits)
{
    int rank = bytes->shape.rank;
    Value *shifts = ir_cast(b, times(b, ir_iota(b, dim_of(8 / bits)), bits), OM2_U8);
    Value *fields = ir_binary(b, FN_SHIFT_RIGHT, insert_axis(b, bytes, rank), shifts);
    fields = ir_binary(b, FN_AND, fields, like(b, bytes, (1 << bits) - 1));
    return merge_axes(b, fields, rank - 1, rank + 1);
}

enum { IN_WEIGHTS = 1, IN_SCALES, IN_ZERO_POINTS, IN_BLOCKS, IN_BIAS };

/* An input in whatever shape it was saved, as a matrix. */
static Value *as_matrix(const Call *op, int position, Dim rows, Dim columns)
{
    Dim count = dim_mul(rows, columns);
    if (!ir_require_equal(op->b, shape_elements(&op->in[position]->shape), count))
        return op_mismatch(op, "input %s must have %s elements", op_input_text(op, position),
                           op_dim_text(op, count));
    return ir_reshape(op->b, op->in[position], SHAPE(rows, columns));
}

/* Each row is packed into whole bytes. */
static Value *unpacked(const Call *op, int position, Dim rows, Dim columns, int bits)
{
    Builder *b = op->b;
    Value *bytes = as_matrix(op, position, rows, dim_ceil_div(columns, dim_of(8 / bits)));
    if (bytes->type != OM2_U8)
        return op_invalid(op, "input %s must have type u8", op_input_text(op, position));
    return ir_cast(b, slice_of(b, split_bytes(b, bytes, bits), 1, dim_of(0), columns), OM2_F32);
}

/* From one number for each block to one for each of `depth` weights. */
static Value *per_weight(const Call *op, Value *x, Dim depth, Dim block)
{
    Builder *b = op->b;
    if (op_require_shape(op, IN_BLOCKS, SHAPE(depth)) && op->in[IN_BLOCKS])
        return ir_gather(b, x, checked_index(b, op->in[IN_BLOCKS], size_of(x, 1)), 1);
    x = ir_broadcast(b, insert_axis(b, x, 2), SHAPE(size_of(x, 0), size_of(x, 1), block));
    return slice_of(b, merge_axes(b, x, 1, 3), 1, dim_of(0), depth);
}

static Value *lower_matmul_n_bits(Builder *b, const Call *op)
{
    int bits = read_bits(op);
    if (op_int(op, "weight_prepacked", 0) != 0)
        return op_unsupported(op, "its weights are packed for a GPU\n"
                                  "  hint: quantise the model for the CPU");
    Dim depth = dim_of(op_count(op, "K", 0)), columns = dim_of(op_count(op, "N", 0));
    Dim block = dim_of(op_count(op, "block_size", 0)), blocks = dim_ceil_div(depth, block);
    Value *weights = unpacked(op, IN_WEIGHTS, columns, dim_mul(blocks, block), bits);
    weights = slice_of(b, weights, 1, dim_of(0), depth);

    Value *zeros = op->in[IN_ZERO_POINTS];
    if (!zeros)
        zeros = like(b, weights, 1 << (bits - 1));
    else if (type_in(zeros->type, FLOATS))
        zeros = per_weight(op, as_matrix(op, IN_ZERO_POINTS, columns, blocks), depth, block);
    else
        zeros = per_weight(op, unpacked(op, IN_ZERO_POINTS, columns, blocks, bits), depth, block);
    Value *scales = per_weight(op, as_matrix(op, IN_SCALES, columns, blocks), depth, block);
    weights = ir_transpose(b, ir_mul(b, ir_sub(b, weights, zeros), scales), PERM(1, 0));
    return op_add_bias(op, op_matmul(op, op->in[0], weights), IN_BIAS);
}

/* Only what is gathered is expanded, so the table stays small. Bytes hold several fields. */
static Value *lower_gather_blocks(Builder *b, const Call *op)
{
    enum { DATA, INDICES, SCALES, ZERO_POINTS, INPUTS };
    int rank = op->in[DATA]->shape.rank;
    int taken = op_wrap_axis(op, op_int(op, "gather_axis", 0), rank);
    int blocked = op_wrap_axis(op, op_int(op, "quantize_axis", 1), rank);
    bool is_packed = op->in[DATA]->type == OM2_U8;
    if (taken == blocked || (is_packed && blocked != rank - 1))
        return op_unsupported(op,
                              "quantize_axis must differ from gather_axis and, for u8, be last");
    Value *parts[INPUTS] = { 0 };
    for (int i = 0; i < INPUTS; i++) {
        if (i == INDICES || !op->in[i])
            continue;
        if (op->in[i]->shape.rank != rank ||
            !ir_require_equal(b, size_of(op->in[i], taken), size_of(op->in[DATA], taken)))
            return op_mismatch(op, "input %s does not fit the data", op_input_text(op, i));
        parts[i] = AS_ONNX(op, "Gather", with_int(NULL, "axis", taken), op->in[i], op->in[INDICES]);
    }
    blocked += blocked > taken ? op->in[INDICES]->shape.rank - 1 : 0;
    if (is_packed) {
        int bits = read_bits(op);
        const Shape *blocks = &parts[SCALES]->shape;
        parts[DATA] = split_bytes(b, parts[DATA], bits);
        parts[ZERO_POINTS] = parts[ZERO_POINTS]
                                 ? slice_of(b, split_bytes(b, parts[ZERO_POINTS], bits), blocked,
                                            dim_of(0), size_of(parts[SCALES], blocked))
                                 : filled(b, OM2_U8, 1 << (bits - 1), blocks);
    }
    GPtrArray *attrs = with_int(NULL, "block_size", op_count(op, "block_size", 128));
    return AS_ONNX(op, "DequantizeLinear", with_int(attrs, "axis", blocked), parts[DATA],
                   parts[SCALES], parts[ZERO_POINTS]);
}

const OpDef packed_weight_ops[] = {
    { "GatherBlockQuantized", 1, NARROW_FLOATS,
      "data:any[2..] indices:index scales zero_points?:any", lower_gather_blocks,
      "bits? block_size? gather_axis? quantize_axis?", .keeps_halves = true },
    /* accuracy_level only allows less precision than we use. */
    { "MatMulNBits", 1, NARROW_FLOATS,
      "A[1..] B:byte scales zero_points?:number g_idx?:index bias?", lower_matmul_n_bits,
      .attrs = "K N accuracy_level? bits? block_size weight_prepacked?" },
    { 0 },
};
