/* Named attributes: what an operator carries, and the text form of a primitive's parameters.
 *
 * A list of them is a GPtrArray of Attr that owns its items.
 */
#ifndef GRAPH_ATTR_H
#define GRAPH_ATTR_H

#include "graph/tensor.h"

typedef struct Graph Graph;

typedef enum AttrKind {
    ATTR_INT,
    ATTR_FLOAT,
    ATTR_STRING,
    ATTR_TENSOR,
    ATTR_GRAPH,
    ATTR_OTHER, /* a kind that nothing here reads, kept so that it can be refused by name */
} AttrKind;

/* Text cannot tell 2 from 2.0, or the kind of an empty list, so readers must take an ATTR_INT
 * where they want floats, and an empty list of any kind. */
typedef struct Attr {
    char *name;
    AttrKind kind;
    bool is_list;
    int count; /* 1 unless is_list */
    union {
        int64_t *ints;
        double *floats;
        char **strings;
        Tensor *tensor;
        Graph *graph;
    };
} Attr;

GPtrArray *attrs_new(void);
/* NULL if absent. `attrs` may be NULL. */
const Attr *attrs_find(const GPtrArray *attrs, const char *name);

/* These copy what they are given. */
void attrs_add_int(GPtrArray *attrs, const char *name, int64_t value);
void attrs_add_ints(GPtrArray *attrs, const char *name, int count, const int64_t *values);
void attrs_add_float(GPtrArray *attrs, const char *name, double value);
void attrs_add_floats(GPtrArray *attrs, const char *name, int count, const double *values);
void attrs_add_string(GPtrArray *attrs, const char *name, const char *value);
void attrs_add_strings(GPtrArray *attrs, const char *name, int count, const char *const *values);
void attrs_add_tensor(GPtrArray *attrs, const char *name, const Tensor *tensor);
/* Takes a reference. */
void attrs_add_graph(GPtrArray *attrs, const char *name, Graph *graph);
void attrs_add_copy(GPtrArray *attrs, const char *name, const Attr *attr);
void attrs_add_other(GPtrArray *attrs, const char *name);

#endif
