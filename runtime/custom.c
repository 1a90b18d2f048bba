/* A node keeps its tensors from run to run, so a dispatch only looks for what has changed. */
#include "runtime/custom.h"

#include "runtime/operators.h"
#include "runtime/recording.h"
#include "runtime/threads.h"

#include <stdlib.h>

enum { DEFAULT_RESERVED_BYTES = 256 };

/* What a node's tensors point into. */
typedef struct Sizes {
    int64_t *values;
    size_t count;
    bool are_set;
} Sizes;

typedef struct Custom {
    Om2CustomServices services; /* first, so that it converts back */
    const Operators *operators;
    Failure *failure;
    Recording *nodes;
    Sizes *sizes;
    Workspaces workspaces; /* host nodes take turns with these */
    Om2OpTensor *spare_tensors;
    Inferred *inferred;
    Device device;
    unsigned epoch; /* in which the device was started; 0 before that */
} Custom;

static int32_t port_count(const Om2CustomNode *node)
{
    return node->input_count + node->output_count;
}

__attribute__((cold)) static int blame(Custom *custom, const Recording *node)
{
    failure_at_node(custom->failure, node->node->name, node->call.op->type);
    return 0;
}

/* Fails if a kernel has. The streams are then idle, and ready for another run. */
static int check_kernels(Custom *custom)
{
    Recording *faulty = atomic_load_explicit(&custom->device.faulty, memory_order_relaxed);
    if (!faulty)
        return 1;
    device_synchronize(&custom->device);
    atomic_store(&custom->device.faulty, NULL);
    failure_set(custom->failure, OM2_OPERATOR_FAILED, "a kernel failed with code %d",
                atomic_load(&faulty->fault));
    return blame(custom, faulty);
}

/* The node's call, as the operator that infers for it sees it. */
static OpCall inference_call(const Custom *custom, const Recording *node)
{
    OpCall call = node->call;
    call.op = custom->operators->items[node->node->inference_index].op;
    call.inferred = custom->inferred;
    return call;
}

/* The compiler had only symbols to show the operator. */
static bool confirm_shapes(Custom *custom, const Recording *node)
{
    OpCall call = inference_call(custom, node);
    call.tensors =
        memcpy(custom->spare_tensors, call.tensors, port_count(node->node) * sizeof *call.tensors);
    for (int32_t i = 0; i < call.input_count; i++)
        call.tensors[i].data = node->node->ports[i].is_constant ? node->addresses[i] : NULL;
    bool agree = op_call(&call, PHASE_INFER);
    for (int32_t i = 0; agree && i < call.output_count; i++)
        agree = op_confirm_output(&call, i, &call.inferred[i]);
    return agree;
}

static bool answer_query(Custom *custom, const Recording *node)
{
    OpCall call = inference_call(custom, node);
    const Om2OpTensor *result = &call.tensors[call.input_count];
    call.output_count = node->node->queried_outputs;
    if (!op_call(&call, PHASE_INFER))
        return false;
    int64_t count = 0;
    for (int32_t i = 0; i < call.output_count; i++) {
        for (int32_t axis = 0; axis < call.inferred[i].rank; axis++, count++) {
            if (call.inferred[i].shape[axis] < 0)
                return op_misuse(&call, "infer leaves a size of output %d open even in a run", i);
            if (count < result->count)
                ((int64_t *)result->data)[count] = call.inferred[i].shape[axis];
        }
    }
    return count == result->count ||
           op_misuse(&call, "infer gives other ranks in a run than it did when compiled");
}

static bool take_sizes(Custom *custom, Recording *node, Sizes *kept, void *const *addresses,
                       const int64_t *sizes)
{
    memcpy(kept->values, sizes, kept->count * sizeof *sizes);
    for (int32_t i = 0; i < port_count(node->node); i++) {
        Om2OpTensor *tensor = &node->call.tensors[i];
        tensor->count = tensor->type != OM2_NO_TYPE;
        for (int32_t axis = 0; axis < tensor->rank; axis++)
            tensor->count *= tensor->shape[axis];
        node->addresses[i] = addresses[i];
    }
    node->is_valid = false;
    kept->are_set = node->node->inference_index < 0 || node->node->queried_outputs ||
                    confirm_shapes(custom, node);
    return kept->are_set;
}

static uint64_t reserved_bytes(const Recording *node)
{
    return node->call.op->reserved_bytes ? node->call.op->reserved_bytes : DEFAULT_RESERVED_BYTES;
}

static bool is_on_device(const Recording *node)
{
    return node->call.op->backend == OM2_OP_DEVICE && !node->node->queried_outputs;
}

static void stop_device(Custom *custom)
{
    device_clear(&custom->device);
    for (size_t i = 0; custom->nodes && i < custom->operators->node_count; i++)
        recording_clear(&custom->nodes[i]);
}

/* Also after a fork, which leaves streams without threads and device copies shared. */
static bool start_device(Custom *custom)
{
    stop_device(custom);
    size_t total = 0, count = custom->operators->node_count;
    for (size_t i = 0; i < count; i++) {
        if (is_on_device(&custom->nodes[i]) &&
            __builtin_add_overflow(total, block_size(reserved_bytes(&custom->nodes[i])), &total))
            return failed_allocation(custom->failure);
    }
    if (!pools_init(&custom->device.pools, total, custom->failure))
        return false;
    for (Recording *node = custom->nodes; node < custom->nodes + count; node++) {
        if (is_on_device(node))
            node->reserved = pools_reserve(&custom->device.pools, reserved_bytes(node));
    }
    custom->epoch = process_epoch;
    return true;
}

static bool prepare_launches(Custom *custom, Recording *node, void *const *addresses)
{
    if (custom->epoch != process_epoch && !start_device(custom))
        return false;
    bool moved = false;
    for (int32_t i = 0; i < port_count(node->node); i++) {
        Om2OpTensor *tensor = &node->call.tensors[i];
        if (has_fixed_buffer(node, i)) {
            node->addresses[i] = addresses[i];
            custom->device.counts.copied_bytes += tensor_bytes(tensor);
        } else if (tensor->data != addresses[i]) {
            tensor->data = addresses[i];
            moved |= tensor->count > 0;
        }
    }
    if (node->is_valid && !moved)
        return true;
    return node->is_valid && is_refreshable(node->call.op) ? refresh(node) : record(node);
}

static int dispatch(Om2CustomServices *self, int32_t number, void *const *addresses,
                    const int64_t *sizes)
{
    Custom *custom = (Custom *)self;
    Recording *node = &custom->nodes[number];
    Sizes *kept = &custom->sizes[number];
    bool same = kept->are_set && (!node->node->is_dynamic ||
                                  memcmp(kept->values, sizes, kept->count * sizeof *sizes) == 0);
    if (!same && !take_sizes(custom, node, kept, addresses, sizes))
        return blame(custom, node);

    if (is_on_device(node)) {
        if (!prepare_launches(custom, node, addresses))
            return blame(custom, node);
        replay(node);
        return check_kernels(custom);
    }
    for (int32_t i = 0; i < port_count(node->node); i++)
        node->call.tensors[i].data = addresses[i];
    bool done = node->node->queried_outputs ? answer_query(custom, node)
                                            : op_call(&node->call, PHASE_EXECUTE);
    return done || blame(custom, node);
}

static int join(Om2CustomServices *self, int32_t number)
{
    Custom *custom = (Custom *)self;
    event_wait(&custom->nodes[number].ended, custom->nodes[number].turns);
    return check_kernels(custom);
}

static int drain(Om2CustomServices *self)
{
    Custom *custom = (Custom *)self;
    /* In the child of a fork, a run may fail before it has replaced the parent's streams. */
    if (custom->epoch == process_epoch)
        device_synchronize(&custom->device);
    return check_kernels(custom);
}

static bool prepare_node(Custom *custom, size_t number)
{
    const Om2CustomNode *node = &custom->operators->nodes[number];
    const LoadedOperator *loaded = &custom->operators->items[node->operator_index];
    Sizes *sizes = &custom->sizes[number];
    for (int32_t i = 0; i < port_count(node); i++)
        sizes->count += node->ports[i].rank;
    sizes->values = calloc(sizes->count + 1, sizeof(int64_t));
    Recording *recording = &custom->nodes[number];
    *recording = (Recording){
        .call = { .input_count = node->input_count,
                  .output_count = node->output_count,
                  .tensors = calloc(port_count(node) + 1, sizeof(Om2OpTensor)),
                  .op = loaded->op,
                  .state = loaded->state,
                  .workspaces = &custom->workspaces,
                  .failure = custom->failure,
                  .node_name = node->name,
                  .attribute_count = node->attribute_count,
                  .attributes = node->attributes },
        .node = node,
        .device = &custom->device,
        .all = custom->nodes,
        .addresses = (void **)calloc(port_count(node) + 1, sizeof(void *)),
    };
    if (!sizes->values || !recording->call.tensors || !recording->addresses)
        return false;
    const int64_t *shape = sizes->values;
    for (int32_t i = 0; i < port_count(node); shape += node->ports[i++].rank)
        recording->call.tensors[i] =
            (Om2OpTensor){ node->ports[i].type, node->ports[i].rank, shape, 0, NULL };
    return true;
}

static bool prepare_nodes(Custom *custom)
{
    size_t count = custom->operators->node_count, most_ports = 1;
    for (size_t i = 0; i < count; i++) {
        const Om2CustomNode *node = &custom->operators->nodes[i];
        size_t ports = (size_t)port_count(node) + node->queried_outputs;
        most_ports = ports > most_ports ? ports : most_ports;
    }
    custom->nodes = calloc(count + 1, sizeof *custom->nodes);
    custom->sizes = calloc(count + 1, sizeof *custom->sizes);
    custom->spare_tensors = calloc(most_ports, sizeof *custom->spare_tensors);
    custom->inferred = calloc(most_ports, sizeof *custom->inferred);
    bool ready = custom->nodes && custom->sizes && custom->spare_tensors && custom->inferred;
    for (size_t i = 0; ready && i < count; i++)
        ready = prepare_node(custom, i);
    return ready;
}

Om2CustomServices *custom_services_new(const Operators *operators, const Om2Services *services,
                                       Failure *failure)
{
    Custom *custom = malloc(sizeof *custom);
    if (!custom)
        return NULL;
    *custom = (Custom){ .services = { dispatch, join, drain },
                        .operators = operators,
                        .failure = failure,
                        .device = { .services = services, .counts.framework_streams = 1 } };
    if (prepare_nodes(custom))
        return &custom->services;
    custom_services_free(&custom->services);
    return NULL;
}

void custom_services_free(Om2CustomServices *services)
{
    Custom *custom = (Custom *)services;
    if (!custom)
        return;
    stop_device(custom);
    for (size_t i = 0; custom->nodes && custom->sizes && i < custom->operators->node_count; i++) {
        free(custom->nodes[i].call.tensors);
        free((void *)custom->nodes[i].addresses);
        free(custom->sizes[i].values);
    }
    workspaces_clear(&custom->workspaces);
    free(custom->nodes);
    free(custom->sizes);
    free(custom->spare_tensors);
    free(custom->inferred);
    free(custom);
}

Om2CustomCounts custom_counts(const Om2CustomServices *services)
{
    const Custom *custom = (const Custom *)services;
    if (!custom)
        return (Om2CustomCounts){ .framework_streams = 1 };
    Om2CustomCounts counts = custom->device.counts;
    counts.extra_pools = custom->device.pools.extra_count;
    return counts;
}
