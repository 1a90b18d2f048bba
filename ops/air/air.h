/* AIR's operators (docs/air.md). Each is a row, and a lowering that rearranges its arguments for
 * the ONNX operator of the same meaning, so that both formats give the same primitives.
 *
 * A type with the suffix D has attributes where its twin has inputs. They are read by name, so the
 * two share a lowering.
 */
#ifndef OPS_AIR_AIR_H
#define OPS_AIR_AIR_H

#include "graph/air_names.h"
#include "ops/compose.h"
#include "ops/delegate.h"
#include "ops/operands.h"

extern const OpDef air_control_ops[], air_conv_ops[], air_image_ops[], air_index_ops[],
    air_math_ops[], air_pool_ops[], air_shape_ops[];

/* For the driver: whether an attribute leaves the result alone, whatever the row lists. */
bool air_attr_is_inert(const Node *node, const Attr *attr);
/* If the names of an AIR node's slots put them in another order than the row's, lowers it in the
 * row's order and returns true. */
bool air_lower_by_names(Builder *b, const Node *node, Value *const *in, Value **out,
                        Inliner *inliner);

/* An input or an attribute as an i64 vector. Empty if absent. */
Value *air_vector(const Call *op, const char *name);
/* An axis that is known before the model runs, from [-rank, rank) to [0, rank). */
int air_axis(const Call *op, const char *name, int rank);
/* Refuses the zero points of quantised products: the input offset_w and the attribute offset_x. */
void air_refuse_offsets(const Call *op);

#endif
