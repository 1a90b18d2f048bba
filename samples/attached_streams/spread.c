/* A device operator that finds the least and the greatest element at once, on two attached streams,
 * and then their difference on its own.
 *
 * To prove that the two overlap, each waits until the other has started. One after the other, they
 * would fail.
 */
#include <om2_op.h>

#include <math.h>
#include <stdatomic.h>
#include <threads.h>

enum { PATIENCE_MS = 10000 };

static const char *const keys[] = { "least", "greatest" };

typedef struct Shared {
    atomic_int started;
    float found[2];
} Shared;

typedef struct Arguments {
    const float *x;
    float *y;
    int64_t count;
    Shared *shared;
    int side;
} Arguments;

static int find(const void *block, int64_t part, int64_t parts)
{
    (void)part, (void)parts;
    const Arguments *arguments = block;
    Shared *shared = arguments->shared;
    atomic_fetch_add(&shared->started, 1);
    for (int waited = 0; atomic_load(&shared->started) < 2; waited++) {
        if (waited == PATIENCE_MS)
            return 1;
        thrd_sleep(&(struct timespec){ .tv_nsec = 1000000 }, NULL);
    }
    float best = NAN;
    for (int64_t i = 0; i < arguments->count; i++)
        best = (arguments->side ? fmaxf : fminf)(best, arguments->x[i]);
    shared->found[arguments->side] = best;
    return 0;
}

static int subtract(const void *block, int64_t part, int64_t parts)
{
    (void)part, (void)parts;
    const Arguments *arguments = block;
    *arguments->y = arguments->shared->found[1] - arguments->shared->found[0];
    atomic_store(&arguments->shared->started, 0);
    return 0;
}

static int launch(Om2OpContext *context)
{
    const Om2OpTensor *x = om2_op_input(context, 0);
    Shared *shared = om2_op_workspace(context, sizeof *shared);
    Arguments *arguments = om2_op_new_block(context, 2 * sizeof *arguments);
    if (!shared || !arguments)
        return 1;
    atomic_init(&shared->started, 0);
    /* A failure sticks, so these need no checks. */
    for (int side = 0; side < 2; side++) {
        arguments[side] =
            (Arguments){ x->data, om2_op_output(context, 0)->data, x->count, shared, side };
        Om2OpStream stream = om2_op_attach_stream(context, keys[side]);
        om2_op_launch(context, stream, find, &arguments[side], 1);
        om2_op_wait(context, OM2_OP_OWN_STREAM, stream);
    }
    return om2_op_launch(context, OM2_OP_OWN_STREAM, subtract, arguments, 1);
}

static int report(Om2OpContext *context)
{
    return om2_op_declare_stream(context, keys[0]) || om2_op_declare_stream(context, keys[1]);
}

static int infer(Om2OpContext *context)
{
    return om2_op_set_output(context, 0, OM2_F32, 0, NULL);
}

static const Om2Operator operators[] = {
    { .domain = "sample",
      .type = "Spread",
      .backend = OM2_OP_DEVICE,
      .inputs = "x",
      .outputs = "y",
      .types = "f32",
      .infer = infer,
      .launch = launch,
      .report = report },
};

OM2_OP_PLUGIN(operators)
