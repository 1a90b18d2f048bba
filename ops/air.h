/* AIR's operators (docs/air.md). Each is a row, and a lowering that rearranges its arguments for
 * the ONNX operator of the same meaning, so that both formats give the same primitives.
 *
 * A type with the suffix D has attributes where its twin has inputs. They are read by name, so the
 * two share a lowering.
 */
#ifndef OPS_AIR_H
#define OPS_AIR_H

#include "graph/air_names.h"
#include "ops/compose.h"
#include "ops/operands.h"

extern const OpDef air_control_ops[], air_image_ops[], air_index_ops[], air_math_ops[],
    air_shape_ops[];

/* For the driver: whether an attribute leaves the result alone, whatever the row lists. */
bool air_attr_is_inert(const Node *node, const Attr *attr);
/* If the names of an AIR node's slots put them in another order than the row's, lowers it in the
 * row's order and returns true. */
bool air_lower_by_names(Builder *b, const Node *node, Value *const *in, Value **out,
                        Inliner *inliner);

/* Lowers ONNX's operator `type`, of the newest opset. Takes over `attrs`, which may be NULL. As the
 * builder's functions do, it gives placeholders after a failure. */
void as_onnx_into(const Call *op, const char *type, GPtrArray *attrs, int input_count,
                  Value *const *in, int output_count, Value **out);
Value *as_onnx(const Call *op, const char *type, GPtrArray *attrs, int input_count,
               Value *const *in);
#define AS_ONNX(op, type, attrs, ...) \
    as_onnx(op, type, attrs, COUNT_OF(Value *, __VA_ARGS__), (Value *[]){ __VA_ARGS__ })

/* These add to `attrs`, or start a list if it is NULL, and return the list. */
GPtrArray *with_int(GPtrArray *attrs, const char *name, int64_t value);
GPtrArray *with_ints(GPtrArray *attrs, const char *name, int count, const int64_t *values);
GPtrArray *with_float(GPtrArray *attrs, const char *name, double value);
GPtrArray *with_string(GPtrArray *attrs, const char *name, const char *value);

/* An input or an attribute as an i64 vector. Empty if absent. */
Value *air_vector(const Call *op, const char *name);
/* An axis that is known before the model runs, from [-rank, rank) to [0, rank). */
int air_axis(const Call *op, const char *name, int rank);
/* Refuses the zero points of quantised products: the input offset_w and the attribute offset_x. */
void air_refuse_offsets(const Call *op);

#endif
