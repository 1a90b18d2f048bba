/* A HostCPU kernel under the built-in's name. It says when it runs. */
#include <om2_op.h>

#include <stdio.h>

#ifdef __clang__
typedef __fp16 Half;
#else
typedef _Float16 Half;
#endif

static int execute(Om2OpContext *context)
{
    const void *x = om2_op_input(context, 0)->data, *y = om2_op_input(context, 1)->data;
    const Om2OpTensor *z = om2_op_output(context, 0);
    for (int64_t i = 0; i < z->count; i++) {
        if (z->type == OM2_F32)
            ((float *)z->data)[i] = ((const float *)x)[i] + ((const float *)y)[i];
        else
            ((Half *)z->data)[i] = ((const Half *)x)[i] + ((const Half *)y)[i];
    }
    printf("HostCPU kernel: %s, %s\n", om2_op_node_name(context), om2_type_name(z->type));
    return 0;
}

static const Om2Operator operators[] = {
    { .type = "Add",
      .backend = OM2_OP_HOST,
      .inputs = "x y",
      .outputs = "z",
      .types = "f32 f16",
      .execute = execute },
};

OM2_OP_PLUGIN(operators)
