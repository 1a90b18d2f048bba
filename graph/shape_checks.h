/* What the files of shape rules share. Each check fails in the builder and returns false. */
#ifndef GRAPH_SHAPE_CHECKS_H
#define GRAPH_SHAPE_CHECKS_H

#include "graph/shape_rules.h"

#define CHECK_SHAPES "\n  hint: check the shapes of the model's inputs, and --input_shape if given"

#define refuse(it, ...) (ir_fail((it)->b, COMPILE_ERROR_SHAPE, __VA_ARGS__), false)

bool check_rank(Inference *it, int rank);
bool check_scalar(Inference *it, const char *role, const Value *operand, Om2Type type);

/* graph/forest_rule.c */
bool infer_forest(Inference *it);

/* graph/control_rules.c */
bool infer_recurrence(Inference *it);
bool infer_measure(Inference *it);
bool infer_if(Inference *it);
bool infer_while(Inference *it);

#endif
