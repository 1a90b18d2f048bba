/* The program's constants, each stored once however many sub-models, variants and targets read it.
 *
 * A constant is known by its recipe: the same nodes over the same tensors are the same bytes, so
 * nothing has to be evaluated to compare two.
 */
#ifndef BACKEND_WEIGHTS_H
#define BACKEND_WEIGHTS_H

#include "backend/program.h"

typedef struct Weights Weights;

Weights *weights_new(void);
void weights_free(Weights *weights);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Weights, weights_free)

/* The program's list of weights goes on from that of the one before, and refers to its memory. */
void weights_start_program(Weights *weights, Program *program);

/* The one recipe for `constant`, given those of its operands. It lasts as long as the program. */
const Value *add_recipe(Weights *weights, const Value *constant, const Value *const *operands);
/* Holds `value`, which is the recipe itself or, with `prepare`, is made from it. */
Buffer *weight_buffer(Weights *weights, const Value *value, const Value *recipe,
                      Preparation *prepare, int lanes);
/* What such a buffer holds, dense. */
Tensor *weight_contents(const Buffer *buffer, GError **error);

typedef enum Choice { CHOICE_WINOGRAD, CHOICE_PAIRING, CHOICE_PANEL_WIDTH } Choice;

/* Remembers a choice of layout for a recipe, so that later variants make the same one. Returns the
 * choice that holds. */
int settle_choice(Weights *weights, const Value *recipe, Choice kind, int choice);
void weights_start_variant(Weights *weights);

#endif
