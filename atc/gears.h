/* Gears: the few input shapes for which a model is compiled, each with fixed sizes. */
#ifndef ATC_GEARS_H
#define ATC_GEARS_H

#include "atc/input_shape.h"

typedef enum GearKind { GEARS_NONE, GEARS_BATCH, GEARS_IMAGE, GEARS_DIMS } GearKind;

typedef struct GearOption {
    GearKind kind;
    const char *flag, *text;
} GearOption;

/* Returns the gears, largest first. Each is a GArray with a Dim for each of `open`. */
GPtrArray *parse_gears(const GearOption *option, InputLayout layout, const GArray *open,
                       GError **error);
/* Fixes the graph's inputs, none of whose dimensions may then be open. */
bool apply_gear(Graph *graph, const GArray *open, const GArray *gear, GError **error);
/* "gear 1,224,224" */
char *gear_name(const GArray *gear);

#endif
