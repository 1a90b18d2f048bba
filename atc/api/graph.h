/* The graphs of include/atc.h: handles on the messages of an AIR model. */
#ifndef ATC_API_GRAPH_H
#define ATC_API_GRAPH_H

#include "atc.h"
#include "frontend/air_tensor.h"

/* What a main graph and its subgraphs share. */
typedef struct Document {
    AirModel *model; /* which also holds the memory of the handles */
    AtcGraph *main;
    GPtrArray *graphs;
    GError *error;
    gsize revision; /* never 0, and never the same for two documents or two states of one */
} Document;

struct AtcGraph {
    Document *document;
    Air__Graph *proto;
    GHashTable *nodes; /* by name */
    size_t input_count;
    int first_slot; /* of its node, that its first input stands for; -1 if it has no node */
    Air__Op *sink;  /* its NetOutput, once it has one */
};

struct AtcNode {
    AtcGraph *graph;
    Air__Op *proto;
};

/* Takes a reference. */
AtcGraph *graph_of_model(AirModel *model);
AtcGraph *graph_of_proto(Document *document, Air__Graph *proto);

/* Starts a change. False if the graph is NULL or has failed, or unless `name` is text. */
bool graph_edit(AtcGraph *graph, const char *function, const char *name);
/* Makes the failure stick, unless `holds`. Returns `holds`. */
bool graph_require(AtcGraph *graph, bool holds, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* A copy of `array`, or NULL after a failure about `name`. */
Air__Tensor *graph_copy_array(AtcGraph *graph, const char *name, const AtcArray *array);

#endif
