/* A loaded model's custom operators: their plugins, and their deserialised kernels. */
#ifndef RUNTIME_OPERATORS_H
#define RUNTIME_OPERATORS_H

#include "om2_abi_custom.h"
#include "package/reader.h"
#include "registry/library.h"
#include "registry/plugin.h"

typedef struct LoadedOperator {
    Plugin *plugin;
    const Om2Operator *op;
    void *kernel; /* an aligned copy of its serialised kernel, once that has been deserialised */
    void *state;
} LoadedOperator;

/* All zero for a model that has none. */
typedef struct Operators {
    LoadedOperator *items;
    size_t count;
    const Om2CustomNode *nodes;
    size_t node_count;
} Operators;

/* Needs operators_unload() even after a failure. */
bool operators_load(Operators *operators, const Package *package, const Library *code,
                    Failure *failure);
void operators_unload(Operators *operators);

/* Puts the node in front of the message. */
void failure_at_node(Failure *failure, const char *name, const char *type);

#endif
