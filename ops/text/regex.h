/* Regular expressions in RE2's syntax, compiled to a table that reads one character a step. */
#ifndef OPS_REGEX_H
#define OPS_REGEX_H

#include "graph/error.h"

#include <stdint.h>

/* The arrays hold int32_t, as Pattern in kernels/text_search.h describes. */
typedef struct Matcher {
    GArray *inputs, *firsts, *moves;
} Matcher;

void matcher_clear(Matcher *matcher);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Matcher, matcher_clear)

bool regex_compile(const char *pattern, Matcher *matcher, GError **error);
/* Whether the pattern is valid, and can match an empty stretch of some string. */
bool regex_takes_nothing(const char *pattern);

#endif
