/* Running regular expressions, in RE2's syntax, over strings (ops/text/strings.h). */
#ifndef OPS_PATTERNS_H
#define OPS_PATTERNS_H

#include "ops/text/strings.h"

/* Makes the run fail unless all the strings are UTF-8. */
void op_require_utf8(const Call *op, const Value *text);

/* Whether the whole of each string matches. */
Value *op_full_match(const Call *op, const Value *text, const char *pattern);
/* Searches each string from left to right for the longest matches. The pieces are those (with
 * TEXT_MATCHES) or what lies between (TEXT_BETWEEN_MATCHES), if they have `least` characters. */
Pieces op_cut_by_pattern(const Call *op, TextRoutine writer, const Value *text, const char *pattern,
                         int64_t least);

#endif
