/* Buffers, and the lists of them that a run takes. */
#ifndef RUNTIME_ACL_DATASETS_H
#define RUNTIME_ACL_DATASETS_H

#include "runtime/acl/objects.h"
#include "runtime/acl/tensors.h"

struct aclDataBuffer {
    void *data;
    size_t size;
};

/* A queued run holds its outputs' entries, since it may outlast their dataset. */
typedef struct Entry {
    Object object;
    aclDataBuffer *buffer;
    bool has_desc;
    aclTensorDesc desc;
} Entry;

struct aclmdlDataset {
    Entry **entries;
    size_t count;
};

#endif
