/* What the parts of air_to_graph() share. */
#ifndef FRONTEND_AIR_READER_H
#define FRONTEND_AIR_READER_H

#include "frontend/air_tensor.h"
#include "graph/air_names.h"

typedef struct AirReader {
    AirModel *model;
    GHashTable *subgraphs; /* name to Air__Graph, for those that no node has taken yet */
    int depth, undescribed_outputs;
    bool is_blamed; /* the error already names a node */
    GError **error;
} AirReader;

typedef struct AirNode AirNode;

/* One output of a node. No `node` stands for an omitted input. */
typedef struct AirEdge {
    AirNode *node;
    int port;
} AirEdge;

struct AirNode {
    const Air__Op *proto;
    GArray *inputs;      /* AirEdge, one for each slot */
    GPtrArray *controls; /* AirNode: those that come before it */
    int output_count;
    Node *node;         /* NULL for Data, and for the nodes that mark outputs */
    Value *value;       /* of Data */
    const char *format; /* of its first output, or "" */
};

/* One graph, while it is read. */
typedef struct AirScope AirScope;
struct AirScope {
    const AirScope *outer;
    const Air__Graph *proto;
    Graph *graph;
    GHashTable *names; /* to AirNode */
    AirNode *nodes;    /* as in the file */
};

/* How a subgraph's Data nodes relate to the inputs of the node that holds it. */
typedef struct AirParent {
    const Node *node;
    int first_slot; /* the one that index 0 stands for */
    bool is_inline; /* it reads the node's inputs directly, as ONNX's branches do, and has none */
} AirParent;

/* `outer` is NULL for the main graph, and `parent` for a graph that is tied to no slots. */
Graph *air_read_graph(AirReader *reader, const AirScope *outer, const Air__Graph *proto,
                      const AirParent *parent);

/* Converts the attributes and subgraphs of a node whose inputs are linked. */
bool air_read_attrs(AirReader *reader, const AirScope *scope, const AirNode *node);

/* Orders the linked nodes by data and control edges, and drops those that nothing waits for. */
bool air_sort_nodes(AirReader *reader, const AirScope *scope);

/* Tells the operators that need it how their inputs are laid out. The graph must be sorted. */
void air_note_formats(const AirScope *scope);

static inline AirEdge air_input(const AirNode *node, guint slot)
{
    return g_array_index(node->inputs, AirEdge, slot);
}

static inline const Air__Desc *air_input_desc(const Air__Op *op, size_t slot)
{
    return slot < op->n_input_desc ? op->input_desc[slot] : NULL;
}

static inline const Air__Desc *air_output_desc(const Air__Op *op, size_t port)
{
    return port < op->n_output_desc ? op->output_desc[port] : NULL;
}

#endif
