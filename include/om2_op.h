/* Custom operators: the whole contract between a plugin and atc or libom2.
 *
 * A plugin is a shared library, in any language, that exports om2_op_plugin(). It links to nothing
 * of ours: it is served through a table of functions, which the inline functions here only wrap.
 * Structs grow only at their ends, and OM2_OP_VERSION rises when they do, so a built plugin keeps
 * working. docs/custom-operators.md is the guide.
 *
 * A callback returns 0 for success. Anything else fails the compilation or the run, with the node's
 * name. So does any misuse of its context, even if the callback then returns 0. A context lasts for
 * one callback. Callbacks and kernels of different nodes or contexts may run at the same time, and
 * no exception may leave them.
 */
#ifndef OM2_OP_H
#define OM2_OP_H

#include "om2_types.h"

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define OM2_OP_VERSION 1

/* An output's size that inference cannot give yet. */
#define OM2_OP_OPEN (-1)

/* Dense, row-major, and aligned to its element size. Inputs are only to be read. */
typedef struct Om2OpTensor {
    Om2Type type;
    int32_t rank;
    const int64_t *shape;
    int64_t count; /* of elements; OM2_OP_OPEN while a size is open */
    void *data;
} Om2OpTensor;

typedef enum Om2OpAttributeKind {
    OM2_OP_INTS,    /* int64_t */
    OM2_OP_FLOATS,  /* double */
    OM2_OP_STRINGS, /* const char * */
    OM2_OP_TENSORS, /* Om2OpTensor */
} Om2OpAttributeKind;

/* Always of the kind that the prototype declares. A single value is a list of one. */
typedef struct Om2OpAttribute {
    const char *name;
    Om2OpAttributeKind kind;
    int64_t count;
    const void *values;
} Om2OpAttribute;

typedef struct Om2OpApi Om2OpApi;

/* The rest of it is private. */
typedef struct Om2OpContext {
    const Om2OpApi *api;
} Om2OpContext;

typedef int Om2OpCallback(Om2OpContext *context);

/* Does one of the `parts` of a launch, which may run in any order or at once. `arguments` is the
 * read-only device copy of an argument block. Returns 0 for success. */
typedef int Om2OpKernel(const void *arguments, int64_t part, int64_t parts);

/* The node's own stream, or one from om2_op_attach_stream(). */
typedef int32_t Om2OpStream;
#define OM2_OP_OWN_STREAM 0

typedef enum Om2OpBackend { OM2_OP_HOST, OM2_OP_DEVICE } Om2OpBackend;

/* It may give different results for the same inputs, so it is never folded or merged. */
#define OM2_OP_IMPURE 1U

/* One registration, whose key is its domain, type and backend. What it leaves zero, it lacks. */
typedef struct Om2Operator {
    const char *domain; /* NULL or "" is ONNX's own */
    const char *type;
    Om2OpBackend backend;
    uint32_t flags;

    /* The prototype, as words with spaces between them. A port is NAME, or NAME:TYPE|TYPE; all that
     * name no types share one of `types`, or any one if that is NULL. An attribute is NAME:KIND,
     * which is int, float, string, ints, floats, strings or tensor. A final ? means optional, and
     * a final * on the last port means one or more. */
    const char *inputs;     /* "x y mask:bool|u8?" */
    const char *outputs;    /* "z" */
    const char *attributes; /* "alpha:float? axes:ints" */
    const char *types;      /* "f32 f16" */

    /* Calls om2_op_set_output() for each output. While compiling, only constants have data, and a
     * size that is open is some negative number. Copy that, or give OM2_OP_OPEN to be asked again
     * in each run, with all sizes and data. Without this the operator is elementwise: its inputs
     * must have one shape, which its outputs get. */
    Om2OpCallback *infer;

    /* HostCPU: computes the outputs before it returns, in atc or in a run. */
    Om2OpCallback *execute;

    /* Device, eager: builds argument blocks and launches kernels. What it does is recorded, and
     * replayed until a shape changes, so only its kernels may touch the tensors' elements. */
    Om2OpCallback *launch;
    /* Device, in place of `launch`: the same, but it puts addresses in its blocks with
     * om2_op_annotate(), and the runtime keeps them current. It has only its own stream. */
    Om2OpCallback *annotate;
    /* Device: rewrites its blocks after a tensor has moved. With neither this nor `annotate`, the
     * operator works on fixed buffers, which the caller's are copied to and from. */
    Om2OpCallback *update;
    /* Device, eager: calls om2_op_declare_stream() for each key that this node will attach. */
    Om2OpCallback *report;
    /* Room that each node has for argument blocks before it takes from shared pools; 0 is 256. */
    uint64_t reserved_bytes;

    /* Portable: `serialize` writes a kernel for om2_op_target() into the package. Unless it wrote
     * nothing, `deserialize` gets those bytes at load, aligned to 64 and valid until `release`, and
     * makes the state that om2_op_state() gives to all the operator's nodes. */
    Om2OpCallback *serialize;
    int (*deserialize)(Om2OpContext *context, const void *bytes, uint64_t size, void **state);
    void (*release)(void *state);
} Om2Operator;

typedef struct Om2OpPlugin {
    uint32_t version;       /* OM2_OP_VERSION */
    uint32_t operator_size; /* sizeof(Om2Operator) */
    uint64_t operator_count;
    const Om2Operator *operators;
} Om2OpPlugin;

#define OM2_OP_ENTRY_NAME "om2_op_plugin"
__attribute__((visibility("default"))) const Om2OpPlugin *om2_op_plugin(void);

/* Defines the entry point, for an array of Om2Operator. */
#define OM2_OP_PLUGIN(operators)                                                                  \
    const Om2OpPlugin *om2_op_plugin(void)                                                        \
    {                                                                                             \
        static const Om2OpPlugin plugin = { OM2_OP_VERSION, sizeof(Om2Operator),                  \
                                            sizeof(operators) / sizeof *(operators), operators }; \
        return &plugin;                                                                           \
    }

/* Each is described at its wrapper. Those that return an int give 0 for success, and those that
 * return a pointer give NULL after a failure. */
struct Om2OpApi {
    uint32_t version;
    int (*set_failure)(Om2OpContext *, const char *message);
    const char *(*node_name)(Om2OpContext *);
    int32_t (*input_count)(Om2OpContext *);
    int32_t (*output_count)(Om2OpContext *);
    const Om2OpTensor *(*input)(Om2OpContext *, int32_t index);
    const Om2OpTensor *(*output)(Om2OpContext *, int32_t index);
    const Om2OpAttribute *(*attribute)(Om2OpContext *, const char *name, Om2OpAttributeKind);
    int (*set_output)(Om2OpContext *, int32_t index, Om2Type, int32_t rank, const int64_t *shape);
    void *(*workspace)(Om2OpContext *, uint64_t bytes);
    void *(*state)(Om2OpContext *);
    const char *(*target)(Om2OpContext *);
    int (*write)(Om2OpContext *, const void *bytes, uint64_t size);
    void *(*new_block)(Om2OpContext *, uint64_t bytes);
    void *(*block)(Om2OpContext *, int32_t index);
    const void *(*device_copy)(Om2OpContext *, const void *block);
    int (*annotate)(Om2OpContext *, void *slot, const Om2OpTensor *, uint64_t offset);
    int (*launch)(Om2OpContext *, Om2OpStream, Om2OpKernel *, const void *block, int64_t parts);
    Om2OpStream (*attach_stream)(Om2OpContext *, const char *key);
    int (*wait)(Om2OpContext *, Om2OpStream waiter, Om2OpStream awaited);
    int (*declare_stream)(Om2OpContext *, const char *key);
};

/* In any callback. */

/* For `return om2_op_fail(context, "why")`. The first message is the one reported. */
static inline int om2_op_fail(Om2OpContext *context, const char *message)
{
    return context->api->set_failure(context, message);
}

static inline const char *om2_op_node_name(Om2OpContext *context)
{
    return context->api->node_name(context);
}

static inline int32_t om2_op_input_count(Om2OpContext *context)
{
    return context->api->input_count(context);
}

static inline int32_t om2_op_output_count(Om2OpContext *context)
{
    return context->api->output_count(context);
}

/* These three give NULL, and no failure, for what the node leaves out. */
static inline const Om2OpTensor *om2_op_input(Om2OpContext *context, int32_t index)
{
    return context->api->input(context, index);
}

static inline const Om2OpTensor *om2_op_output(Om2OpContext *context, int32_t index)
{
    return context->api->output(context, index);
}

static inline const Om2OpAttribute *om2_op_attribute(Om2OpContext *context, const char *name,
                                                     Om2OpAttributeKind kind)
{
    return context->api->attribute(context, name, kind);
}

static inline int64_t om2_op_int(Om2OpContext *context, const char *name, int64_t absent)
{
    const Om2OpAttribute *found = om2_op_attribute(context, name, OM2_OP_INTS);
    return found && found->count > 0 ? *(const int64_t *)found->values : absent;
}

static inline double om2_op_float(Om2OpContext *context, const char *name, double absent)
{
    const Om2OpAttribute *found = om2_op_attribute(context, name, OM2_OP_FLOATS);
    return found && found->count > 0 ? *(const double *)found->values : absent;
}

static inline const char *om2_op_string(Om2OpContext *context, const char *name, const char *absent)
{
    const Om2OpAttribute *found = om2_op_attribute(context, name, OM2_OP_STRINGS);
    return found && found->count > 0 ? *(const char *const *)found->values : absent;
}

/* In `infer`, gives an output its type and shape. Elsewhere, fails unless it has them. */
static inline int om2_op_set_output(Om2OpContext *context, int32_t index, Om2Type type,
                                    int32_t rank, const int64_t *shape)
{
    return context->api->set_output(context, index, type, rank, shape);
}

/* What `deserialize` made. NULL if it was not called, and in `infer` and `report`. */
static inline void *om2_op_state(Om2OpContext *context)
{
    return context->api->state(context);
}

/* In `execute`, `launch` and `annotate`: uninitialised memory, aligned to 64, until `execute`
 * returns or for as long as the launches are replayed. */
static inline void *om2_op_workspace(Om2OpContext *context, uint64_t bytes)
{
    return context->api->workspace(context, bytes);
}

/* In `serialize`. */

/* As --soc_version names it: "x86-64-v3", "aarch64". */
static inline const char *om2_op_target(Om2OpContext *context)
{
    return context->api->target(context);
}

/* Appends to the serialised kernel. */
static inline int om2_op_write(Om2OpContext *context, const void *bytes, uint64_t size)
{
    return context->api->write(context, bytes, size);
}

/* In `launch` and `annotate`. */

/* The zeroed host copy of a new argument block. It is published to the device copy, which kernels
 * read, when the callback returns. */
static inline void *om2_op_new_block(Om2OpContext *context, uint64_t bytes)
{
    return context->api->new_block(context, bytes);
}

/* The host copy of the node's blocks, in the order in which they were made. Also in `update`. */
static inline void *om2_op_block(Om2OpContext *context, int32_t index)
{
    return context->api->block(context, index);
}

/* Where kernels see a block, so that one may point to another. Also in `update`. */
static inline const void *om2_op_device_copy(Om2OpContext *context, const void *block)
{
    return context->api->device_copy(context, block);
}

/* In `annotate`: keeps the pointer at `slot`, within a block, `offset` bytes into `tensor`. */
static inline int om2_op_annotate(Om2OpContext *context, void *slot, const Om2OpTensor *tensor,
                                  uint64_t offset)
{
    return context->api->annotate(context, slot, tensor, offset);
}

/* Queues `kernel`, to run once for each of `parts` after the stream's earlier launches. */
static inline int om2_op_launch(Om2OpContext *context, Om2OpStream stream, Om2OpKernel *kernel,
                                const void *block, int64_t parts)
{
    return context->api->launch(context, stream, kernel, block, parts);
}

/* In `launch`: a further stream, or -1. Equal keys share one within a sub-model of a context. Its
 * launches start once the node's inputs are ready, and the node ends only when they have. */
static inline Om2OpStream om2_op_attach_stream(Om2OpContext *context, const char *key)
{
    return context->api->attach_stream(context, key);
}

/* An event: later launches on `waiter` wait for those that are on `awaited` now. */
static inline int om2_op_wait(Om2OpContext *context, Om2OpStream waiter, Om2OpStream awaited)
{
    return context->api->wait(context, waiter, awaited);
}

/* In `report`. */

static inline int om2_op_declare_stream(Om2OpContext *context, const char *key)
{
    return context->api->declare_stream(context, key);
}

#ifdef __cplusplus
}
#endif

#endif
