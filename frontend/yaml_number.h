/* Numbers as YAML text, in every locale alike. */
#ifndef FRONTEND_YAML_NUMBER_H
#define FRONTEND_YAML_NUMBER_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Number {
    double real;
    bool is_overflow; /* `real` is infinite, though the text is not */
    bool is_integer;  /* written as one, or as true or false, and below 2^64 in magnitude */
    bool is_negative;
    uint64_t magnitude; /* an integer's */
} Number;

/* Takes what YAML 1.2 does, and inf and nan as C and Python print them. */
bool number_parse(const char *text, Number *number);
/* False unless it is an integer in range. */
bool number_to_int(const Number *number, int64_t *value);

typedef struct NumberText {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
} NumberText;

/* Short text that reads back as the same double, or the same float if `is_single`, and never as an
 * integer. A NaN keeps its sign alone. */
NumberText number_format(double value, bool is_single);

#endif
