/* Matches the values of --input=[NAME=]FILE to a model's inputs. */
#ifndef ATC_RUNNER_INPUT_PATHS_H
#define ATC_RUNNER_INPUT_PATHS_H

#include "om2.h"

#include <glib.h>
#include <stdbool.h>

/* Sets paths[i] to input i's file, inside one of `values` (which may be NULL), or leaves it NULL.
 * Named files are placed first, and the others fill the remaining inputs in order. */
bool match_input_paths(const Om2Model *model, char **values, const char **paths, GError **error);

/* For hints: the model's inputs are "x", "y". */
char *describe_inputs(const Om2Model *model);

#endif
