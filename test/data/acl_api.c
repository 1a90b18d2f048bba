/* The names, types and values that existing programs rely on, written out apart from the headers.
 * It is built as C and as C++. A declaration that differs, or a missing symbol, fails the build. */
#include "acl/acl.h"

#include <assert.h>

typedef size_t z;
typedef uint32_t id;
typedef aclDataBuffer B;
typedef aclTensorDesc T;
typedef aclmdlDataset S;
typedef aclmdlDesc D;
typedef aclmdlIODims Dims;
typedef aclrtExceptionInfo Fault;

#define HAS(result, name, ...) result (*has_##name)(__VA_ARGS__) = name
#define CALL(...) HAS(int, __VA_ARGS__)

CALL(aclInit, const char *);
CALL(aclFinalize, void);
HAS(const char *, aclGetRecentErrMsg, void);
HAS(const char *, aclrtGetSocName, void);
CALL(aclrtGetVersion, int32_t *, int32_t *, int32_t *);
CALL(aclrtSetDevice, int32_t);
CALL(aclrtResetDevice, int32_t);
CALL(aclrtProcessReport, int32_t);
CALL(aclrtGetDevice, int32_t *);
CALL(aclrtGetDeviceCount, uint32_t *);
CALL(aclrtGetRunMode, aclrtRunMode *);
CALL(aclrtCreateContext, void **, int32_t);
CALL(aclrtDestroyContext, void *);
CALL(aclrtSetCurrentContext, void *);
CALL(aclrtFree, void *);
CALL(aclrtFreeHost, void *);
CALL(aclrtDestroyStream, void *);
CALL(aclrtSynchronizeStream, void *);
CALL(aclrtDestroyEvent, void *);
CALL(aclrtSynchronizeEvent, void *);
CALL(aclrtGetCurrentContext, void **);
CALL(aclrtCreateStream, void **);
CALL(aclrtCreateEvent, void **);
CALL(aclrtMalloc, void **, z, aclrtMemMallocPolicy);
CALL(aclrtMallocHost, void **, z);
CALL(aclrtMemcpy, void *, z, const void *, z, aclrtMemcpyKind);
CALL(aclrtMemcpyAsync, void *, z, const void *, z, aclrtMemcpyKind, aclrtStream);
CALL(aclrtMemset, void *, z, int32_t, z);
CALL(aclrtMemsetAsync, void *, z, int32_t, z, aclrtStream);
HAS(B *, aclCreateDataBuffer, void *, z);
CALL(aclDestroyDataBuffer, const B *);
CALL(aclUpdateDataBuffer, B *, void *, z);
HAS(void *, aclGetDataBufferAddr, const B *);
HAS(z, aclGetDataBufferSizeV2, const B *);
HAS(uint32_t, aclGetDataBufferSize, const B *);
HAS(S *, aclmdlCreateDataset, void);
CALL(aclmdlDestroyDataset, const S *);
CALL(aclmdlAddDatasetBuffer, S *, B *);
HAS(z, aclmdlGetDatasetNumBuffers, const S *);
HAS(B *, aclmdlGetDatasetBuffer, const S *, z);
CALL(aclmdlLoadFromFile, const char *, id *);
CALL(aclmdlLoadFromMem, const void *, z, id *);
CALL(aclmdlLoadFromFileWithMem, const char *, id *, void *, z, void *, z);
CALL(aclmdlLoadFromMemWithMem, const void *, z, id *, void *, z, void *, z);
CALL(aclmdlUnload, id);
CALL(aclmdlQuerySize, const char *, z *, z *);
CALL(aclmdlQuerySizeFromMem, const void *, z, z *, z *);
HAS(D *, aclmdlCreateDesc, void);
CALL(aclmdlGetDesc, D *, id);
CALL(aclmdlDestroyDesc, D *);
HAS(z, aclmdlGetNumInputs, D *);
HAS(z, aclmdlGetNumOutputs, D *);
HAS(z, aclmdlGetInputSizeByIndex, D *, z);
HAS(z, aclmdlGetOutputSizeByIndex, D *, z);
HAS(const char *, aclmdlGetInputNameByIndex, const D *, z);
HAS(const char *, aclmdlGetOutputNameByIndex, const D *, z);
HAS(aclDataType, aclmdlGetInputDataType, const D *, z);
HAS(aclDataType, aclmdlGetOutputDataType, const D *, z);
HAS(aclFormat, aclmdlGetInputFormat, const D *, z);
HAS(aclFormat, aclmdlGetOutputFormat, const D *, z);
CALL(aclmdlGetInputIndexByName, const D *, const char *, z *);
CALL(aclmdlGetOutputIndexByName, const D *, const char *, z *);
CALL(aclmdlGetInputDims, const D *, z, Dims *);
CALL(aclmdlGetInputDimsV2, const D *, z, Dims *);
CALL(aclmdlGetOutputDims, const D *, z, Dims *);
CALL(aclmdlGetCurOutputDims, const D *, z, Dims *);
CALL(aclmdlExecute, id, const S *, S *);
HAS(T *, aclCreateTensorDesc, aclDataType, int, const int64_t *, aclFormat);
HAS(void, aclDestroyTensorDesc, const T *);
HAS(z, aclGetTensorDescSize, const T *);
HAS(z, aclGetTensorDescElementCount, const T *);
HAS(z, aclGetTensorDescNumDims, const T *);
HAS(aclDataType, aclGetTensorDescType, const T *);
HAS(aclFormat, aclGetTensorDescFormat, const T *);
HAS(void *, aclGetTensorDescAddress, const T *);
CALL(aclGetTensorDescDimV2, const T *, z, int64_t *);
HAS(T *, aclGetTensorDescByIndex, T *, z);
HAS(z, aclDataTypeSize, aclDataType);
HAS(float, aclFloat16ToFloat, uint16_t);
HAS(aclFloat16, aclFloatToFloat16, float);
CALL(aclmdlSetDynamicBatchSize, id, S *, z, uint64_t);
CALL(aclmdlSetDynamicHWSize, id, S *, z, uint64_t, uint64_t);
CALL(aclmdlSetInputDynamicDims, id, S *, z, const Dims *);
CALL(aclmdlGetDynamicBatch, const D *, aclmdlBatch *);
CALL(aclmdlGetDynamicHW, const D *, z, aclmdlHW *);
CALL(aclmdlGetInputDynamicGearCount, const D *, z, z *);
CALL(aclmdlGetInputDynamicDims, const D *, z, Dims *, z);
CALL(aclmdlSetDatasetTensorDesc, S *, T *, z);
HAS(T *, aclmdlGetDatasetTensorDesc, const S *, z);
CALL(aclrtSynchronizeDevice, void);
CALL(aclrtSynchronizeStreamWithTimeout, aclrtStream, int32_t);
CALL(aclmdlExecuteAsync, id, const S *, S *, aclrtStream);
CALL(aclrtCreateEventWithFlag, aclrtEvent *, uint32_t);
CALL(aclrtRecordEvent, void *, void *);
CALL(aclrtResetEvent, void *, void *);
CALL(aclrtStreamWaitEvent, void *, void *);
CALL(aclrtQueryEventStatus, aclrtEvent, aclrtEventRecordedStatus *);
CALL(aclrtEventElapsedTime, float *, aclrtEvent, aclrtEvent);
CALL(aclrtSubscribeReport, uint64_t, aclrtStream);
CALL(aclrtUnSubscribeReport, uint64_t, aclrtStream);
CALL(aclrtLaunchCallback, void (*)(void *), void *, aclrtCallbackBlockType, aclrtStream);
CALL(aclrtSetExceptionInfoCallback, void (*)(Fault *));
HAS(uint32_t, aclrtGetTaskIdFromExceptionInfo, const Fault *);
HAS(uint32_t, aclrtGetStreamIdFromExceptionInfo, const Fault *);
HAS(uint32_t, aclrtGetDeviceIdFromExceptionInfo, const Fault *);
CALL(aclmdlCreateAndGetOpDesc, uint32_t, uint32_t, uint32_t, char *, z, T **, z *, T **, z *);

static_assert(sizeof(Dims) == 128 + 8 + 128 * 8 && offsetof(Dims, dims) == 136, "dims");
static_assert(sizeof(aclmdlBatch) == 8 + 128 * 8 && sizeof(aclmdlHW) == 8 + 256 * 8, "gears");
static_assert(ACL_INT16 == 6 && ACL_BOOL == 12 && ACL_BF16 == 27, "types");
static_assert(ACL_FORMAT_ND == 2 && ACL_FORMAT_HWCN == 16 && ACL_FORMAT_NCDHW == 30, "formats");
static_assert(ACL_ERROR_REPEAT_FINALIZE == 100037 && ACL_ERROR_RT_WAIT_TIMEOUT == 107019 &&
                  ACL_ERROR_GE_AIPP_NOT_EXIST == 145015 && ACL_ERROR_RT_FAILURE == 500003,
              "errors");

int main(void)
{
    int32_t major, minor, patch;
    return aclrtGetVersion(&major, &minor, &patch) != ACL_ERROR_NONE || major != 1 || minor != 4;
}
