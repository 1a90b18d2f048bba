/* What a package says about its model: the contents of meta.json and debug.json.
 *
 * These are plain views that own nothing. The writer is handed them, and the reader hands them out.
 */
#ifndef PACKAGE_META_H
#define PACKAGE_META_H

#include "om2.h"

#include <stdbool.h>

/* An entry of Om2Frame.sizes. */
typedef struct SymbolRecord {
    const char *name;
    int64_t low, high; /* inclusive */
} SymbolRecord;

typedef struct CacheRecord {
    Om2Cache ports;
    int room_symbol; /* the runtime sets it to the input's room along the axis */
} CacheRecord;

/* One input's shape in one gear. */
typedef struct GearShape {
    int64_t sizes[OM2_MAX_RANK];
} GearShape;

/* A custom operator that the model uses. */
typedef struct OperatorRecord {
    const char *domain, *type;
    bool is_device;
    const char *library; /* the entry that holds its plugin */
    const char *kernel;  /* the entry that holds its serialised kernel, or NULL */
} OperatorRecord;

#define ATTACHED_STREAMS_ATTRIBUTE "eager_custom_op_stream_num"

typedef struct StreamCounts {
    uint32_t framework; /* stream_num */
    bool has_attached;  /* whether any operator reported */
    uint32_t attached;  /* ATTACHED_STREAMS_ATTRIBUTE */
} StreamCounts;

/* The stream count of a summary. The two are added nowhere else. */
static inline uint64_t total_streams(const StreamCounts *counts)
{
    return (uint64_t)counts->framework + counts->attached;
}

/* The tensors that the code takes or gives, if not just the ports: see package/parts.h. */
typedef struct PartList {
    const Om2Port *ports;
    size_t count;
} PartList;

/* Of a port, the writer ignores `bytes` and the ranges, which the reader derives. For each axis
 * that is OM2_OPEN it takes the label and, of an input, the symbol. */
typedef struct ModelMeta {
    const char *name;
    const Om2Port *inputs;
    size_t input_count;
    const Om2Port *outputs;
    size_t output_count;
    PartList input_parts, output_parts;
    size_t arena_bytes;   /* what a context starts with; a dynamic model may ask for more */
    size_t scratch_bytes; /* for each thread */
    size_t weight_bytes;
    size_t kernel_count; /* distinct functions */
    size_t task_count;   /* calls of them in one run */

    const OperatorRecord *operators;
    size_t operator_count;
    size_t custom_node_count;
    StreamCounts streams; /* the writer takes `attached` from the attributes */

    bool is_dynamic; /* the code asks for its outputs; if not, all below is zero */
    const SymbolRecord *symbols;
    size_t symbol_count;
    size_t slot_count;
    const GearShape *gears; /* [gear_count][input_count] */
    size_t gear_count;
    const CacheRecord *caches;
    size_t cache_count;
} ModelMeta;

static inline const int64_t *gear_shape(const ModelMeta *meta, size_t gear, size_t input)
{
    return meta->gears[gear * meta->input_count + input].sizes;
}

/* The first dimension of an input that has this symbol, if there is one. */
static inline bool find_input_dimension(const ModelMeta *meta, int symbol, size_t *input, int *axis)
{
    for (*input = 0; *input < meta->input_count; ++*input) {
        const Om2Port *port = &meta->inputs[*input];
        for (*axis = 0; *axis < port->rank; ++*axis) {
            if (port->shape[*axis] == OM2_OPEN && port->open[*axis].symbol == symbol)
                return true;
        }
    }
    return false;
}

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
    const char *operations, *bytes; /* of one call: numbers, or formulas over the symbols */
} TaskRecord;

/* A condition on sizes. After OM2_FAULT_GUARD, Om2Outcome.task is the index of one of these. */
typedef struct GuardRecord {
    SourceNode node;
    const char *reason;
    const char *condition;
    const int *symbols; /* those that it mentions */
    size_t symbol_count;
} GuardRecord;

/* A part of a dynamic model that has a memory plan of its own. */
typedef struct SubModelRecord {
    const char *name;    /* such as "main/if1/then/0" */
    const char *variant; /* empty, or such as "gear 1,3,224,224" */
    size_t first_task;
    size_t task_count;
    const char *arena_bytes;       /* a number or a formula */
    const char *const *attributes; /* NULL, or NULL-terminated "name=value" strings */
} SubModelRecord;

#endif
