/* Device operators for the tests. Each gives the sum of its inputs, plus 1. */
#include <om2_op.h>

#include <stdatomic.h>
#include <stdbool.h>
#include <threads.h>

/* A test passes the address of one of these in the attribute "probe". */
typedef struct Probe {
    atomic_int launches, updates, arrivals;
    const void *_Atomic seen_input, *_Atomic seen_block;
} Probe;

typedef struct Arguments {
    const float *a, *b;
    float *y, *workspace;
    int64_t count;
    Probe *probe;
    int64_t meet; /* the kernel waits until this many have arrived */
    int64_t sleep_us;
} Arguments;

static bool meet_others(const Arguments *arguments)
{
    enum { PATIENCE_MS = 5000 };
    int number = atomic_fetch_add(&arguments->probe->arrivals, 1);
    int64_t wanted = (number / arguments->meet + 1) * arguments->meet;
    for (int i = 0; i < PATIENCE_MS && atomic_load(&arguments->probe->arrivals) < wanted; i++)
        thrd_sleep(&(struct timespec){ .tv_nsec = 1000000 }, NULL);
    return atomic_load(&arguments->probe->arrivals) >= wanted;
}

static int sum_kernel(const void *block, int64_t part, int64_t parts)
{
    const Arguments *arguments = block;
    if (arguments->probe) {
        atomic_store(&arguments->probe->seen_input, arguments->a);
        atomic_store(&arguments->probe->seen_block, block);
        if (arguments->meet && !meet_others(arguments))
            return 9;
    }
    if (arguments->sleep_us)
        thrd_sleep(&(struct timespec){ .tv_nsec = 1000 * arguments->sleep_us }, NULL);
    for (int64_t i = part; i < arguments->count; i += parts) {
        if (arguments->a[i] == -666)
            return 13;
        arguments->workspace[i] = arguments->a[i] + (arguments->b ? arguments->b[i] : 0);
        arguments->y[i] = arguments->workspace[i] + 1;
    }
    return 0;
}

static Probe *probe_of(Om2OpContext *context)
{
    return (Probe *)(intptr_t)om2_op_int(context, "probe", 0);
}

static void set_addresses(Om2OpContext *context, Arguments *arguments)
{
    const Om2OpTensor *b = om2_op_input(context, 1);
    arguments->a = om2_op_input(context, 0)->data;
    arguments->b = b ? b->data : NULL;
    arguments->y = om2_op_output(context, 0)->data;
}

static Arguments *new_arguments(Om2OpContext *context, uint64_t bytes)
{
    int64_t count = om2_op_output(context, 0)->count;
    Arguments *arguments = om2_op_new_block(context, bytes ? bytes : sizeof *arguments);
    if (!arguments)
        return NULL;
    *arguments = (Arguments){ .workspace = om2_op_workspace(context, count * sizeof(float)),
                              .count = count,
                              .probe = probe_of(context),
                              .meet = om2_op_int(context, "meet", 0),
                              .sleep_us = om2_op_int(context, "sleep", 0) };
    set_addresses(context, arguments);
    return arguments;
}

static int64_t count_of(const Om2OpAttribute *list)
{
    return list ? list->count : 0;
}

/* Launches once, and again for each size in "blocks". */
static int launch(Om2OpContext *context)
{
    const Om2OpAttribute *blocks = om2_op_attribute(context, "blocks", OM2_OP_INTS);
    if (probe_of(context))
        atomic_fetch_add(&probe_of(context)->launches, 1);
    for (int64_t i = 0; i <= count_of(blocks); i++) {
        Arguments *arguments =
            new_arguments(context, i ? ((const int64_t *)blocks->values)[i - 1] : 0);
        om2_op_launch(context, OM2_OP_OWN_STREAM, sum_kernel, arguments,
                      om2_op_int(context, "parts", 1));
    }
    return 0;
}

static int update(Om2OpContext *context)
{
    if (probe_of(context))
        atomic_fetch_add(&probe_of(context)->updates, 1);
    for (int32_t i = 0; i <= count_of(om2_op_attribute(context, "blocks", OM2_OP_INTS)); i++)
        set_addresses(context, om2_op_block(context, i));
    return *(const float *)om2_op_input(context, 0)->data == -777;
}

static int annotate(Om2OpContext *context)
{
    /* One launch for each half, so that an annotation has an offset. */
    int64_t count = om2_op_output(context, 0)->count, starts[] = { 0, count / 2, count };
    for (int half = 0; half < 2; half++) {
        Arguments *arguments = new_arguments(context, 0);
        if (!arguments)
            return 1;
        arguments->count = starts[half + 1] - starts[half];
        uint64_t offset = starts[half] * sizeof(float);
        om2_op_annotate(context, &arguments->a, om2_op_input(context, 0), offset);
        om2_op_annotate(context, &arguments->y, om2_op_output(context, 0), offset);
        om2_op_launch(context, OM2_OP_OWN_STREAM, sum_kernel, arguments, 1);
    }
    return 0;
}

/* A relay: each of the "keys" streams adds 1 to what the one before has left. With "meet" they all
 * work at once instead, and only the last writes the output. */
static int launch_attached(Om2OpContext *context)
{
    const Om2OpAttribute *keys = om2_op_attribute(context, "keys", OM2_OP_STRINGS);
    Om2OpStream previous = OM2_OP_OWN_STREAM;
    for (int64_t i = 0; i < keys->count; i++) {
        const char *key = ((const char *const *)keys->values)[i];
        Om2OpStream stream = strcmp(key, "own") == 0 ? 0 : om2_op_attach_stream(context, key);
        Arguments *arguments = new_arguments(context, 0);
        if (!arguments)
            return 1;
        if (arguments->meet) {
            arguments->count = i == keys->count - 1 ? arguments->count : 0;
        } else if (i > 0) {
            arguments->a = arguments->y;
            om2_op_wait(context, stream, previous);
        }
        om2_op_launch(context, previous = stream, sum_kernel, arguments, 1);
    }
    return 0;
}

/* Swallows every error. A node with more than 100 elements wants one more stream. */
static int report(Om2OpContext *context)
{
    const Om2OpAttribute *keys = om2_op_attribute(context, "keys", OM2_OP_STRINGS);
    for (int64_t i = 0; i < count_of(keys); i++)
        om2_op_declare_stream(context, ((const char *const *)keys->values)[i]);
    if (om2_op_output(context, 0)->count > 100)
        om2_op_declare_stream(context, "large");
    return 0;
}

static int misbehave(Om2OpContext *context)
{
    const char *how = om2_op_string(context, "how", "");
    Arguments outside = { 0 }, *arguments = new_arguments(context, 0);
    om2_op_launch(context, strcmp(how, "stream") == 0 ? 5 : OM2_OP_OWN_STREAM,
                  strcmp(how, "kernel") == 0 ? NULL : sum_kernel,
                  strcmp(how, "block") == 0     ? NULL
                  : strcmp(how, "foreign") == 0 ? &outside
                                                : arguments,
                  1);
    if (strcmp(how, "key") == 0)
        om2_op_attach_stream(context, NULL);
    if (strcmp(how, "huge") == 0)
        om2_op_new_block(context, (UINT64_C(1) << 62) + 8);
    return 0;
}

static int copy_on_host(Om2OpContext *context)
{
    const Om2OpTensor *x = om2_op_input(context, 0);
    memcpy(om2_op_output(context, 0)->data, x->data, x->count * sizeof(float));
    return 0;
}

#define PROTOTYPE                                                                          \
    .inputs = "a b?", .outputs = "y", .types = "f32",                                      \
    .attributes = "probe:int? meet:int? sleep:int? parts:int? blocks:ints? keys:strings? " \
                  "how:string?"
#define DEVICE .domain = "test", .backend = OM2_OP_DEVICE, PROTOTYPE

static const Om2Operator operators[] = {
    { DEVICE, .type = "Fixed", .launch = launch },
    { DEVICE, .type = "Updated", .launch = launch, .update = update },
    { DEVICE, .type = "Annotated", .annotate = annotate, .report = report },
    { DEVICE, .type = "Attached", .launch = launch_attached, .report = report },
    { DEVICE, .type = "Silent", .launch = launch_attached },
    { DEVICE, .type = "Mislaunch", .launch = misbehave },
    { DEVICE, .type = "Both", .launch = launch },
    { .type = "Neg", .backend = OM2_OP_DEVICE, PROTOTYPE, .launch = launch },
    { "test", "HostReporter", PROTOTYPE, .execute = copy_on_host, .report = report },
};

OM2_OP_PLUGIN(operators)
