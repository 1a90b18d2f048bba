/* Tensors and ports as messages spell them. */
#ifndef PACKAGE_SHAPE_TEXT_H
#define PACKAGE_SHAPE_TEXT_H

#include "om2.h"

typedef struct ShapeText {
    char text[1024];
} ShapeText;

/* "f32[1,3,224,224]". `rank` is at most OM2_MAX_RANK. */
ShapeText shape_text(Om2Type type, int rank, const int64_t *shape);
/* "f32[batch,3,224,224]". Long labels are cut short. */
ShapeText port_text(const Om2Port *port);
/* "1 to 8", "at least 1" or "at most 8". */
ShapeText range_text(const Om2Dimension *dimension);
/* `input 0 "x"`, for the role "input". */
ShapeText port_title(const char *role, size_t index, const Om2Port *port);

#endif
