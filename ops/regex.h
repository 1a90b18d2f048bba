/* Regular expressions in RE2's syntax, compiled to a table that reads one character a step. */
#ifndef OPS_REGEX_H
#define OPS_REGEX_H

#include "graph/error.h"

#include <stdint.h>

/* The states after the NUL that ends a string which matches, and once no match is possible. A
 * string starts in state 0. */
enum { REGEX_MATCHED = 1, REGEX_FAILED };
/* The input for a byte at which no character starts. */
enum { REGEX_SKIPPED = 0 };

/* The arrays hold int32_t. Characters that the pattern cannot tell apart are the same input. */
typedef struct Matcher {
    GArray *starts; /* of ranges of code points, rising from -1, which is skipped */
    GArray *inputs; /* one for each range */
    int alphabet;   /* the number of inputs */
    GArray *moves;  /* [state][input] */
    GArray *ends;   /* [state][input]: whether a match ends just before that input */
    GArray *firsts; /* [input]: the state of a match that starts just after it */
} Matcher;

void matcher_clear(Matcher *matcher);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Matcher, matcher_clear)

bool regex_compile(const char *pattern, Matcher *matcher, GError **error);
/* Whether the pattern is valid, and can match an empty stretch of some string. */
bool regex_takes_nothing(const char *pattern);

#endif
