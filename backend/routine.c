/* Stages that are calls of a routine. A row is as much as the routine can do by itself. */
#include "backend/custom.h"
#include "backend/stage.h"

/* Sets the number of rows, and returns the cycles that each takes. */
static double divide_routine(const Planner *planner, const Node *node, Dim *rows)
{
    enum { TREE_CYCLES = 16, SORT_CYCLES = 20, SUPPRESS_CYCLES = 10, SCAN_CYCLES = 2 };
    const Shape *result = &node->out[0]->shape;
    int axis = node->params.axis;
    switch (node->op) {
    case IR_FOREST:
        *rows = node->in[0]->shape.dims[0];
        return TREE_CYCLES * (double)expected_size(planner, node->in[2]->shape.dims[0]);
    case IR_SORT:
        *rows =
            dim_mul(shape_product(result, 0, axis), shape_product(result, axis + 1, result->rank));
        return SORT_CYCLES * (double)expected_size(planner, result->dims[axis]);
    case IR_SCAN:
        *rows = shape_product(result, 0, axis);
        return SCAN_CYCLES *
               (double)expected_size(planner, shape_product(result, axis, result->rank));
    case IR_SUPPRESS:
        *rows = shape_product(result, 0, 2);
        return SUPPRESS_CYCLES * (double)expected_size(planner, result->dims[2]);
    default:
        *rows = dim_of(1);
        return 0;
    }
}

void build_routine(StageBuilder *builder)
{
    const Node *node = builder->group->anchor;
    Stage *stage = builder->stage;
    Shape space = { .rank = 1 };
    stage->vector_cost = divide_routine(builder->planner, node, &space.dims[0]);
    set_space(stage, &space, 1);
    for (int i = 0; i < node->input_count; i++) {
        Shape start = { .rank = node->in[i]->shape.rank };
        strided_access(builder, node->in[i], &start)->is_scattered = true;
    }
    stage->target = target_access(builder->planner, node->out[0], &(Shape){ .rank = 0 });
    stage->target->is_scattered = true;
    if (node->op == IR_SORT)
        stage->wanted = plan_of(builder->planner, node->out[0])->method.wanted;
    if (node->op == IR_CUSTOM)
        build_custom_task(builder);
}
