/* The shapes of a model's inputs, as --input_shape, the files and then defaults settle them. */
#ifndef ATC_RUNNER_INPUT_SHAPES_H
#define ATC_RUNNER_INPUT_SHAPES_H

#include "om2.h"

#include <glib.h>
#include <stdbool.h>

/* `inputs` hold one tensor for each input, with OM2_OPEN for a size that is not yet settled. */

/* Applies "name:d,d;name:d", which may be NULL. */
bool parse_input_shapes(const Om2Model *model, const char *text, Om2Tensor *inputs, GError **error);
/* Gives each open dimension the size that another input has for its symbol, if one does. */
void share_input_sizes(const Om2Model *model, Om2Tensor *inputs);
/* Settles the rest: from the first gear that agrees, or else with small sizes. Returns whether
 * there was anything to choose. */
bool choose_input_sizes(const Om2Model *model, Om2Tensor *inputs);
/* As --input_shape would give them, for the inputs whose ports have open dimensions. */
char *input_shapes_text(const Om2Model *model, const Om2Tensor *inputs);

#endif
