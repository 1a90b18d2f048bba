/* What the files of shape rules share. Each check fails in the builder and returns false. */
#ifndef GRAPH_SHAPE_CHECKS_H
#define GRAPH_SHAPE_CHECKS_H

#include "graph/shape_rules.h"

#define CHECK_SHAPES "\n  hint: check the shapes of the model's inputs, and --input_shape if given"
#define CHECK_ATTRIBUTES "\n  hint: check the node's attributes against its inputs"

#define refuse(it, ...) (ir_fail((it)->b, COMPILE_ERROR_SHAPE, __VA_ARGS__), false)

static inline const char *shown(const Value *value)
{
    return shown_shape(&value->shape);
}

bool check_implemented(Inference *it, const char *what, Om2Type type, TypeSet types);
bool check_type(Inference *it, const char *role, const Value *operand, Om2Type type);
/* Of the operands from `first` on. */
bool check_same_types(Inference *it, int first);
bool check_axis(Inference *it);
bool check_rank(Inference *it, int rank);
bool check_scalar(Inference *it, const char *role, const Value *operand, Om2Type type);
bool check_padding(Inference *it, Dim before, Dim after);

#define FUNCTION_BIT(function) ((uint64_t)1 << (function))
#define FOLDS \
    (FUNCTION_BIT(FN_ADD) | FUNCTION_BIT(FN_MUL) | FUNCTION_BIT(FN_MAX) | FUNCTION_BIT(FN_MIN))
G_STATIC_ASSERT(FUNCTION_COUNT <= 64);

/* `allowed` has a bit for each function, and `names` lists them for the hint. */
bool check_function(Inference *it, uint64_t allowed, const char *names);

/* Broadcasts the first `count` axes of `operand` into the result's. The caller reports a misfit. */
bool broadcast_axes(Inference *it, const Shape *operand, int count);

/* graph/move_rules.c */
bool infer_reshape(Inference *it);
bool infer_transpose(Inference *it);
bool infer_slice(Inference *it);
bool infer_broadcast(Inference *it);
bool infer_pad(Inference *it);
bool infer_concat(Inference *it);
bool infer_gather(Inference *it);
bool infer_scatter(Inference *it);
/* graph/sum_rules.c */
bool infer_reduce(Inference *it);
bool infer_scan(Inference *it);
bool infer_sort(Inference *it);
bool infer_pool(Inference *it);
bool infer_matmul(Inference *it);
bool infer_conv(Inference *it);
/* graph/routine_rules.c */
bool infer_bitcast(Inference *it);
bool infer_text(Inference *it);
bool infer_suppress(Inference *it);
bool infer_find(Inference *it);
bool infer_eliminate(Inference *it);
bool infer_fourier(Inference *it);

/* graph/forest_rule.c */
bool infer_forest(Inference *it);

/* graph/control_rules.c */
bool infer_recurrence(Inference *it);
bool infer_measure(Inference *it);
bool infer_if(Inference *it);
bool infer_while(Inference *it);

#endif
