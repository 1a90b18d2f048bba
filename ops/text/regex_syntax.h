/* RE2's syntax, read into a tree. Only whole or longest matches are ever asked for, so groups
 * capture nothing and repeats are neither greedy nor lazy. */
#ifndef OPS_REGEX_SYNTAX_H
#define OPS_REGEX_SYNTAX_H

#include "graph/error.h"
#include "ops/text/characters.h"

typedef enum TermKind { TERM_SET, TERM_CONDITION, TERM_SERIES, TERM_CHOICE, TERM_REPEAT } TermKind;

typedef enum Condition {
    AT_START,
    AT_END,
    AT_LINE_START,
    AT_LINE_END,
    AT_WORD_EDGE,
    AT_NO_WORD_EDGE,
} Condition;

typedef struct Term {
    TermKind kind;
    GArray *set; /* empty for the other kinds */
    Condition condition;
    GPtrArray *parts;
    int least, most; /* of a repeat's one part; -1 for no limit */
} Term;

/* Every Term, the root first. */
GPtrArray *regex_parse(const char *pattern, GError **error);

#endif
