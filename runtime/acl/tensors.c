#include "runtime/acl/tensors.h"

#include "kernels/scalar.h"
#include "runtime/acl/errors.h"

#include <stdlib.h>

/* As the only dimension. */
enum { ANY_RANK = -2 };

static const struct {
    Om2Type ours;
    aclDataType theirs;
} types[] = {
    { OM2_F32, ACL_FLOAT },     { OM2_F16, ACL_FLOAT16 },     { OM2_I8, ACL_INT8 },
    { OM2_I32, ACL_INT32 },     { OM2_U8, ACL_UINT8 },        { OM2_I16, ACL_INT16 },
    { OM2_U16, ACL_UINT16 },    { OM2_U32, ACL_UINT32 },      { OM2_I64, ACL_INT64 },
    { OM2_U64, ACL_UINT64 },    { OM2_F64, ACL_DOUBLE },      { OM2_BOOL, ACL_BOOL },
    { OM2_C64, ACL_COMPLEX64 }, { OM2_C128, ACL_COMPLEX128 }, { OM2_BF16, ACL_BF16 },
};

aclDataType acl_type(Om2Type type)
{
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        if (types[i].ours == type)
            return types[i].theirs;
    }
    return ACL_DT_UNDEFINED;
}

size_t aclDataTypeSize(aclDataType type)
{
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        if (types[i].theirs == type)
            return om2_type_size(types[i].ours);
    }
    return 0;
}

float aclFloat16ToFloat(aclFloat16 value)
{
    return f16_widen(value);
}

aclFloat16 aclFloatToFloat16(float value)
{
    return f16_narrow(value);
}

aclTensorDesc *aclCreateTensorDesc(aclDataType type, int rank, const int64_t *dims,
                                   aclFormat format)
{
    if (rank < 0 || rank > ACL_MAX_DIM_CNT || (rank > 0 && !dims))
        return refuse(NULL, "a tensor cannot have %d dimensions%s", rank,
                      dims ? "" : " at a null pointer");
    aclTensorDesc *desc = malloc(sizeof *desc);
    if (!desc)
        return refuse_allocation_with(NULL);
    *desc = (aclTensorDesc){ .type = type, .format = format, .rank = rank };
    for (int axis = 0; axis < rank; axis++)
        desc->dims[axis] = dims[axis];
    return desc;
}

void aclDestroyTensorDesc(const aclTensorDesc *desc)
{
    if (desc && !desc->is_in_dataset)
        free((void *)desc);
}

/* 0 if a dimension is unknown, or the product overflows. */
static size_t times_dimensions(const aclTensorDesc *desc, size_t product)
{
    for (int axis = 0; axis < desc->rank; axis++) {
        if (desc->dims[axis] < 0 || __builtin_mul_overflow(product, desc->dims[axis], &product))
            return 0;
    }
    return product;
}

size_t aclGetTensorDescSize(const aclTensorDesc *desc)
{
    return desc ? times_dimensions(desc, aclDataTypeSize(desc->type)) : refuse_null_with(0);
}

size_t aclGetTensorDescElementCount(const aclTensorDesc *desc)
{
    return desc ? times_dimensions(desc, 1) : refuse_null_with(0);
}

size_t aclGetTensorDescNumDims(const aclTensorDesc *desc)
{
    if (!desc)
        return refuse_null_with(0);
    return desc->rank == 1 && desc->dims[0] == ANY_RANK ? ACL_UNKNOWN_RANK : (size_t)desc->rank;
}

aclError aclGetTensorDescDimV2(const aclTensorDesc *desc, size_t axis, int64_t *size)
{
    if (!desc || !size)
        return refuse_null();
    if (axis >= (size_t)desc->rank)
        return refuse(ACL_ERROR_INVALID_PARAM, "there is no dimension %zu: the tensor has %d", axis,
                      desc->rank);
    *size = desc->dims[axis];
    return ACL_SUCCESS;
}

aclDataType aclGetTensorDescType(const aclTensorDesc *desc)
{
    return desc ? desc->type : refuse_null_with(ACL_DT_UNDEFINED);
}

aclFormat aclGetTensorDescFormat(const aclTensorDesc *desc)
{
    return desc ? desc->format : refuse_null_with(ACL_FORMAT_UNDEFINED);
}

void *aclGetTensorDescAddress(const aclTensorDesc *desc)
{
    return desc ? desc->address : refuse_null_with(NULL);
}

aclTensorDesc *aclGetTensorDescByIndex(aclTensorDesc *descs, size_t index)
{
    if (!descs)
        return refuse_null_with(NULL);
    return index == 0 ? descs : refuse(NULL, "there is no description %zu: the array has 1", index);
}
