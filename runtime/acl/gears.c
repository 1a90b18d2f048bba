#include "runtime/acl/gears.h"

#include "package/failure.h"
#include "runtime/acl/datasets.h"
#include "runtime/acl/errors.h"
#include "runtime/acl/models.h"

static const struct {
    const char *flag, *setter;
} kinds[] = {
    [BATCH_GEARS] = { "--dynamic_batch_size", "aclmdlSetDynamicBatchSize" },
    [IMAGE_GEARS] = { "--dynamic_image_size", "aclmdlSetDynamicHWSize" },
    [DIMS_GEARS] = { "--dynamic_dims", "aclmdlSetInputDynamicDims" },
};

static size_t count_gears(const Interface *interface, GearKind kind)
{
    return interface->gear_kind == kind ? interface->gear_count : 0;
}

/* The gear as its setter takes it. The count may exceed what `dims` holds. */
static void gear_as_dims(const Interface *interface, const Gear *gear, aclmdlIODims *dims)
{
    dims->name[0] = '\0';
    if (interface->gear_kind != DIMS_GEARS) {
        dims->dimCount = interface->gear_width;
        memcpy(dims->dims, gear->values, dims->dimCount * sizeof *dims->dims);
        return;
    }
    dims->dimCount = 0;
    for (size_t i = 0; i < interface->input_count; i++) {
        const Om2Tensor *input = &gear->inputs[interface->input_order[i]];
        /* Ascend's tools have no empty shape, so scripts give a scalar as 1. */
        for (int axis = 0; axis < input->rank || axis == 0; axis++, dims->dimCount++) {
            if (dims->dimCount < ACL_MAX_DIM_CNT)
                dims->dims[dims->dimCount] = input->rank ? input->shape[axis] : 1;
        }
    }
}

static aclError check_dim_count(const aclmdlIODims *dims)
{
    if (dims->dimCount <= ACL_MAX_DIM_CNT)
        return ACL_SUCCESS;
    return refuse(ACL_ERROR_FEATURE_UNSUPPORTED,
                  "%zu dimensions do not fit in an aclmdlIODims\n"
                  "  hint: compile without gears, and call aclmdlSetDatasetTensorDesc",
                  dims->dimCount);
}

aclError aclmdlGetDynamicBatch(const aclmdlDesc *desc, aclmdlBatch *batch)
{
    const Interface *interface = batch ? interface_of(desc) : refuse_null_with(NULL);
    if (!interface)
        return ACL_ERROR_INVALID_PARAM;
    batch->batchCount = count_gears(interface, BATCH_GEARS);
    for (size_t i = 0; i < batch->batchCount; i++)
        batch->batch[i] = (uint64_t)interface->gears[i].values[0];
    return ACL_SUCCESS;
}

aclError aclmdlGetDynamicHW(const aclmdlDesc *desc, UNUSED size_t index, aclmdlHW *hw)
{
    const Interface *interface = hw ? interface_of(desc) : refuse_null_with(NULL);
    if (!interface)
        return ACL_ERROR_INVALID_PARAM;
    hw->hwCount = count_gears(interface, IMAGE_GEARS);
    for (size_t i = 0; i < hw->hwCount; i++)
        memcpy(hw->hw[i], interface->gears[i].values, sizeof hw->hw[i]);
    return ACL_SUCCESS;
}

aclError aclmdlGetInputDynamicGearCount(const aclmdlDesc *desc, UNUSED size_t index, size_t *count)
{
    const Interface *interface = count ? interface_of(desc) : refuse_null_with(NULL);
    if (!interface)
        return ACL_ERROR_INVALID_PARAM;
    *count = count_gears(interface, DIMS_GEARS);
    return ACL_SUCCESS;
}

aclError aclmdlGetInputDynamicDims(const aclmdlDesc *desc, size_t index, aclmdlIODims *dims,
                                   size_t count)
{
    size_t needed = 0;
    aclError code = aclmdlGetInputDynamicGearCount(desc, index, &needed);
    if (needed > 0 && !dims)
        return refuse_null();
    if (count < needed)
        return refuse(ACL_ERROR_INVALID_PARAM, "there is room for %zu gears, but the model has %zu",
                      count, needed);
    for (size_t i = 0; i < needed && code == ACL_SUCCESS; i++) {
        gear_as_dims(desc->interface, &desc->interface->gears[i], &dims[i]);
        code = check_dim_count(&dims[i]);
    }
    return code;
}

/* Sets `*size` to the bytes of each value in the buffer. */
static aclError check_buffer(const Interface *interface, const aclDataBuffer *buffer, size_t *size)
{
    bool is_wide = buffer->size >= interface->gear_width * sizeof(int64_t);
    *size = is_wide ? sizeof(int64_t) : sizeof(int32_t);
    if (!buffer->data)
        return refuse(ACL_ERROR_GE_DYNAMIC_INPUT_ADDR_INVALID,
                      "input \"" ACL_DYNAMIC_TENSOR_NAME "\" has no memory\n"
                      "  hint: allocate it like any other input");
    if (buffer->size < interface->gear_width * *size)
        return refuse(ACL_ERROR_GE_DYNAMIC_INPUT_LENGTH_INVALID,
                      "input \"" ACL_DYNAMIC_TENSOR_NAME "\" has %zu bytes, but needs %zu",
                      buffer->size, interface->gear_width * *size);
    return ACL_SUCCESS;
}

/* Every target is little-endian, so a narrow value is the start of the wide one. */
static bool holds_gear(const Interface *interface, const char *data, size_t size, const Gear *gear)
{
    for (size_t i = 0; i < interface->gear_width; i++) {
        if (memcmp(data + i * size, &gear->values[i], size) != 0)
            return false;
    }
    return true;
}

aclError read_gear(const Interface *interface, const aclDataBuffer *buffer, const Gear **gear)
{
    size_t size;
    aclError code = check_buffer(interface, buffer, &size);
    if (code != ACL_SUCCESS)
        return code;
    for (*gear = interface->gears; *gear < interface->gears + interface->gear_count; ++*gear) {
        if (holds_gear(interface, buffer->data, size, *gear))
            return ACL_SUCCESS;
    }
    return refuse(ACL_ERROR_GE_DYNAMIC_BATCH_SIZE_INVALID,
                  "input \"" ACL_DYNAMIC_TENSOR_NAME "\" holds no gear\n  hint: call %s first",
                  kinds[interface->gear_kind].setter);
}

static void append_numbers(Failure *text, const int64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        failure_append(text, "%s%lld", i ? "," : "", (long long)numbers[i]);
}

static aclError refuse_gear(const Interface *interface, const int64_t *wanted, size_t count)
{
    Failure text = { 0 };
    append_numbers(&text, wanted, count);
    failure_append(&text, " is not a gear\n  hint: the gears are ");
    for (size_t i = 0; i < interface->gear_count; i++) {
        aclmdlIODims dims;
        gear_as_dims(interface, &interface->gears[i], &dims);
        failure_append(&text, "%s", i ? "; " : "");
        append_numbers(&text, dims.dims, dims.dimCount);
    }
    return refuse(ACL_ERROR_GE_DYNAMIC_BATCH_SIZE_INVALID, "%s", text.message);
}

static aclError find_gear(const Interface *interface, const int64_t *wanted, size_t count,
                          const Gear **gear)
{
    for (*gear = interface->gears; *gear < interface->gears + interface->gear_count; ++*gear) {
        aclmdlIODims dims;
        gear_as_dims(interface, *gear, &dims);
        aclError code = check_dim_count(&dims);
        if (code != ACL_SUCCESS)
            return code;
        if (count != dims.dimCount)
            return refuse(ACL_ERROR_GE_DYNAMIC_INPUT_LENGTH_INVALID,
                          "%zu dimensions are given, but the inputs have %zu\n"
                          "  hint: give the fixed ones too, in the order of --input_shape",
                          count, dims.dimCount);
        if (memcmp(dims.dims, wanted, count * sizeof *wanted) == 0)
            return ACL_SUCCESS;
    }
    return refuse_gear(interface, wanted, count);
}

static aclError set_gear(uint32_t id, const aclmdlDataset *inputs, size_t index, GearKind kind,
                         const int64_t *wanted, size_t count)
{
    HELD Model *model = model_find(id);
    if (!model)
        return ACL_ERROR_GE_EXEC_MODEL_ID_INVALID;
    Interface *interface = model->interface;
    if (interface->gear_kind != kind)
        return refuse(ACL_ERROR_MODEL_NOT_DYNAMIC, "%s needs a model that was compiled with %s",
                      kinds[kind].setter, kinds[kind].flag);
    const aclDataBuffer *buffer = aclmdlGetDatasetBuffer(inputs, index);
    if (!buffer)
        return ACL_ERROR_INVALID_PARAM;
    if (index != interface->input_count)
        return refuse(ACL_ERROR_INVALID_PARAM,
                      "the gear goes in input %zu, \"" ACL_DYNAMIC_TENSOR_NAME "\", not in %zu",
                      interface->input_count, index);

    const Gear *gear;
    size_t size;
    aclError code = check_buffer(interface, buffer, &size);
    if (code != ACL_SUCCESS || (code = find_gear(interface, wanted, count, &gear)) != ACL_SUCCESS)
        return code;
    for (size_t i = 0; i < interface->gear_width; i++)
        memcpy((char *)buffer->data + i * size, &gear->values[i], size);
    interface->chosen = gear;
    return ACL_SUCCESS;
}

aclError aclmdlSetDynamicBatchSize(uint32_t model, aclmdlDataset *inputs, size_t index,
                                   uint64_t batch)
{
    return set_gear(model, inputs, index, BATCH_GEARS, (const int64_t[]){ (int64_t)batch }, 1);
}

aclError aclmdlSetDynamicHWSize(uint32_t model, aclmdlDataset *inputs, size_t index,
                                uint64_t height, uint64_t width)
{
    const int64_t sizes[] = { (int64_t)height, (int64_t)width };
    return set_gear(model, inputs, index, IMAGE_GEARS, sizes, 2);
}

aclError aclmdlSetInputDynamicDims(uint32_t model, aclmdlDataset *inputs, size_t index,
                                   const aclmdlIODims *dims)
{
    if (!dims)
        return refuse_null();
    return set_gear(model, inputs, index, DIMS_GEARS, dims->dims, dims->dimCount);
}
