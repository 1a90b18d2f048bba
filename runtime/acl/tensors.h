/* Element types, and descriptions of tensors. */
#ifndef RUNTIME_ACL_TENSORS_H
#define RUNTIME_ACL_TENSORS_H

#include "acl/acl.h"
#include "om2_types.h"

#include <stdbool.h>

struct aclTensorDesc {
    aclDataType type;
    aclFormat format;
    void *address;
    bool is_in_dataset; /* and so not the program's to destroy */
    int rank;
    int64_t dims[ACL_MAX_DIM_CNT];
};

aclDataType acl_type(Om2Type type);

#endif
