#include "runtime/acl/datasets.h"

#include "runtime/acl/errors.h"

#include <stdlib.h>

aclDataBuffer *aclCreateDataBuffer(void *data, size_t size)
{
    aclDataBuffer *buffer = malloc(sizeof *buffer);
    if (!buffer)
        return refuse_allocation_with(NULL);
    *buffer = (aclDataBuffer){ data, size };
    return buffer;
}

aclError aclDestroyDataBuffer(const aclDataBuffer *buffer)
{
    if (!buffer)
        return refuse_null();
    free((void *)buffer);
    return ACL_SUCCESS;
}

aclError aclUpdateDataBuffer(aclDataBuffer *buffer, void *data, size_t size)
{
    if (!buffer)
        return refuse_null();
    *buffer = (aclDataBuffer){ data, size };
    return ACL_SUCCESS;
}

void *aclGetDataBufferAddr(const aclDataBuffer *buffer)
{
    return buffer ? buffer->data : refuse_null_with(NULL);
}

size_t aclGetDataBufferSizeV2(const aclDataBuffer *buffer)
{
    return buffer ? buffer->size : refuse_null_with(0);
}

uint32_t aclGetDataBufferSize(const aclDataBuffer *buffer)
{
    size_t size = aclGetDataBufferSizeV2(buffer);
    if (size > UINT32_MAX)
        return refuse(0, "%zu does not fit in 32 bits\n  hint: call aclGetDataBufferSizeV2", size);
    return (uint32_t)size;
}

aclmdlDataset *aclmdlCreateDataset(void)
{
    aclmdlDataset *dataset = calloc(1, sizeof *dataset);
    return dataset ? dataset : refuse_allocation_with(NULL);
}

aclError aclmdlDestroyDataset(const aclmdlDataset *dataset)
{
    if (!dataset)
        return refuse_null();
    for (size_t i = 0; i < dataset->count; i++)
        object_release(dataset->entries[i]);
    free((void *)dataset->entries);
    free((void *)dataset);
    return ACL_SUCCESS;
}

aclError aclmdlAddDatasetBuffer(aclmdlDataset *dataset, aclDataBuffer *buffer)
{
    if (!dataset || !buffer)
        return refuse_null();
    Entry **entries = reallocarray((void *)dataset->entries, dataset->count + 1, sizeof *entries);
    if (!entries)
        return refuse_allocation();
    dataset->entries = entries;
    Entry *entry = object_new(sizeof *entry, NULL);
    if (!entry)
        return refuse_allocation();
    entry->buffer = buffer;
    entry->desc.is_in_dataset = true;
    entries[dataset->count++] = entry;
    return ACL_SUCCESS;
}

size_t aclmdlGetDatasetNumBuffers(const aclmdlDataset *dataset)
{
    return dataset ? dataset->count : refuse_null_with(0);
}

static Entry *entry_at(const aclmdlDataset *dataset, size_t index)
{
    if (!dataset)
        return refuse(NULL, "the dataset is a null pointer");
    if (index >= dataset->count)
        return refuse(NULL, "there is no buffer %zu: the dataset has %zu", index, dataset->count);
    return dataset->entries[index];
}

aclDataBuffer *aclmdlGetDatasetBuffer(const aclmdlDataset *dataset, size_t index)
{
    const Entry *entry = entry_at(dataset, index);
    return entry ? entry->buffer : NULL;
}

aclError aclmdlSetDatasetTensorDesc(aclmdlDataset *dataset, aclTensorDesc *desc, size_t index)
{
    Entry *entry = entry_at(dataset, index);
    if (!entry)
        return ACL_ERROR_INVALID_PARAM;
    entry->has_desc = desc != NULL;
    if (desc)
        entry->desc = *desc;
    entry->desc.is_in_dataset = true;
    return ACL_SUCCESS;
}

aclTensorDesc *aclmdlGetDatasetTensorDesc(const aclmdlDataset *dataset, size_t index)
{
    Entry *entry = entry_at(dataset, index);
    if (entry && !entry->has_desc)
        return refuse(NULL, "buffer %zu has no shape yet\n  hint: run the model first", index);
    return entry ? &entry->desc : NULL;
}
