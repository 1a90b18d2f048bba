#include "test/support/acl_models.h"

aclmdlDataset *dataset_new(aclmdlDesc *desc, bool of_inputs, size_t unbounded_bytes)
{
    aclmdlDataset *dataset = aclmdlCreateDataset();
    for (size_t i = 0; i < (of_inputs ? aclmdlGetNumInputs : aclmdlGetNumOutputs)(desc); i++) {
        size_t size = (of_inputs ? aclmdlGetInputSizeByIndex : aclmdlGetOutputSizeByIndex)(desc, i);
        size = size ? size : unbounded_bytes;
        void *data;
        assert_ok(aclrtMalloc(&data, size, ACL_MEM_MALLOC_HUGE_FIRST));
        assert_ok(aclrtMemset(data, size, 0, size));
        assert_ok(aclmdlAddDatasetBuffer(dataset, aclCreateDataBuffer(data, size)));
    }
    return dataset;
}

void dataset_free(aclmdlDataset *dataset)
{
    for (size_t i = 0; i < aclmdlGetDatasetNumBuffers(dataset); i++) {
        assert_ok(aclrtFree(dataset_data(dataset, i)));
        assert_ok(aclDestroyDataBuffer(aclmdlGetDatasetBuffer(dataset, i)));
    }
    assert_ok(aclmdlDestroyDataset(dataset));
}

void *dataset_data(const aclmdlDataset *dataset, size_t index)
{
    return aclGetDataBufferAddr(aclmdlGetDatasetBuffer(dataset, index));
}

void dataset_fill(const aclmdlDataset *dataset, size_t index, float value)
{
    float *data = dataset_data(dataset, index);
    size_t count = aclGetDataBufferSizeV2(aclmdlGetDatasetBuffer(dataset, index)) / sizeof *data;
    for (size_t i = 0; i < count; i++)
        data[i] = value;
}

AclModel *acl_model_new(const ScratchFolder *folder, size_t unbounded_bytes)
{
    AclModel *model = g_new(AclModel, 1);
    model->desc = aclmdlCreateDesc();
    assert_ok(aclmdlLoadFromFile(scratch_path(folder, "model.om2"), &model->id));
    assert_ok(aclmdlGetDesc(model->desc, model->id));
    model->inputs = dataset_new(model->desc, true, unbounded_bytes);
    model->outputs = dataset_new(model->desc, false, unbounded_bytes);
    return model;
}

void acl_model_free(AclModel *model)
{
    aclmdlUnload(model->id);
    dataset_free(model->inputs);
    dataset_free(model->outputs);
    assert_ok(aclmdlDestroyDesc(model->desc));
    g_free(model);
}
