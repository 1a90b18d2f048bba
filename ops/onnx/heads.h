/* The steps that all forms of attention share. Tensors are [batch, heads, sequence, size]. */
#ifndef OPS_ONNX_HEADS_H
#define OPS_ONNX_HEADS_H

#include "ops/call.h"

/* From and to [batch, sequence, hidden]. */
Value *op_split_heads(const Call *op, Value *x, Dim heads);
Value *join_heads(Builder *b, Value *x);
void op_check_heads(const Call *op, const Value *q, const Value *k, const Value *v);

/* The attribute "scale" or, if that is absent or 0, one over the root of the last size of `q`. */
Value *op_score_scale(const Call *op, const Value *q);
/* A product in which each head of `y` serves a run of the heads of `x`. */
Value *op_grouped_product(const Call *op, Value *x, Value *y);
/* Scaled, as [batch, heads, queries, keys]. */
Value *op_scores(const Call *op, Value *q, Value *k);
/* Applies the attribute "softcap". */
Value *op_cap_scores(const Call *op, Value *scores);
/* Minus infinity elsewhere. */
Value *keep_where(Builder *b, Value *scores, Value *allowed);
/* Hides the keys after each query's own, which for the first is key `first`. */
Value *keep_causal(Builder *b, Value *scores, Value *first);

/* Turns each head's first pairs, by tables that broadcast to [batch, heads, sequence, pairs]. */
Value *op_rotate(const Call *op, Value *x, Value *cosines, Value *sines, bool interleaved);

#endif
