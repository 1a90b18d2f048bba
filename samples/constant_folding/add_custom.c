/* AddCustom: z = x + y, for every type that it declares. Integers wrap around. */
#include <om2_op.h>

#ifdef __clang__
typedef __fp16 Half;
#else
typedef _Float16 Half;
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define ADD(Element)                                                                 \
    for (int64_t i = 0; i < z->count; i++)                                           \
        ((Element *)z->data)[i] = ((const Element *)x)[i] + ((const Element *)y)[i]; \
    return 0
/* NOLINTEND(bugprone-macro-parentheses) */

static float from_bf16(uint16_t half)
{
    uint32_t bits = (uint32_t)half << 16;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Rounds to the nearest, and ties to even. */
static uint16_t to_bf16(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return value != value ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

static int execute(Om2OpContext *context)
{
    const void *x = om2_op_input(context, 0)->data, *y = om2_op_input(context, 1)->data;
    const Om2OpTensor *z = om2_op_output(context, 0);
    switch (z->type) {
    case OM2_F16:
        ADD(Half);
    case OM2_F32:
        ADD(float);
    case OM2_F64:
        ADD(double);
    case OM2_I8:
    case OM2_U8:
        ADD(uint8_t);
    case OM2_I16:
    case OM2_U16:
        ADD(uint16_t);
    case OM2_I32:
    case OM2_U32:
        ADD(uint32_t);
    case OM2_I64:
    case OM2_U64:
        ADD(uint64_t);
    case OM2_BF16:
        for (int64_t i = 0; i < z->count; i++)
            ((uint16_t *)z->data)[i] =
                to_bf16(from_bf16(((const uint16_t *)x)[i]) + from_bf16(((const uint16_t *)y)[i]));
        return 0;
    default:
        return om2_op_fail(context, "this type has no sum");
    }
}

static const Om2Operator operators[] = {
    { .domain = "sample",
      .type = "AddCustom",
      .backend = OM2_OP_HOST,
      .inputs = "x y",
      .outputs = "z",
      .types = "f16 bf16 f32 f64 i8 i16 i32 i64 u8 u16 u32 u64",
      .execute = execute },
};

OM2_OP_PLUGIN(operators)
