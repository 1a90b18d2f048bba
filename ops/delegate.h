/* For an operator of another domain that means the same as one of ONNX's own. */
#ifndef OPS_DELEGATE_H
#define OPS_DELEGATE_H

#include "ops/call.h"
#include "ops/compose.h"

/* Lowers ONNX's operator `type`, of the newest opset. Takes over `attrs`, which may be NULL. As the
 * builder's functions do, it gives placeholders after a failure. */
void as_onnx_into(const Call *op, const char *type, GPtrArray *attrs, int input_count,
                  Value *const *in, int output_count, Value **out);
Value *as_onnx(const Call *op, const char *type, GPtrArray *attrs, int input_count,
               Value *const *in);
#define AS_ONNX(op, type, attrs, ...) \
    as_onnx(op, type, attrs, COUNT_OF(Value *, __VA_ARGS__), (Value *[]){ __VA_ARGS__ })

/* The call's own attributes, except those that start with `prefix`, which may be NULL. Nothing can
 * be added to the list. */
GPtrArray *own_attrs_without(const Call *op, const char *prefix);
/* These add to `attrs`, or start a list if it is NULL, and return the list. */
GPtrArray *with_int(GPtrArray *attrs, const char *name, int64_t value);
GPtrArray *with_ints(GPtrArray *attrs, const char *name, int count, const int64_t *values);
GPtrArray *with_float(GPtrArray *attrs, const char *name, double value);
GPtrArray *with_string(GPtrArray *attrs, const char *name, const char *value);

#endif
