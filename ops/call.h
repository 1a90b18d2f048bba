/* One operator as its lowering sees it, and checked ways to read its arguments.
 *
 * ONNX has turned many attributes into inputs, so lists are read by name and come from whichever
 * the opset has. Like the builder's, these functions record a failure and return something safe.
 * What they allocate lasts until the lowering returns.
 */
#ifndef OPS_CALL_H
#define OPS_CALL_H

#include "ops/operators.h"
#include "ops/signature.h"

struct Call {
    Builder *b;
    const OpDef *def;
    const Node *node;
    int opset;
    Om2Type type; /* the row's shared type, as the model has it: perhaps f16 */
    int input_count, output_count;
    Value **in, **out;   /* NULL where omitted, and at least MAX_PARAMETERS long */
    Value *const *given; /* the inputs before f16 and bf16 were widened */
    Signature inputs;
    Inliner *inliner;
    GPtrArray *scratch;
};

/* The node breaks a rule; its shapes do not fit; it is valid but not implemented. */
#define op_invalid(op, ...) ir_fail((op)->b, COMPILE_ERROR_INVALID, __VA_ARGS__)
#define op_mismatch(op, ...) ir_fail((op)->b, COMPILE_ERROR_SHAPE, __VA_ARGS__)
#define op_unsupported(op, ...) ir_fail((op)->b, COMPILE_ERROR_UNSUPPORTED, __VA_ARGS__)

/* Frees `memory` with g_free() after the lowering. */
void *op_keep(const Call *op, void *memory);
#define op_new(op, type, count) ((type *)op_keep(op, g_new0(type, (count) + 1)))

/* For messages. */
const char *op_dim_text(const Call *op, Dim dim);
const char *op_shape_text(const Call *op, const Shape *shape);
/* Quoted and escaped. */
const char *op_quote(const Call *op, const char *text);
/* `B ("bias")`: ONNX's name for an input, and the model's. */
const char *op_input_text(const Call *op, int position);

bool op_wants(const Call *op, int output);
/* Whether there is an attribute or an input of this name. */
bool op_has(const Call *op, const char *name);

/* For the few places where ONNX's tests, written in opset `since`, contradict PyTorch and ONNX
 * Runtime: whether to side with the tests. */
bool op_follows_onnx_tests(const Call *op, int since);

/* Attributes. */
int64_t op_int(const Call *op, const char *name, int64_t absent);
bool op_flag(const Call *op, const char *name, bool absent);
/* From 1 to INT32_MAX. */
int64_t op_count(const Call *op, const char *name, int64_t absent);
/* A list as an i64 constant. Empty if absent. */
Value *op_int_vector(const Call *op, const char *name);
double op_float(const Call *op, const char *name, double absent);
const char *op_string(const Call *op, const char *name, const char *absent);
/* The position of a string among the words of `choices`, of which the first is the default. */
int op_choice(const Call *op, const char *name, const char *choices);
/* An element type by its ONNX number or our name for it. */
Om2Type op_element_type(const Call *op, const char *name, Om2Type absent, TypeSet allowed);
/* NULL if absent or, with a failure, of another kind. */
const Attr *op_attr(const Call *op, const char *name, AttrKind kind, bool is_list);

typedef struct DimList {
    int count;
    const Dim *items;
} DimList;

typedef struct FloatList {
    int count;
    const double *items;
} FloatList;

/* A vector. */
Value *numbers_constant(Builder *b, FloatList numbers, Om2Type type);

/* An attribute, or an input that must be known before the model runs. Empty if absent. */
DimList op_dims(const Call *op, const char *name);
FloatList op_floats(const Call *op, const char *name);
/* The same, when there must be exactly one number. */
Dim op_dim(const Call *op, const char *name, int64_t absent);
bool op_require_count(const Call *op, const char *name, int count, int wanted);

/* Axes, from [-rank, rank) to [0, rank). */
int op_wrap_axis(const Call *op, int64_t axis, int rank);
int op_axis(const Call *op, int64_t absent, int rank);

typedef struct AxisList {
    int count;
    int items[MAX_RANK];
    AxisSet set;
} AxisList;

/* A list without repeats. Empty if absent. */
AxisList op_axes(const Call *op, const char *name, int rank);
/* The list "axes", or if it is empty the first `count` axes. */
AxisList op_axes_or_first(const Call *op, int count, int rank);

/* The value of a dimension that this operator cannot take as a symbol; 1 after a failure. */
int64_t op_static(const Call *op, Dim dim);
/* `dim` / `divisor`, which must leave no remainder. `what` names the dimension. */
Dim op_divide(const Call *op, Dim dim, Dim divisor, const char *what);

/* Fails with `reason`, now or when the model runs, unless x >= least. */
bool op_require_at_least(const Call *op, Dim x, Dim least, const char *reason);

/* An input that has one element, with rank 0. NULL if it is omitted. */
Value *op_scalar_input(const Call *op, int position);
bool op_require_shape(const Call *op, int position, const Shape *shape);
/* Requires that `value`, which stands for an input, broadcasts to `shape` without enlarging it. */
bool op_require_broadcast(const Call *op, int position, Value *value, const Shape *shape);

#endif
