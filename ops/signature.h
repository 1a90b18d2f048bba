/* The lists of inputs, outputs and attributes in a row, parsed. ops/operators.h has the grammar. */
#ifndef OPS_SIGNATURE_H
#define OPS_SIGNATURE_H

#include "graph/dim.h"
#include "graph/types.h"

enum { MAX_PARAMETERS = 24, MAX_PARAMETER_NAME = 32 };

typedef struct Parameter {
    char name[MAX_PARAMETER_NAME];
    bool optional, variadic;
    bool takes_any_kind, takes_sequence;
    TypeSet types; /* 0 for the row's shared type */
    Interval ranks, opsets;
} Parameter;

typedef struct Signature {
    int count;
    Parameter items[MAX_PARAMETERS];
} Signature;

/* `text` is one of our own rows' lists, or NULL for an empty one. */
Signature signature_parse(const char *text);
/* Only the parameters that `opset` has. */
Signature signature_in_opset(const Signature *signature, int opset);
/* The position of `name`, or -1. */
int signature_find(const Signature *signature, const char *name);
/* The parameter that takes argument `position`, or NULL. */
const Parameter *signature_at(const Signature *signature, int position);

static inline bool interval_holds(Interval interval, int64_t value)
{
    return interval.low <= value && value <= interval.high;
}

#endif
