/* The callbacks of custom operators that the compiler runs. Errors do not name the node. */
#ifndef GRAPH_INVOKE_H
#define GRAPH_INVOKE_H

#include "graph/custom.h"
#include "registry/call.h"

/* The number that an operator is shown for a size that is not static. */
typedef int64_t OpenSize(Dim size, void *context);

/* Asks the call's inferrer about `in`, which has an entry for each of its inputs. */
bool invoke_infer(const CustomCall *call, const char *node_name, Value *const *in,
                  OpenSize *open_size, void *context, int output_count, Inferred *inferred,
                  GError **error);
/* Fills `out`, which is dense and has the results' shapes. */
bool invoke_execute(const Node *node, const Tensor *const *in, Tensor *const *out, GError **error);
/* Adds the keys of the node's attached streams to `keys`, a set that owns its strings. */
bool invoke_report(const Node *node, GHashTable *keys, GError **error);
/* The kernel of a portable operator; perhaps empty. */
GBytes *invoke_serialize(const CustomOp *op, const char *target, GError **error);

/* The kind under which an operator sees one of CustomCall.attrs. */
Om2OpAttributeKind attribute_kind(const Attr *attr);

#endif
