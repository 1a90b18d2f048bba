/* Regular expressions in RE2's syntax, compiled to a table that reads one character a step. */
#ifndef OPS_REGEX_H
#define OPS_REGEX_H

#include "graph/error.h"

#include <stdint.h>

/* The state after the NUL that ends a string which matches. The first state is 0. */
enum { REGEX_MATCHED = 1 };

/* The arrays hold int32_t. Characters that the pattern cannot tell apart are the same input. */
typedef struct Matcher {
    GArray *starts; /* of ranges of code points, rising from -1, which is skipped */
    GArray *inputs; /* one for each range */
    int alphabet;   /* the number of inputs */
    GArray *moves;  /* [state][input] */
} Matcher;

void matcher_clear(Matcher *matcher);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Matcher, matcher_clear)

bool regex_compile(const char *pattern, Matcher *matcher, GError **error);

#endif
