/* What the AIR frontend and the lowerings of AIR's operators agree on. */
#ifndef GRAPH_AIR_NAMES_H
#define GRAPH_AIR_NAMES_H

#include "graph/graph.h"

/* The domain of every AIR node, built in or custom. */
#define AIR_DOMAIN "air"

/* Lists of strings, one for each slot, that the reader adds to a node's attributes when the file
 * has something to say. An empty string stands for no information. */
#define AIR_INPUT_NAMES "_input_names"
#define AIR_OUTPUT_NAMES "_output_names"
#define AIR_FORMATS "_formats" /* of the inputs: "NCHW", "NHWC", "HWCN", ... */

static inline bool node_is_air(const Node *node)
{
    return g_strcmp0(node->domain, AIR_DOMAIN) == 0;
}

/* Whether an attribute is such a note, and so no part of the operator's prototype. */
static inline bool attr_is_air_note(const Node *node, const Attr *attr)
{
    return node_is_air(node) && attr->name[0] == '_';
}

#endif
