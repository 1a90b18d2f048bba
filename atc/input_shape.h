/* --input_shape and --input_shape_range. */
#ifndef ATC_INPUT_SHAPE_H
#define ATC_INPUT_SHAPE_H

#include "graph/graph.h"

/* What --input_format says of a picture's axes. */
typedef enum InputLayout { LAYOUT_UNSTATED, LAYOUT_NCHW, LAYOUT_NHWC } InputLayout;

typedef struct ShapeOptions {
    const char *shapes, *ranges; /* the two flags' values, or NULL */
    GString *warnings;           /* if not NULL, a name that is no input is only noted here */
} ShapeOptions;

/* Sets the shapes of the inputs that the options name: "name:d,d;name:d", where d is a size, -1 or
 * low~high. A dimension that the model names changes in the other inputs too, unless the option
 * gives that name two different sizes. Afterwards every input has a rank, and each open dimension
 * is one symbol.
 *
 * `open` receives an OpenDimension for each -1 of `shapes`, in the order of the text. */
bool apply_input_shapes(Graph *graph, const ShapeOptions *options, GArray *open, GError **error);

typedef struct OpenDimension {
    const Value *input;
    int axis;
} OpenDimension;

/* Changes a symbol wherever an input's shape has it. */
void replace_input_symbol(Graph *graph, Dim symbol, Dim size);

#endif
