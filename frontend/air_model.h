/* AIR's messages in memory: finding things in them and adding to them.
 *
 * Every message, array and string lives as long as its model, so nothing is freed piecemeal.
 */
#ifndef FRONTEND_AIR_MODEL_H
#define FRONTEND_AIR_MODEL_H

#include "air.pb-c.h"
#include "frontend/air.h"
#include "frontend/files.h"

struct AirModel {
    Air__Model *proto;
    SideFiles *files;
    GPtrArray *blocks;   /* from air_alloc() */
    GPtrArray *borrowed; /* GBytes that messages point into */
};

/* Attributes of descriptors that are ours: a tensor's name, and those of its open dimensions. */
#define AIR_VALUE_NAME "_value_name"
#define AIR_DIM_NAMES "_dim_names"
/* Ours too, on an operator of ONNX: Node.is_from_pytorch. */
#define AIR_FROM_PYTORCH "_from_pytorch"
/* Marks an input or an output that is left out. */
#define AIR_OMITTED "_is_unfed_optional"
/* Ties a subgraph's input or output to a slot of its node. */
#define AIR_PARENT_SLOT "_parent_node_index"

typedef enum AirListType {
    AIR_STRINGS = 1,
    AIR_INTS,
    AIR_FLOATS,
    AIR_BOOLS,
    AIR_BYTE_STRINGS,
    AIR_DESCS,
    AIR_TENSORS,
    AIR_GRAPHS,
    AIR_NAMED_ATTRS,
    AIR_TYPES,
} AirListType;

/* With no `proto` yet. Side files are looked for beside `path`. */
AirModel *air_model_new(const char *path);
/* With one empty graph. */
AirModel *air_model_named(const char *name);
AirModel *air_model_ref(AirModel *model);

/* Zeroed, and aligned for any type. */
void *air_alloc(AirModel *model, size_t size);
void *air_copy(AirModel *model, const void *data, size_t size);
char *air_format(AirModel *model, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Keeps a reference to `bytes` in place of a copy. */
ProtobufCBinaryData air_borrow(AirModel *model, GBytes *bytes);
void *air_message(AirModel *model, const ProtobufCMessageDescriptor *type);
#define air_new(model, type) air_message(model, &air__##type##__descriptor)

/* `array`, of `count` pointers from air_alloc(), or a copy that has room for one more. */
void *air_grow(AirModel *model, void *array, size_t count);
#define air_append(model, message, field, item)                                  \
    ((message)->field = air_grow(model, (message)->field, (message)->n_##field), \
     (message)->field[(message)->n_##field++] = (item))

/* The attributes of a model, graph, node or descriptor. */
typedef struct AirAttrs {
    size_t *count;
    Air__Entry ***entries;
} AirAttrs;

#define AIR_ATTRS(message) \
    ((AirAttrs){ (size_t *)&(message)->n_attr, (Air__Entry ***)&(message)->attr })

/* NULL if absent. Of several with one name the last counts, as in any protobuf map. */
Air__Attr *air_find(AirAttrs attrs, const char *name);
/* These give `absent`, or an empty list, for an attribute of another kind too. */
int64_t air_find_int(AirAttrs attrs, const char *name, int64_t absent);
const char *air_find_text(AirAttrs attrs, const char *name, const char *absent);
const Air__List *air_find_list(AirAttrs attrs, const char *name);
/* Interned, with NULs and stray bytes escaped. */
const char *air_text(ProtobufCBinaryData bytes);

/* These replace any attribute of that name. The first two leave the value to the caller. */
Air__Attr *air_set(AirModel *model, AirAttrs attrs, const char *name, Air__Attr__KindCase kind);
Air__List *air_set_list(AirModel *model, AirAttrs attrs, const char *name, AirListType type);
void air_set_int(AirModel *model, AirAttrs attrs, const char *name, int64_t value);
void air_set_ints(AirModel *model, AirAttrs attrs, const char *name, size_t count,
                  const int64_t *values);
void air_set_text(AirModel *model, AirAttrs attrs, const char *name, const char *value);
void air_set_texts(AirModel *model, AirAttrs attrs, const char *name, size_t count,
                   const char *const *values);
void air_remove(AirAttrs attrs, const char *name);

Air__Graph *air_new_graph(AirModel *model, const char *name);
/* A node with no inputs, and a blank descriptor for each output. */
Air__Op *air_add_op(AirModel *model, Air__Graph *graph, const char *name, const char *type,
                    size_t output_count);
/* Adds an input slot, and returns its blank descriptor. A NULL `producer` leaves it empty. */
Air__Desc *air_add_edge(AirModel *model, Air__Op *op, const char *producer, int port);
/* A Data node for input `index`. */
Air__Op *air_add_data(AirModel *model, Air__Graph *graph, const char *name, size_t index,
                      Air__Desc *desc);
Air__Op *air_add_const(AirModel *model, Air__Graph *graph, const char *name, Air__Tensor *tensor);

static inline bool air_op_is(const Air__Op *op, const char *type)
{
    return strcmp(op->type, type) == 0;
}

static inline bool air_op_is_const(const Air__Op *op)
{
    return air_op_is(op, "Const") || air_op_is(op, "Constant");
}

/* `node "conv1" (Conv2D): ` goes before the error. Returns false. */
bool air_blame(const Air__Op *op, GError **error);

#endif
