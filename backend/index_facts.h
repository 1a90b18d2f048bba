/* What is known of the indices of a gather, so that it need not check them, or even read them. */
#ifndef BACKEND_INDEX_FACTS_H
#define BACKEND_INDEX_FACTS_H

#include "backend/planner.h"

struct IndexFacts {
    Interval range;
    bool is_evenly_spaced; /* element `index` is first + index . strides */
    Dim first;
    Shape strides;
    int64_t repeats; /* r, if it is the list 0, 1, 2... with each number r times; otherwise 0 */
};

/* Of an i64 value. */
const IndexFacts *index_facts(Planner *planner, const Value *value);

#endif
