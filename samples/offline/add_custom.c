/* AddCustom, z = x + y: a HostCPU operator that infers its shape, executes, and is portable. */
#include <om2_op.h>

#include <string.h>

/* What is decided for the target while compiling, and travels in the package. */
typedef struct Tiling {
    int64_t tile; /* elements at a time */
} Tiling;

enum { MAX_TILE = 16 };

static int infer(Om2OpContext *context)
{
    const Om2OpTensor *x = om2_op_input(context, 0), *y = om2_op_input(context, 1);
    if (x->rank != y->rank || memcmp(x->shape, y->shape, (size_t)x->rank * sizeof *x->shape) != 0)
        return om2_op_fail(context, "x and y must have the same shape");
    return om2_op_set_output(context, 0, x->type, x->rank, x->shape);
}

static int execute(Om2OpContext *context)
{
    const float *x = om2_op_input(context, 0)->data, *y = om2_op_input(context, 1)->data;
    const Om2OpTensor *output = om2_op_output(context, 0);
    float *z = output->data;
    /* There is no package yet when atc folds a node. */
    const Tiling *tiling = om2_op_state(context);
    int64_t tile = tiling ? tiling->tile : 1, done = 0;
    for (; done + tile <= output->count; done += tile) {
        for (int64_t i = done; i < done + tile; i++)
            z[i] = x[i] + y[i];
    }
    for (; done < output->count; done++)
        z[done] = x[done] + y[done];
    return 0;
}

static int serialize(Om2OpContext *context)
{
    Tiling tiling = { strcmp(om2_op_target(context), "aarch64") == 0 ? 4 : MAX_TILE };
    return om2_op_write(context, &tiling, sizeof tiling);
}

/* The bytes last as long as the state must, so they serve as it. */
static int deserialize(Om2OpContext *context, const void *bytes, uint64_t size, void **state)
{
    const Tiling *tiling = bytes;
    if (size != sizeof *tiling || tiling->tile < 1 || tiling->tile > MAX_TILE)
        return om2_op_fail(context, "the package holds another release's tiling");
    *state = (void *)bytes;
    return 0;
}

static const Om2Operator operators[] = { {
    .type = "AddCustom",
    .backend = OM2_OP_HOST,
    .inputs = "x y",
    .outputs = "z",
    .types = "f32",
    .infer = infer,
    .execute = execute,
    .serialize = serialize,
    .deserialize = deserialize,
} };

OM2_OP_PLUGIN(operators)
