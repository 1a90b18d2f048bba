/* Exact products of quantised tensors.
 *
 * An i32 product whose operands are bytes less their zero points is rewritten to take narrow
 * operands, of which one 32-bit lane holds several terms: bytes where the CPU has an instruction
 * for that, and otherwise i16 by i16. Neither can saturate.
 */
#ifndef BACKEND_INTEGERS_H
#define BACKEND_INTEGERS_H

#include "backend/planner.h"

/* The value to use in place of this matmul's or convolution's, or NULL. It has a new product. */
Value *narrow_integer_product(Planner *planner, Node *node);

/* How many terms of a product's operand share a lane. */
static inline int terms_per_lane(const Value *operand)
{
    size_t size = om2_type_size(operand->type);
    return size == sizeof(int8_t) ? 4 : size == sizeof(int16_t) ? 2 : 1;
}

static inline bool is_narrowed(const Node *product)
{
    return product->in[0]->type != product->out[0]->type;
}

#endif
