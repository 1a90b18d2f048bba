/* A model's inputs, outputs and gears as ACL shows them. Descriptions share this with the model and
 * may outlast it, so it points to nothing of the model's. */
#ifndef RUNTIME_ACL_INTERFACE_H
#define RUNTIME_ACL_INTERFACE_H

#include "acl/acl.h"
#include "om2.h"
#include "runtime/acl/objects.h"

typedef struct Port {
    char *name;
    const char *tensor_name; /* the end of `name` */
    aclDataType type;
    aclFormat format;
    int rank;
    int64_t shape[OM2_MAX_RANK];
    size_t bytes;
    bool is_yuv420; /* a picture whose rows are those of both its planes */
} Port;

typedef enum GearKind { NO_GEARS, BATCH_GEARS, IMAGE_GEARS, DIMS_GEARS } GearKind;

typedef struct Gear {
    int64_t values[ACL_MAX_DIM_CNT]; /* as atc was given them */
    Om2Tensor *inputs, *outputs;     /* for their shapes */
} Gear;

typedef struct Interface {
    Object object;
    Port *inputs; /* with one more, at `input_count`, if there are gears */
    Port *outputs;
    size_t input_count, output_count;

    GearKind gear_kind;
    Gear *gears;
    size_t gear_count;
    size_t gear_width;          /* the values in one */
    size_t *input_order;        /* that of --input_shape */
    const Gear *_Atomic chosen; /* the last that was set, or NULL; nothing else ever changes */
} Interface;

struct aclmdlDesc {
    Interface *interface; /* NULL until aclmdlGetDesc() */
};

/* `context` only works out shapes. The caller holds `*interface`, even after a failure. */
aclError interface_new(const Om2Model *model, Om2Context *context, Interface **interface);

/* NULL, with a message, if `desc` describes no model. */
const Interface *interface_of(const aclmdlDesc *desc);

/* The inputs that a program sees. */
static inline size_t shown_input_count(const Interface *interface)
{
    return interface->input_count + (interface->gear_kind != NO_GEARS);
}

#endif
