/* Sequences and optionals, which exist only during lowering.
 *
 * Each is a Value of that kind whose node merely lists its parts. No primitive can read it, so
 * sorting the graph drops the node.
 */
#ifndef OPS_CONTAINER_H
#define OPS_CONTAINER_H

#include "graph/builder.h"

/* A sequence whose length is known. Its parts are its elements, of any ranks. */
Value *list_new(Builder *b, Om2Type type, int count, Value *const *elements);
bool is_list(const Value *x);

/* Any other sequence. Its own shape is the one that its elements share. */
typedef struct Packed {
    Value *data;  /* all the elements, flattened and joined */
    Value *table; /* i64[length, rank]: their shapes, filled up with -1 if they have any rank */
    Shape shared;
} Packed;

Value *packed_new(Builder *b, const Packed *packed);
/* Any sequence in that form. An empty list takes the shape `if_empty`. */
Packed sequence_pack(Builder *b, const Value *sequence, const Shape *if_empty);
void packed_require_one_rank(Builder *b, const Packed *packed);
/* Makes room for elements of this shape too. */
void packed_widen(Builder *b, Packed *packed, const Shape *shape);
/* The shape that both fit. Fails if the ranks differ. */
Shape shared_shape(Builder *b, const Shape *x, const Shape *y);
/* The same for a sequence's elements, whose ranks may differ. */
Shape shared_element_shape(Builder *b, const Shape *x, const Shape *y);
Shape any_rank_shape(void);
Dim sequence_length(const Value *sequence);

/* `flag` is a bool scalar. `content` is a tensor or a sequence, or NULL if it is never there. */
Value *optional_new(Builder *b, Value *flag, Value *content);
/* These two take any value as an optional that holds it. */
Value *optional_flag(Builder *b, const Value *x);
Value *optional_content(Value *x);

/* A container of the kind, type and shape of `model`. */
Value *container_new(Builder *b, const Value *model, int count, Value *const *parts);
/* A container like `model`, made of other parts. */
Value *container_like(Builder *b, const Value *model, Value *const *parts);

#endif
