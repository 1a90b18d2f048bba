/* The GError domain of the whole compiler.
 *
 * Bad input sets an error and assertions are for our own bugs. A message gives the cause and then,
 * on a line of its own, "  hint: " and the remedy. Callers prefix the place; only main() prints.
 */
#ifndef GRAPH_ERROR_H
#define GRAPH_ERROR_H

#include "graph/intern.h"

#include <glib.h>
#include <stdbool.h>

#define COMPILE_ERROR g_quark_from_static_string("atc-compile-error")

typedef enum CompileError {
    COMPILE_ERROR_FILE,        /* unreadable, or not the format that it should be */
    COMPILE_ERROR_INVALID,     /* breaks a rule of its format or of an operator */
    COMPILE_ERROR_SHAPE,       /* types or shapes that do not fit together */
    COMPILE_ERROR_UNSUPPORTED, /* valid, but not implemented */
    COMPILE_ERROR_OPTION,
    COMPILE_ERROR_TOOL, /* the C compiler is missing or failed */
} CompileError;

/* Sets `error` and yields false, for `return compile_error(...)`. */
#define compile_error(error, code, ...) \
    (g_set_error(error, COMPILE_ERROR, code, __VA_ARGS__), false)

/* A model's text as a message may show it, with control characters escaped. Interned. */
const char *escaped_name(const char *name);

#endif
