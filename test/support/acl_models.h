/* Models loaded through ACL, with a buffer for each input and output. Failures fail the test. */
#ifndef TEST_SUPPORT_ACL_MODELS_H
#define TEST_SUPPORT_ACL_MODELS_H

#include "acl/acl.h"
#include "test/support/dynamic_models.h"

#define assert_code(call, expected)                                                               \
    do {                                                                                          \
        aclError given = (call);                                                                  \
        ck_assert_msg(given == (expected), "%s gave %d: %s", #call, given, aclGetRecentErrMsg()); \
    } while (0)
#define assert_ok(call) assert_code(call, ACL_SUCCESS)

typedef struct AclModel {
    uint32_t id;
    aclmdlDesc *desc;
    aclmdlDataset *inputs, *outputs;
} AclModel;

/* Loads model.om2. A buffer whose size the model does not bound gets `unbounded_bytes`. */
AclModel *acl_model_new(const ScratchFolder *folder, size_t unbounded_bytes);
/* The model may have been unloaded already. */
void acl_model_free(AclModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AclModel, acl_model_free)

aclmdlDataset *dataset_new(aclmdlDesc *desc, bool of_inputs, size_t unbounded_bytes);
void dataset_free(aclmdlDataset *dataset);
void *dataset_data(const aclmdlDataset *dataset, size_t index);
void dataset_fill(const aclmdlDataset *dataset, size_t index, float value);

#endif
