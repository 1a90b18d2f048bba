/* ACL: loading, describing and running the packages that atc writes. */
#ifndef ATC_ACL_MDL_H
#define ATC_ACL_MDL_H

#include "acl_base.h"
#include "acl_rt.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define ACL_MAX_DIM_CNT 128
#define ACL_MAX_TENSOR_NAME_LEN 128
#define ACL_MAX_BATCH_NUM 128
#define ACL_MAX_HW_NUM 128

/* A model with gears has one more input of this name, last, which holds the chosen gear. */
#define ACL_DYNAMIC_TENSOR_NAME "ascend_mbatch_shape_data"

typedef struct aclmdlDataset aclmdlDataset;
typedef struct aclmdlDesc aclmdlDesc;

typedef struct aclmdlIODims {
    char name[ACL_MAX_TENSOR_NAME_LEN];
    size_t dimCount;
    int64_t dims[ACL_MAX_DIM_CNT];
} aclmdlIODims;

typedef struct aclmdlBatch {
    size_t batchCount;
    uint64_t batch[ACL_MAX_BATCH_NUM];
} aclmdlBatch;

typedef struct aclmdlHW {
    size_t hwCount;
    uint64_t hw[ACL_MAX_HW_NUM][2];
} aclmdlHW;

/* Loading runs the package's native code. One from memory is copied, so that may be freed. */
aclError aclmdlLoadFromFile(const char *path, uint32_t *model);
aclError aclmdlLoadFromMem(const void *bytes, size_t size, uint32_t *model);
/* The same: a model has memory of its own, and leaves the caller's untouched. */
aclError aclmdlLoadFromFileWithMem(const char *path, uint32_t *model, void *work, size_t workSize,
                                   void *weights, size_t weightSize);
aclError aclmdlLoadFromMemWithMem(const void *bytes, size_t size, uint32_t *model, void *work,
                                  size_t workSize, void *weights, size_t weightSize);
/* Runs that are queued or under way still finish. */
aclError aclmdlUnload(uint32_t model);
/* The sizes of the arena and the weights, but never 0. These run none of the package's code. */
aclError aclmdlQuerySize(const char *path, size_t *workSize, size_t *weightSize);
aclError aclmdlQuerySizeFromMem(const void *bytes, size_t size, size_t *workSize,
                                size_t *weightSize);

/* A description, and the names that it gives, outlast the model. */
aclmdlDesc *aclmdlCreateDesc(void);
aclError aclmdlGetDesc(aclmdlDesc *desc, uint32_t model);
aclError aclmdlDestroyDesc(aclmdlDesc *desc);

size_t aclmdlGetNumInputs(aclmdlDesc *desc);
size_t aclmdlGetNumOutputs(aclmdlDesc *desc);
/* Bytes: the most that any gear needs, or those at the top of every range. 0 if there is no top. */
size_t aclmdlGetInputSizeByIndex(aclmdlDesc *desc, size_t index);
size_t aclmdlGetOutputSizeByIndex(aclmdlDesc *desc, size_t index);
const char *aclmdlGetInputNameByIndex(const aclmdlDesc *desc, size_t index);
/* For an ONNX model, "node:index:tensor". */
const char *aclmdlGetOutputNameByIndex(const aclmdlDesc *desc, size_t index);
aclError aclmdlGetInputIndexByName(const aclmdlDesc *desc, const char *name, size_t *index);
/* Also takes the tensor's name alone. */
aclError aclmdlGetOutputIndexByName(const aclmdlDesc *desc, const char *name, size_t *index);
aclDataType aclmdlGetInputDataType(const aclmdlDesc *desc, size_t index);
aclDataType aclmdlGetOutputDataType(const aclmdlDesc *desc, size_t index);
aclFormat aclmdlGetInputFormat(const aclmdlDesc *desc, size_t index);
aclFormat aclmdlGetOutputFormat(const aclmdlDesc *desc, size_t index);

/* -1 where a gear or a run decides. A YUV420SP picture for AIPP is [N, H, W, 3] to the first, and
 * to the second [N, H * 3 / 2, W, 1], as its bytes lie. */
aclError aclmdlGetInputDims(const aclmdlDesc *desc, size_t index, aclmdlIODims *dims);
aclError aclmdlGetInputDimsV2(const aclmdlDesc *desc, size_t index, aclmdlIODims *dims);
/* In the largest gear; -1 where a run decides. */
aclError aclmdlGetOutputDims(const aclmdlDesc *desc, size_t index, aclmdlIODims *dims);
/* In the gear that was last set for the model, if one was. */
aclError aclmdlGetCurOutputDims(const aclmdlDesc *desc, size_t index, aclmdlIODims *dims);

/* The gears, in the order that atc was given them, or a count of 0 if they are of another kind.
 * `index` is (size_t)-1. */
aclError aclmdlGetDynamicBatch(const aclmdlDesc *desc, aclmdlBatch *batch);
aclError aclmdlGetDynamicHW(const aclmdlDesc *desc, size_t index, aclmdlHW *hw);
aclError aclmdlGetInputDynamicGearCount(const aclmdlDesc *desc, size_t index, size_t *count);
/* Fills in one entry for each gear, as aclmdlSetInputDynamicDims() takes it. */
aclError aclmdlGetInputDynamicDims(const aclmdlDesc *desc, size_t index, aclmdlIODims *dims,
                                   size_t count);

/* A list of buffers, in the order of the model's inputs or outputs. It does not own them. */
aclmdlDataset *aclmdlCreateDataset(void);
aclError aclmdlDestroyDataset(const aclmdlDataset *dataset);
aclError aclmdlAddDatasetBuffer(aclmdlDataset *dataset, aclDataBuffer *buffer);
size_t aclmdlGetDatasetNumBuffers(const aclmdlDataset *dataset);
aclDataBuffer *aclmdlGetDatasetBuffer(const aclmdlDataset *dataset, size_t index);
/* Gives an input its shape. `desc` is copied, and a run reads only its dimensions. */
aclError aclmdlSetDatasetTensorDesc(aclmdlDataset *dataset, aclTensorDesc *desc, size_t index);
/* After a run, an output's shape. It belongs to the dataset. NULL if there is none yet. */
aclTensorDesc *aclmdlGetDatasetTensorDesc(const aclmdlDataset *dataset, size_t index);

/* These check a gear, and write it into buffer `index`, that of ACL_DYNAMIC_TENSOR_NAME: as 64-bit
 * values if it has room for them, or else as 32-bit ones. A run reads it from there. */
aclError aclmdlSetDynamicBatchSize(uint32_t model, aclmdlDataset *inputs, size_t index,
                                   uint64_t batch);
aclError aclmdlSetDynamicHWSize(uint32_t model, aclmdlDataset *inputs, size_t index,
                                uint64_t height, uint64_t width);
/* `dims` has every dimension of every input, in the order of --input_shape. */
aclError aclmdlSetInputDynamicDims(uint32_t model, aclmdlDataset *inputs, size_t index,
                                   const aclmdlIODims *dims);

/* Runs on the caller's buffers, with each tensor packed at the front of its own. They may be larger
 * than they need be, but an output must overlap no other. Threads may run one model at once. */
aclError aclmdlExecute(uint32_t model, const aclmdlDataset *inputs, aclmdlDataset *outputs);
/* Takes the addresses, shapes and gear now, so only the memory has to last until the run is over.
 * A failure of the run itself shows when the stream is synchronised. */
aclError aclmdlExecuteAsync(uint32_t model, const aclmdlDataset *inputs, aclmdlDataset *outputs,
                            aclrtStream stream);

/* For faults of an NPU: always ACL_ERROR_FEATURE_UNSUPPORTED. */
aclError aclmdlCreateAndGetOpDesc(uint32_t device, uint32_t stream, uint32_t task, char *name,
                                  size_t nameSize, aclTensorDesc **inputs, size_t *inputCount,
                                  aclTensorDesc **outputs, size_t *outputCount);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
