/* HostCPU operators for tests. Those under a built-in's name add 1000, to show that they ran. */
#include <om2_op.h>

#include <stdlib.h>

static int add(Om2OpContext *context)
{
    const Om2OpTensor *z = om2_op_output(context, 0);
    float *sums = z->data;
    for (int64_t i = 0; i < z->count; i++) {
        sums[i] = (float)om2_op_float(context, "bias", 0);
        for (int32_t k = 0; k < om2_op_input_count(context); k++) {
            const Om2OpTensor *x = om2_op_input(context, k);
            sums[i] += x ? ((const float *)x->data)[i] : 0;
        }
    }
    return 0;
}

static int marked_add(Om2OpContext *context)
{
    const Om2OpTensor *z = om2_op_output(context, 0);
    add(context);
    for (int64_t i = 0; i < z->count; i++)
        ((float *)z->data)[i] += 1000;
    return 0;
}

/* Gives the positive elements, whose number depends on the data, and then that number. */
static int infer_positives(Om2OpContext *context)
{
    const Om2OpTensor *x = om2_op_input(context, 0);
    int64_t count = x->data ? 0 : OM2_OP_OPEN;
    for (int64_t i = 0; x->data && i < x->count; i++)
        count += ((const float *)x->data)[i] > 0;
    return om2_op_set_output(context, 0, OM2_F32, 1, &count) ||
           om2_op_set_output(context, 1, OM2_I32, 0, NULL);
}

static int positives(Om2OpContext *context)
{
    const Om2OpTensor *x = om2_op_input(context, 0);
    const float *all = x->data;
    float *kept = om2_op_output(context, 0)->data;
    int32_t count = 0;
    for (int64_t i = 0; i < x->count; i++) {
        if (all[i] > 0)
            kept[count++] = all[i];
    }
    *(int32_t *)om2_op_output(context, 1)->data = count;
    return 0;
}

/* Repeats the flattened input. It multiplies sizes without asking whether they are open, and with
 * "most" gives a size that is right for few of them. */
static int infer_twice(Om2OpContext *context)
{
    const Om2OpTensor *x = om2_op_input(context, 0);
    int64_t size = 2, most = om2_op_int(context, "most", 0);
    for (int32_t axis = 0; axis < x->rank; axis++)
        size *= x->shape[axis];
    size = most && size < most ? most : size;
    return om2_op_set_output(context, 0, x->type, 1, &size);
}

static int twice(Om2OpContext *context)
{
    const Om2OpTensor *x = om2_op_input(context, 0);
    float *y = om2_op_output(context, 0)->data;
    for (int64_t i = 0; i < 2 * x->count; i++)
        y[i] = ((const float *)x->data)[i % x->count];
    return 0;
}

static int infer_alike(Om2OpContext *context)
{
    const Om2OpTensor *x = om2_op_input(context, 0), *y = om2_op_input(context, 1);
    if (y && y->shape[0] != x->shape[0])
        return om2_op_fail(context, "the lengths differ");
    return om2_op_set_output(context, 0, x->type, x->rank, x->shape);
}

static int infer_scalar(Om2OpContext *context)
{
    return om2_op_set_output(context, 0, OM2_F32, 0, NULL);
}

static int count_calls(Om2OpContext *context)
{
    static float calls;
    *(float *)om2_op_output(context, 0)->data = ++calls;
    return 0;
}

/* Gives a number for each attribute. */
static int echo(Om2OpContext *context)
{
    float *y = om2_op_output(context, 0)->data;
    const Om2OpAttribute *ints = om2_op_attribute(context, "ints", OM2_OP_INTS);
    const Om2OpAttribute *floats = om2_op_attribute(context, "floats", OM2_OP_FLOATS);
    const Om2OpAttribute *words = om2_op_attribute(context, "words", OM2_OP_STRINGS);
    const Om2OpTensor *table = om2_op_attribute(context, "table", OM2_OP_TENSORS)->values;
    y[0] = (float)(((const int64_t *)ints->values)[1] >> 40);
    y[1] = (float)((const double *)floats->values)[0];
    y[2] = (float)words->count;
    y[3] = strcmp(om2_op_string(context, "text", ""), "\"*/\\ ?\?/\n\303\251") == 0;
    y[4] = ((const float *)table->data)[table->shape[1]];
    y[5] = strcmp(om2_op_node_name(context), "a\"b") == 0;
    return 0;
}

static int misbehave(Om2OpContext *context)
{
    const char *how = om2_op_string(context, "how", "");
    const int64_t seven = 7;
    if (strcmp(how, "message") == 0)
        return om2_op_fail(context, "the moon is wrong");
    if (strcmp(how, "shape") == 0)
        om2_op_set_output(context, 0, OM2_F32, 1, &seven);
    if (strcmp(how, "null") == 0)
        om2_op_attribute(context, NULL, OM2_OP_INTS);
    if (strcmp(how, "kind") == 0)
        om2_op_int(context, "how", 0);
    if (strcmp(how, "phase") == 0)
        om2_op_new_block(context, 8);
    if (strcmp(how, "memory") == 0)
        om2_op_workspace(context, UINT64_MAX - 10);
    return strcmp(how, "code") == 0 ? 42 : 0;
}

/* Passes the input through both ends of a workspace. */
static int through_workspace(Om2OpContext *context)
{
    uint64_t count = (uint64_t)om2_op_int(context, "bytes", 0) / sizeof(float);
    float *first = om2_op_workspace(context, count * sizeof(float));
    float *second = om2_op_workspace(context, sizeof(float));
    if (!first || !second || (uintptr_t)first % 64 != 0)
        return 1;
    first[count - 1] = *(const float *)om2_op_input(context, 0)->data;
    first[0] = *second = 1;
    *(float *)om2_op_output(context, 0)->data = first[count - 1] + first[0] + *second;
    return 0;
}

/* Its kernel is the name of the target, and it adds the length of that. */
static int write_target(Om2OpContext *context)
{
    const char *target = om2_op_target(context);
    return om2_op_write(context, target, 2) ||
           om2_op_write(context, target + 2, strlen(target) - 2);
}

static int write_nothing(Om2OpContext *context)
{
    return om2_op_write(context, NULL, 0);
}

static int fail_to_write(Om2OpContext *context)
{
    return om2_op_fail(context, "no kernel today");
}

static int read_kernel(Om2OpContext *context, const void *bytes, uint64_t size, void **state)
{
    if ((uintptr_t)bytes % 64 != 0 || size == 0)
        return om2_op_fail(context, "the kernel is unusable");
    float *length = *state = malloc(sizeof *length);
    *length = (float)size;
    return 0;
}

static int refuse_kernel(Om2OpContext *context, const void *bytes, uint64_t size, void **state)
{
    (void)bytes, (void)size, (void)state;
    return om2_op_fail(context, "the kernel is stale");
}

static int add_state(Om2OpContext *context)
{
    const float *length = om2_op_state(context), *x = om2_op_input(context, 0)->data;
    *(float *)om2_op_output(context, 0)->data = *x + (length ? *length : -1);
    return 0;
}

#define UNARY .domain = "test", .inputs = "x", .outputs = "y", .types = "f32"

static const Om2Operator operators[] = {
    { "test", "Sum", .inputs = "a b? c?", .outputs = "y", .attributes = "bias:float?",
      .types = "f32", .execute = add },
    { "test", "SumAll", .inputs = "parts*", .outputs = "y", .types = "f32 f64", .execute = add },
    { "test", "Checked", .inputs = "a b", .outputs = "y", .infer = infer_alike, .execute = add },
    { "test", "Positives", .inputs = "x:f32", .outputs = "kept:f32 count:i32",
      .infer = infer_positives, .execute = positives },
    { UNARY, .type = "Twice", .attributes = "most:int?", .infer = infer_twice, .execute = twice },
    { "test", "WrongType", .inputs = "x", .outputs = "y:i32", .infer = infer_alike,
      .execute = add },
    { "test", "Count", .flags = OM2_OP_IMPURE, .outputs = "y", .infer = infer_scalar,
      .execute = count_calls },
    { UNARY, .type = "Echo", .execute = echo,
      .attributes = "ints:ints floats:floats words:strings text:string table:tensor" },
    { UNARY, .type = "Misbehave", .attributes = "how:string", .execute = misbehave },
    { UNARY, .type = "Misinfer", .attributes = "how:string", .infer = misbehave, .execute = add },
    { UNARY, .type = "Workspace", .attributes = "bytes:int", .execute = through_workspace },
    { UNARY, .type = "Portable", .execute = add_state, .serialize = write_target,
      .deserialize = read_kernel, .release = free },
    { UNARY, .type = "Hollow", .execute = add_state, .serialize = write_nothing,
      .deserialize = read_kernel, .release = free },
    { UNARY, .type = "Stale", .execute = add_state, .serialize = write_target,
      .deserialize = refuse_kernel },
    { UNARY, .type = "Unwritable", .execute = add_state, .serialize = fail_to_write,
      .deserialize = read_kernel },
    { UNARY, .type = "Both", .execute = marked_add },
    { NULL, "Add", .inputs = "a b", .outputs = "y", .types = "f32", .execute = marked_add },
};

OM2_OP_PLUGIN(operators)
