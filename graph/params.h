/* The fields of Params, described once for the text form, comparison and hashing. */
#ifndef GRAPH_PARAMS_H
#define GRAPH_PARAMS_H

#include "graph/builder.h"

typedef enum Field {
    FIELD_NONE,
    FIELD_VALUE,
    FIELD_VALUES,
    FIELD_SHAPE,
    FIELD_TO,
    FIELD_FUNCTION,
    FIELD_PERM,
    FIELD_AXIS,
    FIELD_AXES,
    FIELD_START,
    FIELD_SIZE,
    FIELD_STEP,
    FIELD_BEFORE,
    FIELD_AFTER,
    FIELD_DESCENDING,
    FIELD_CENTRED,
    FIELD_WINDOW,
    FIELD_STRIDES,
    FIELD_DILATIONS,
    FIELD_PADS_BEFORE,
    FIELD_PADS_AFTER,
    FIELD_GROUPS,
    FIELD_ROUTINE,
    FIELD_WIDTH,
    FIELD_BODY,
    FIELD_STATES,
    FIELD_SEQUENCES,
    FIELD_SYMBOL,
    FIELD_THEN,
    FIELD_ELSE,
    FIELD_LOOP_BODY,
    FIELD_CARRIED,
} Field;

const char *field_name(Field field);
/* The field as a list of numbers, which is empty for a tensor or a graph. */
Shape field_numbers(Field field, const Params *params);
/* Replaces each dimension in the field by what `map` gives for it. */
typedef Dim DimMap(Dim dim, void *context);
void field_map_dims(Field field, Params *params, DimMap *map, void *context);
void field_to_attr(Field field, const Params *params, GPtrArray *attrs);
/* Fails in the builder if `attr` is not of the field's form. Borrows a tensor or a graph. */
void field_from_attr(Builder *b, Field field, const Attr *attr, Params *params);

#endif
