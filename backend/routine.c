/* Stages that are calls of a routine. A row is as much as the routine can do by itself. */
#include "backend/costs.h"
#include "backend/custom.h"
#include "backend/stage.h"

#include <math.h>

/* Each part of the result reads all the indices, so there are only as many as make that cheap. */
static double divide_scatter(const Planner *planner, const Node *node, Dim *rows)
{
    enum { MAX_PARTS = 8, INDEX_CYCLES = 8, BYTES_PER_CYCLE = 8 };
    const Value *result = node->out[0];
    double elements = (double)expected_size(planner, shape_elements(&result->shape)) +
                      (double)expected_size(planner, shape_elements(&node->in[2]->shape));
    double cycles = elements * (double)om2_type_size(result->type) / BYTES_PER_CYCLE;
    if (result->shape.rank == 3) {
        *rows = result->shape.dims[0];
        return elements / (double)expected_size(planner, *rows);
    }
    double overhead = INDEX_CYCLES * (double)expected_size(planner, node->in[1]->shape.dims[0]);
    int64_t parts = 1;
    while (parts < MAX_PARTS && cycles / (double)(2 * parts) > fmax(overhead, MIN_PARALLEL_CYCLES))
        parts *= 2;
    *rows = dim_of(parts);
    return cycles / (double)parts;
}

/* Sets the number of rows, and returns the cycles that each takes. */
static double divide_routine(const Planner *planner, const Node *node, Dim *rows)
{
    enum {
        TREE_CYCLES = 16,
        SORT_CYCLES = 20,
        SUPPRESS_CYCLES = 4,
        SCAN_CYCLES = 2,
        TEXT_CYCLES = 50,
        FOURIER_CYCLES = 10
    };
    const Shape *result = &node->out[0]->shape;
    int axis = node->params.axis;
    switch (node->op) {
    case IR_FOREST:
        *rows = node->in[0]->shape.dims[0];
        return TREE_CYCLES * (double)expected_size(planner, node->in[2]->shape.dims[0]);
    case IR_SORT:
    case IR_SCAN:
        *rows =
            dim_mul(shape_product(result, 0, axis), shape_product(result, axis + 1, result->rank));
        return (node->op == IR_SORT ? SORT_CYCLES : SCAN_CYCLES) *
               (double)expected_size(planner, result->dims[axis]);
    case IR_ELIMINATE:
        *rows = result->dims[0];
        return pow((double)expected_size(planner, result->dims[1]), 3) / planner->machine->lanes +
               (double)expected_size(planner, shape_product(result, 1, 3));
    case IR_FOURIER:
        *rows = result->dims[0];
        return FOURIER_CYCLES * (double)expected_size(planner, result->dims[1]);
    case IR_TEXT:
        *rows = shape_elements(&node->in[0]->shape);
        return TEXT_CYCLES + (double)expected_size(planner, shape_elements(result)) /
                                 (double)MAX(expected_size(planner, *rows), 1);
    case IR_SCATTER:
        return divide_scatter(planner, node, rows);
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
