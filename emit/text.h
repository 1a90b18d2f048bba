/* Indented C text. A model's own text gets in only as a literal, an identifier or a comment. */
#ifndef EMIT_TEXT_H
#define EMIT_TEXT_H

#include "backend/program.h"

typedef struct Text {
    GString *string;
    int depth;
    DimSet *symbols;           /* number N is sizes[N] */
    bool adds_symbols;         /* as it meets them */
    GArray *locals;            /* if set, it is the local sN instead, and is added here */
    Dim replaced, replacement; /* a variable, or 0, and what c_dim() prints for it */
    GStringChunk *pieces;      /* holds what the functions below return */
} Text;

Text *text_new(DimSet *symbols);
/* A kernel numbers its own symbols, so that one which does the same with others prints alike. They
 * are added to `symbols`. */
Text *text_new_for_kernel(DimSet *symbols);
void text_free(Text *text);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Text, text_free)

void text_line(Text *text, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* A line that ends in " {". What follows is indented until text_close(). */
void text_open(Text *text, const char *format, ...) G_GNUC_PRINTF(2, 3);
void text_close(Text *text);
/* Closes blocks until `depth` is reached. */
void text_close_to(Text *text, int depth);

/* These return fragments that last as long as the text. */
const char *piece(Text *text, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *c_dim(Text *text, Dim dim);
/* In parentheses. */
const char *c_is_zero(Text *text, Dim dim);
const char *c_literal(Text *text, const Tensor *scalar);
/* String literals. A null `string` is empty. */
const char *c_bytes(Text *text, const void *bytes, size_t size);
const char *c_string(Text *text, const char *string);
/* Letters, digits and underscores, in moderation. */
const char *identifier_from(Text *text, const char *name);
/* Cannot end a comment or a line. */
const char *comment_from(Text *text, const char *name);

/* The typedef in kernels/scalar.h. */
const char *c_type(Om2Type type);

#endif
