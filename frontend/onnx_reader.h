/* The state that the parts of the ONNX model reader share. */
#ifndef FRONTEND_ONNX_READER_H
#define FRONTEND_ONNX_READER_H

#include "frontend/common.h"
#include "frontend/onnx_names.h"
#include "frontend/onnx_tensor.h"

/* A node that waits for its operands, and a graph for its outputs, until all names are known. */
typedef struct UnlinkedNode {
    Node *node;
    const Onnx__Node *proto;
    Names *names;
} UnlinkedNode;

typedef struct UnlinkedGraph {
    Graph *graph; /* a reference */
    const Onnx__Graph *proto;
    Names *names;
} UnlinkedGraph;

typedef struct OnnxReader {
    const Onnx__Model *model;
    SideFiles *files;
    GHashTable *functions; /* by domain, name and overload */
    /* A function's body is read once per call, but its messages can be converted only once. */
    GHashTable *tensors;     /* message to Tensor */
    GHashTable *subgraphs;   /* Onnx__Attribute to Onnx__Graph */
    GPtrArray *names;        /* every Names */
    GArray *unlinked_nodes;  /* UnlinkedNode */
    GArray *unlinked_graphs; /* UnlinkedGraph, each after its subgraphs */
    int depth;
    size_t inlined_bytes;
    bool is_blamed; /* the error names its node already */
    GError **error;
} OnnxReader;

/* The nodes being read: those of a graph, or of a function for one call. */
typedef struct OnnxScope {
    Graph *graph; /* receives them */
    Names *names;
    /* Inside a function, and in the subgraphs of its nodes. Otherwise NULL. */
    const Onnx__Function *function;
    const Onnx__Node *call;
    const char *call_name;
    const struct OnnxScope *caller;
} OnnxScope;

/* frontend/onnx_graph.c */

/* Reads a graph inside `outer`, which is NULL for the model's own. Its nodes have no operands and
 * it has no outputs until onnx_read() links them. The reader owns the result. */
Graph *onnx_read_graph(OnnxReader *reader, const OnnxScope *outer, const Onnx__Graph *proto);
bool onnx_read_nodes(OnnxReader *reader, const OnnxScope *scope, size_t count,
                     Onnx__Node *const *nodes);
/* Adds a level to reader->depth, which the caller takes off again. */
bool onnx_descend(OnnxReader *reader);
Names *onnx_new_names(OnnxReader *reader, Names *outer);

/* frontend/onnx_attr.c */

bool onnx_read_attrs(OnnxReader *reader, const OnnxScope *scope, const Onnx__Node *proto,
                     GPtrArray *attrs);
/* One of `dense` and `sparse` is NULL. The reader owns the result. */
const Tensor *onnx_shared_tensor(OnnxReader *reader, Onnx__Tensor *dense,
                                 Onnx__SparseTensor *sparse);

/* frontend/onnx_function.c */

bool onnx_index_functions(OnnxReader *reader);
/* NULL if the node is an operator. */
const Onnx__Function *onnx_find_function(const OnnxReader *reader, const Onnx__Node *proto);
bool onnx_inline(OnnxReader *reader, const OnnxScope *caller, const Onnx__Node *call,
                 const char *call_name, const Onnx__Function *function);
/* Counts `size` bytes of nodes or attributes, if they come from a function, against a limit. */
bool onnx_count_inlined(OnnxReader *reader, size_t size);

#endif
