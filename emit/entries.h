/* The entries of a sub-model's tables, and the formulas that they refer to; see kernels/tasks.h. */
#ifndef EMIT_ENTRIES_H
#define EMIT_ENTRIES_H

#include "emit/text.h"

typedef struct Entries {
    Text *text;
    GPtrArray *formulas;
    GHashTable *references; /* by formula */
} Entries;

Entries entries_start(Text *text);
/* Prints the array `formulas`, and frees the rest. */
void entries_finish(Entries *entries);

/* These return fragments that last as long as the text. */
const char *formula_entry(Entries *entries, const char *formula);
const char *dim_entry(Entries *entries, Dim dim);
/* The initialiser of an Operand, from element `start` on. */
const char *operand_entry(Entries *entries, const Buffer *buffer, Dim start);

#endif
