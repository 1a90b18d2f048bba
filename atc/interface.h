/* --out_nodes, --output_type and --input_fp16_nodes: which tensors callers see, in which types. */
#ifndef ATC_INTERFACE_H
#define ATC_INTERFACE_H

#include "atc/flags.h"
#include "graph/graph.h"

/* Changes a sorted source graph, and leaves it sorted. */
bool apply_interface(Graph *graph, const Flags *flags, GError **error);

#endif
