/* What a package says about its model: the contents of meta.json and debug.json.
 *
 * These are plain views that own nothing. The writer is handed them, and the reader hands them out.
 */
#ifndef PACKAGE_META_H
#define PACKAGE_META_H

#include "om2.h"

typedef struct ModelMeta {
    const char *name;
    const Om2Port *inputs; /* the writer ignores `bytes`; the reader computes it */
    size_t input_count;
    const Om2Port *outputs;
    size_t output_count;
    size_t arena_bytes;
    size_t scratch_bytes; /* for each thread */
    size_t weight_bytes;
    size_t kernel_count; /* distinct functions */
    size_t task_count;   /* calls of them in one run */
} ModelMeta;

/* A node of the graph that was compiled. */
typedef struct SourceNode {
    const char *name;
    const char *op;
} SourceNode;

/* Where a task came from. Om2Outcome.task is an index into the list of these. */
typedef struct TaskRecord {
    const char *kernel;
    const char *description;
    const SourceNode *nodes;
    size_t node_count;
} TaskRecord;

#endif
