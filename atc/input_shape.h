/* --input_shape, and the gear flags that fill in its open dimensions. */
#ifndef ATC_INPUT_SHAPE_H
#define ATC_INPUT_SHAPE_H

#include "graph/graph.h"

/* Sets the shapes of the inputs that `text` names: "name:d,d;name:d", where d is a size, -1 or
 * low~high. It may be NULL. A dimension that the model names changes in the other inputs too.
 * Afterwards every input has a rank, and each open dimension is one symbol.
 *
 * `open` receives an OpenDimension for each -1, in the order of the text. */
bool apply_input_shapes(Graph *graph, const char *text, GArray *open, GError **error);

typedef struct OpenDimension {
    const Value *input;
    int axis;
} OpenDimension;

/* Changes a symbol wherever an input's shape has it. */
void replace_input_symbol(Graph *graph, Dim symbol, Dim size);

#endif
