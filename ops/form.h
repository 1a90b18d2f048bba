/* How a value of any kind passes through an if, a while or a model's ports, which take only
 * tensors.
 *
 * A form covers all the values that can arrive at one place: both branches' results, or what a loop
 * carries in every turn. Each of them flattens to tensors of the same types and ranks.
 */
#ifndef OPS_FORM_H
#define OPS_FORM_H

#include "ops/container.h"

/* In order: an optional's flag; the tensor, or a sequence's data and table; the strings' words. */
enum { MAX_FORM_PARTS = 4 };

Form form_of(Builder *b, Value *x);
/* Makes `form` cover `x` too. True if that changed it. */
bool form_widen(Builder *b, Form *form, Value *x);

/* These give the number of parts. `form` must cover `x`. */
int form_flatten(Builder *b, const Form *form, Value *x, Value **parts);
/* Stores the type of each part, and its shape, which is VARYING where it may change. */
int form_describe_parts(const Form *form, Om2Type *types, Shape *shapes);
/* The shapes that a loop's body takes the parts in, with fresh symbols where they may change. */
int form_part_shapes(Builder *b, const Form *form, Shape *shapes);
/* Undoes form_flatten(), and moves `*parts` past those that it has used. */
Value *form_assemble(Builder *b, const Form *form, Value *const **parts);

#endif
