/* --input_shape: "name:d,d;name:d". */
#ifndef ATC_INPUT_SHAPE_H
#define ATC_INPUT_SHAPE_H

#include "graph/graph.h"

/* Sets the shapes of the inputs that `text` names, which may be NULL. A named dimension takes its
 * size in the other inputs too. Fails if any dimension is then still open. */
bool apply_input_shapes(Graph *graph, const char *text, GError **error);

#endif
