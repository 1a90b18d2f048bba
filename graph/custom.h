/* IR_CUSTOM: a call of a plugin's operator. Its operands are the inputs that are not left out. */
#ifndef GRAPH_CUSTOM_H
#define GRAPH_CUSTOM_H

#include "graph/custom_ops.h"
#include "graph/shape_rules.h"

typedef struct CustomResult {
    Om2Type type;
    Shape shape;
} CustomResult;

/* Reference-counted, and unchanged once a node has it. */
struct CustomCall {
    const CustomOp *op;       /* runs it */
    const CustomOp *inferrer; /* gave its shapes, or NULL */
    const CustomOp *host;     /* can evaluate it, or NULL */
    /* If not 0, it only infers that many outputs, and its one result lists their sizes. */
    int queried_outputs;
    GPtrArray *attrs; /* of the kinds that the prototype declares */
    GArray *is_given; /* a bool for each input */
    GArray *results;  /* CustomResult */
};

/* The registrations of one operator whose prototypes a node fits, by backend. */
typedef struct Kernels {
    const CustomOp *of[OM2_OP_DEVICE + 1];
} Kernels;

/* `misfit` takes the reason why the first that is left out does not fit. */
Kernels custom_kernels(const CustomOps *ops, const char *domain, const char *type,
                       const NodeUsage *usage, GError **misfit);

/* `op` is one of the kernels. The call has no results yet. */
CustomCall *custom_call_new(const Kernels *kernels, const CustomOp *op, const NodeUsage *usage);
CustomCall *custom_call_ref(CustomCall *call);
void custom_call_unref(CustomCall *call);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CustomCall, custom_call_unref)

/* `in` has an entry for each of the call's inputs. NULL on failure. */
Node *ir_custom(Builder *b, CustomCall *call, Value *const *in);
/* The reverse: input `position` of the operator, or NULL if it is left out. */
Value *custom_input(const Node *node, int position);

bool custom_is_pure(const CustomCall *call);
bool custom_is_foldable(const CustomCall *call);
bool custom_is_on_device(const CustomCall *call);
/* Whether two nodes with the same operands have the same results. */
bool custom_equal(const CustomCall *a, const CustomCall *b);
bool infer_custom(Inference *it);

/* graph/custom_text.c: the primitive's text form. */
void custom_to_attrs(const CustomCall *call, GPtrArray *attrs);
Node *custom_from_attrs(Builder *b, const GPtrArray *attrs, int input_count, Value *const *in);

#endif
