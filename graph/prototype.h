/* A custom operator's prototype, parsed. include/om2_op.h has the grammar. */
#ifndef GRAPH_PROTOTYPE_H
#define GRAPH_PROTOTYPE_H

#include "graph/graph.h"
#include "om2_op.h"

/* A port or an attribute. */
typedef struct Declaration {
    const char *name;
    bool is_optional;
    bool is_list;  /* a port that is one or more, or an attribute that is a list */
    TypeSet types; /* of a port; 0 for the shared type */
    Om2OpAttributeKind kind;
} Declaration;

typedef struct Prototype {
    GArray *inputs, *outputs, *attributes; /* Declaration */
    TypeSet shared_types;
} Prototype;

/* Needs prototype_clear() even after a failure. */
bool prototype_parse(Prototype *prototype, const Om2Operator *op, GError **error);
void prototype_clear(Prototype *prototype);

/* NULL if there is none. */
const Declaration *declaration_at(const GArray *ports, int position);
const Declaration *declaration_named(const GArray *list, const char *name);
AttrKind declared_kind(Om2OpAttributeKind kind);

/* The arguments of one node. */
typedef struct NodeUsage {
    int input_count, output_count;
    Value *const *in;       /* NULL where one is left out */
    const GPtrArray *attrs; /* Attr */
} NodeUsage;

/* The error does not name the node. */
bool prototype_check(const Prototype *prototype, const NodeUsage *usage, GError **error);
/* The types that output `port` may have, in a usage that has passed the check. */
TypeSet prototype_output_types(const Prototype *prototype, const NodeUsage *usage, int port);

#endif
