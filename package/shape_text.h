/* A tensor's type and shape as messages spell them: "f32[1,3,224,224]". */
#ifndef PACKAGE_SHAPE_TEXT_H
#define PACKAGE_SHAPE_TEXT_H

#include "om2.h"

#include <stdio.h>

typedef struct ShapeText {
    char text[16 + OM2_MAX_RANK * 21];
} ShapeText;

/* `rank` is at most OM2_MAX_RANK. */
static inline ShapeText shape_text(Om2Type type, int rank, const int64_t *shape)
{
    ShapeText result;
    char *end = result.text + sizeof result.text;
    char *next =
        result.text + snprintf(result.text, sizeof result.text, "%s[", om2_type_name(type));
    for (int axis = 0; axis < rank; axis++)
        next +=
            snprintf(next, (size_t)(end - next), "%s%lld", axis ? "," : "", (long long)shape[axis]);
    snprintf(next, (size_t)(end - next), "]");
    return result;
}

static inline ShapeText port_text(const Om2Port *port)
{
    return shape_text(port->type, port->rank, port->shape);
}

#endif
