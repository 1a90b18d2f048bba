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
