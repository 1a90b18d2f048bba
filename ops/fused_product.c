/* ONNX Runtime's matrix products (com.microsoft). */
#include "ops/delegate.h"
#include "ops/products.h"

#include <inttypes.h>

static Value *turned_operand(const Call *op, int position, const char *batch, const char *matrix)
{
    Value *x = op->in[position];
    int rank = x->shape.rank;
    if (rank >= 2 && op_flag(op, batch, false))
        x = move_axis(op->b, x, 0, rank - 2);
    return rank >= 2 && op_flag(op, matrix, false) ? move_axis(op->b, x, rank - 1, rank - 2) : x;
}

static Value *lower_fused_matmul(Builder *b, const Call *op)
{
    Value *x = turned_operand(op, 0, "transBatchA", "transA");
    Value *y = turned_operand(op, 1, "transBatchB", "transB");
    return times(b, op_matmul(op, x, y), op_float(op, "alpha", 1));
}

Value *op_scaled_matmul(const Call *op, Value *const operands[2], Value *const scales[2],
                        Value *const zero_points[2])
{
    Builder *b = op->b;
    Value *sums = AS_ONNX(op, "MatMulInteger", NULL, operands[0], operands[1], zero_points[0],
                          zero_points[1]);
    return ir_mul(b, ir_cast(b, sums, OM2_F32), ir_mul(b, scales[0], scales[1]));
}

static Value *lower_matmul_integer_to_float(Builder *b, const Call *op)
{
    (void)b;
    return op_add_bias(op, op_scaled_matmul(op, &op->in[0], &op->in[2], &op->in[4]), 6);
}

static Value *lower_dynamic_quantize_matmul(Builder *b, const Call *op)
{
    (void)b;
    Value *x[3];
    as_onnx_into(op, "DynamicQuantizeLinear", NULL, 1, op->in, 3, x);
    Value *y = op_scaled_matmul(op, (Value *[]){ x[0], op->in[1] }, (Value *[]){ x[1], op->in[2] },
                                (Value *[]){ x[2], op->in[3] });
    return op_add_bias(op, y, 4);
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

/* Each row is packed into whole bytes, low bits first. */
static Value *unpacked(const Call *op, int position, Dim rows, Dim columns, int64_t bits)
{
    Builder *b = op->b;
    Dim per_byte = dim_of(8 / bits);
    Value *bytes =
        insert_axis(b, as_matrix(op, position, rows, dim_ceil_div(columns, per_byte)), 2);
    if (bytes->type != OM2_U8)
        return op_invalid(op, "input %s must have type u8", op_input_text(op, position));
    Value *shifts = ir_cast(b, times(b, ir_iota(b, per_byte), (double)bits), OM2_U8);
    Value *fields = ir_binary(b, FN_SHIFT_RIGHT, bytes, shifts);
    fields = ir_binary(b, FN_AND, fields, like(b, bytes, (1 << bits) - 1));
    return ir_cast(b, slice_of(b, merge_axes(b, fields, 1, 3), 1, dim_of(0), columns), OM2_F32);
}

/* From one number for each block to one for each of `depth` weights. */
static Value *per_weight(const Call *op, Value *x, Dim depth, Dim block)
{
    Builder *b = op->b;
    if (op_require_shape(op, IN_BLOCKS, SHAPE(depth)) && op->in[IN_BLOCKS])
        return ir_gather(b, x, ir_cast(b, op->in[IN_BLOCKS], OM2_I64), 1);
    x = ir_broadcast(b, insert_axis(b, x, 2), SHAPE(size_of(x, 0), size_of(x, 1), block));
    return slice_of(b, merge_axes(b, x, 1, 3), 1, dim_of(0), depth);
}

static Value *lower_matmul_n_bits(Builder *b, const Call *op)
{
    int64_t bits = op_int(op, "bits", 4);
    if (bits != 2 && bits != 4 && bits != 8)
        return op_unsupported(op, "attribute bits is %" PRId64 ", but must be 2, 4 or 8", bits);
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

enum { NARROW_FLOATS = HALF_FLOATS | TYPE_BIT(OM2_F32) };

const OpDef fused_product_ops[] = {
    { "FusedMatMul", 1, FLOATS, "A[1..] B[1..]", lower_fused_matmul,
      .attrs = "alpha? transA? transB? transBatchA? transBatchB?" },
    { "DynamicQuantizeMatMul", 1, TYPE_BIT(OM2_F32), "A B:byte b_scale b_zero_point?:byte bias?",
      .lower = lower_dynamic_quantize_matmul },
    { "MatMulIntegerToFloat", 1, NARROW_FLOATS,
      "A:byte B:byte a_scale b_scale a_zero_point?:byte b_zero_point?:byte bias?",
      .lower = lower_matmul_integer_to_float },
    /* accuracy_level only allows less precision than we use. */
    { "MatMulNBits", 1, NARROW_FLOATS,
      "A[1..] B:byte scales zero_points?:number g_idx?:index bias?", lower_matmul_n_bits,
      .attrs = "K N accuracy_level? bits? block_size weight_prepacked?" },
    { 0 },
};
