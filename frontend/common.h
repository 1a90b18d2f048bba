/* What the readers of every format do alike. */
#ifndef FRONTEND_COMMON_H
#define FRONTEND_COMMON_H

#include "graph/graph.h"

enum {
    NEWEST_OPSET = 27, /* of the default domain */
    /* Of subgraphs and function calls together. Later stages recurse once for each level. */
    MAX_GRAPH_DEPTH = 64,
};

/* The producer whose models are read as it means them where ONNX leaves a doubt. */
#define PYTORCH_PRODUCER "pytorch"

/* Interned, and "" for both spellings of the default domain. */
const char *canonical_domain(const char *domain);
bool check_opset(const char *domain, int64_t version, GError **error);
/* Fails if lowering would take an operator of ONNX for the primitive of that name. */
bool check_operator_name(const char *domain, const char *type, GError **error);

/* The symbol for a dimension of an input that has neither a size nor a name. */
Dim unnamed_dim(const char *input_name, int axis);
/* Whether exporters write `name` for any unknown size, so that two of them need not be equal. */
bool is_unnamed_dim(const char *name);

/* tensor_from_bytes() for bytes from a file, where true may be any byte but 0. It fails if they
 * have to be copied and memory runs out. */
Tensor *tensor_from_stored(Om2Type type, int rank, const int64_t *sizes, GBytes *storage,
                           GError **error);

#endif
