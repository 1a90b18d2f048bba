/* The evaluator's insides: one primitive at a time, on concrete tensors. */
#ifndef GRAPH_COMPUTE_H
#define GRAPH_COMPUTE_H

#include "graph/graph.h"

/* Whether a primitive mentions no symbol, in its results or its parameters. */
bool node_is_static(const Node *node);
/* Gives the node's results, which may be strided and may share the operands' storage. */
bool compute_node(const Node *node, const Tensor *const *in, Tensor **out, GError **error);

/* A primitive whose shapes are static and whose result is not empty. */
typedef struct Computation {
    const Node *node;
    const Params *params;
    const Tensor *const *in;
    Om2Type type; /* the result's, as are rank and sizes */
    int rank;
    int64_t sizes[MAX_RANK];
    GError **error;
} Computation;

/* Each returns NULL on failure. */
typedef Tensor *Compute(const Computation *it);

/* graph/compute_moves.c */
Compute compute_reshape, compute_transpose, compute_slice, compute_broadcast;
Compute compute_pad, compute_concat, compute_gather;
/* graph/compute_sums.c */
Compute compute_reduce, compute_pool, compute_matmul, compute_conv;
/* graph/compute_routines.c */
Compute compute_scatter, compute_scan, compute_sort;

/* Dense and zeroed. */
Tensor *new_result(const Computation *it);
/* Takes `result`, and returns it unless `fault`, an Om2Fault, is to be reported. */
Tensor *unless_fault(const Computation *it, Tensor *result, int fault);

#endif
