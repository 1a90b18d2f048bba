/* The evaluator's insides: one primitive at a time, on concrete tensors. */
#ifndef GRAPH_COMPUTE_H
#define GRAPH_COMPUTE_H

#include "graph/scope.h"

/* Whether a primitive mentions no symbol, in its results, its parameters or its body, and neither
 * is nor holds one that defines symbols. */
bool node_is_static(const Node *node);
/* Gives the node's results, which may be strided and may share the operands' storage. */
bool compute_node(const Node *node, const Tensor *const *in, Tensor **out, GError **error);
/* The same for any primitive, with the values of symbols in `scope`. Binds those it defines. */
bool compute_in_scope(const Node *node, Scope *scope, const Tensor *const *in, Tensor **out,
                      GError **error);
/* evaluate_graph(), inside another run. */
GPtrArray *evaluate_body(const Graph *graph, const Scope *outer, const Tensor *const *inputs,
                         GError **error);
/* An array that owns its Tensors. */
GPtrArray *tensors_new(void);

/* graph/compute_control.c. A recurrence's `histories` have their sizes already. */
bool run_recurrence(const Node *node, const Scope *scope, const Tensor *const *in,
                    Tensor **histories, GError **error);
bool run_definer(const Node *node, Scope *scope, const Tensor *const *in, Tensor **out,
                 GError **error);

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
Compute compute_forest, compute_scatter, compute_scan, compute_sort, compute_suppress, compute_find,
    compute_eliminate, compute_fourier, compute_text, compute_bitcast;

/* Dense and zeroed. */
Tensor *new_result(const Computation *it);
/* Takes `result`, and returns it unless `fault`, an Om2Fault, is to be reported. */
Tensor *unless_fault(const Computation *it, Tensor *result, int fault);

#endif
