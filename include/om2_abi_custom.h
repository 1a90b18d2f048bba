/* What include/om2_abi.h adds for a model that has custom tasks. */
#ifndef OM2_ABI_CUSTOM_H
#define OM2_ABI_CUSTOM_H

#include "om2_abi.h"
#include "om2_op.h"

typedef struct Om2CustomPort {
    Om2Type type; /* OM2_NO_TYPE for an input that is left out */
    int32_t rank;
    uint8_t is_constant;
    uint8_t moves; /* it is in the caller's memory or a slot, and not in the arena or the weights */
} Om2CustomPort;

typedef struct Om2CustomNode {
    const char *name;
    int32_t operator_index; /* in meta.json's custom_operators */
    int32_t sub_model;
    int32_t stream; /* 0 is the calling thread */
    int32_t input_count, output_count;
    const Om2CustomPort *ports; /* inputs, and then outputs */
    uint8_t is_dynamic;         /* its sizes may change from run to run */
    /* The operator whose inference has to confirm them when they do, or -1. */
    int32_t inference_index;
    /* If not 0, it only infers that many outputs, and its one result holds their sizes. */
    int32_t queried_outputs;
    int32_t attribute_count;
    const Om2OpAttribute *attributes;
    /* The nodes on other streams, besides stream 0, that must end before it starts. */
    int32_t awaited_count;
    const int32_t *awaited;
} Om2CustomNode;

/* The library's second export: meta.json's custom_node_count of them. */
#define OM2_CUSTOM_NODES_NAME "om2_custom_nodes"

/* Each returns 0 on failure. */
struct Om2CustomServices {
    /* Runs the node if its stream is 0, and otherwise queues it. It has an address for each port,
     * and `sizes` has their shapes end to end. */
    int (*dispatch)(Om2CustomServices *self, int32_t node, void *const *addresses,
                    const int64_t *sizes);
    /* Waits for a node that was queued. */
    int (*join)(Om2CustomServices *self, int32_t node);
    /* Waits for all. A sub-model that queues nodes ends with this, even after a fault. */
    int (*drain)(Om2CustomServices *self);
};

#endif
