/* A loaded package. Nothing but its count of holders changes after loading. */
#ifndef RUNTIME_MODEL_H
#define RUNTIME_MODEL_H

#include "om2_abi.h"
#include "package/reader.h"
#include "runtime/operators.h"
#include "runtime/pages.h"

#include <stdatomic.h>

struct Om2Model {
    Package package;
    Library library;
    Om2Entry *entry;
    Operators operators;
    const void *weights;
    Pages weight_copy;     /* only if the package's own are misaligned */
    atomic_size_t holders; /* the caller and each context; om2_unload() drops one */
};

Om2Model *model_hold(Om2Model *model);

#endif
