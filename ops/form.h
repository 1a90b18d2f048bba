/* How a value of any kind passes through an if or a while, which take only tensors.
 *
 * A form covers all the values that can arrive at one place: both branches' results, or what a loop
 * carries in every turn. Each of them flattens to tensors of the same types and ranks.
 */
#ifndef OPS_FORM_H
#define OPS_FORM_H

#include "ops/container.h"

enum { MAX_FORM_PARTS = 3 };

typedef struct Form {
    bool is_optional, is_sequence;
    Om2Type type; /* OM2_NO_TYPE for an optional that is always empty */
    Shape shape; /* of the tensor or the elements, perhaps VARYING; rank -1 if there never is one */
} Form;

Form form_of(Builder *b, Value *x);
/* Makes `form` cover `x` too. True if that changed it. */
bool form_widen(Builder *b, Form *form, Value *x);

/* These give the number of parts. `form` must cover `x`. */
int form_flatten(Builder *b, const Form *form, Value *x, Value **parts);
/* The shapes that a loop's body takes the parts in, with fresh symbols where they may change. */
int form_part_shapes(Builder *b, const Form *form, Shape *shapes);
/* Undoes form_flatten(), and moves `*parts` past those that it has used. */
Value *form_assemble(Builder *b, const Form *form, Value *const **parts);

#endif
