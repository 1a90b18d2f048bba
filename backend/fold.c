/* Reductions and windows as loops inside an expression. */
#include "backend/index.h"
#include "backend/stage.h"
#include "backend/windows.h"

static Dim numbered_variable(const char *prefix, int number, Dim extent)
{
    char name[16];
    g_snprintf(name, sizeof name, "%s%d", prefix, number);
    return dim_index(name, extent);
}

Dim add_loop(Loops *loops, Dim extent)
{
    if (dim_is(extent, 1))
        return dim_of(0);
    Dim variable = numbered_variable("k", loops->count, extent);
    loops->at[loops->count++] = (Loop){ variable, dim_of(0), extent };
    return variable;
}

Loop window_loop(const Node *node, int number, Dim position)
{
    const WindowAxis *axis = &node->params.window.axes[number];
    Dim start = window_position(axis, position, dim_of(0)), dilation = dim_of(axis->dilation);
    Loop loop = { numbered_variable("tap", number, dim_of(axis->size)), dim_of(0),
                  dim_of(axis->size) };
    if (!dim_is(axis->pad_before, 0))
        loop.begin = dim_max(loop.begin, dim_ceil_div(dim_sub(dim_of(0), start), dilation));
    if (!dim_is(axis->pad_after, 0)) {
        Dim room = dim_sub(node->in[0]->shape.dims[1 + number], start);
        loop.end = dim_min(loop.end, dim_ceil_div(room, dilation));
    }
    return loop;
}

static Value *identity_of(Planner *planner, const Node *node)
{
    return ir_identity_of(&planner->builder, node->op == IR_CONV ? FN_ADD : node->params.function,
                          node->out[0]->type);
}

/* Along lines each lane has its own window, so the load must deal with padding, not the loop. */
static Expr *pixel_expr(StageBuilder *builder, const Node *node, const Shape *index)
{
    Planner *planner = builder->planner;
    const Value *picture = node->in[0];
    int along = node->params.window.rank;
    if (!goes_along_lines(planner, node) ||
        !window_axis_is_padded(&node->params.window.axes[along - 1]))
        return value_expr(builder, picture, index);
    Bound *line = program_alloc(planner->program, sizeof *line);
    *line = (Bound){ index->dims[along], picture->shape.dims[along] };
    Access *access = strided_access(builder, picture, index);
    access->is_scattered = true;
    access->line = line;
    return new_expr(builder,
                    (Expr){ EXPR_LOAD, picture->type,
                            .literal = identity_of(planner, node)->contents, .access = access });
}

static Expr *window_terms(StageBuilder *builder, const Node *node, const Shape *index, Loops *loops)
{
    const Window *window = &node->params.window;
    Shape in_x = *index, in_weights = { .rank = index->rank };
    bool is_planar = goes_along_lines(builder->planner, node);
    for (int i = 0; i < window->rank; i++) {
        Loop loop = window_loop(node, i, index->dims[1 + i]);
        if (is_planar && i == window->rank - 1)
            loop = (Loop){ loop.variable, dim_of(0), dim_of(window->axes[i].size) };
        loops->at[loops->count++] = loop;
        in_x.dims[1 + i] = window_position(&window->axes[i], index->dims[1 + i], loop.variable);
        in_weights.dims[i] = loop.variable;
    }
    if (node->op == IR_POOL)
        return pixel_expr(builder, node, &in_x);

    int last = index->rank - 1;
    const Shape *weights = &node->in[1]->shape;
    Dim filter = index->dims[last], channels = weights->dims[last - 1];
    Dim group = dim_div(filter, dim_div(weights->dims[last], dim_of(node->params.groups)));
    in_weights.dims[last - 1] = add_loop(loops, channels);
    in_weights.dims[last] = filter;
    in_x.dims[last] = dim_add(dim_mul(group, channels), in_weights.dims[last - 1]);
    return new_expr(builder, (Expr){ EXPR_CALL, node->out[0]->type, FN_MUL, 2,
                                     .args = { pixel_expr(builder, node, &in_x),
                                               value_expr(builder, node->in[1], &in_weights) } });
}

/* With `merge`, neighbouring reduced axes share one loop. */
static Expr *reduced_terms(StageBuilder *builder, const Node *node, const Shape *index,
                           Loops *loops, bool merge)
{
    const Shape *shape = &node->in[0]->shape;
    Shape in_x = *index;
    for (int axis = 0, end = 1; axis < shape->rank; axis = end++) {
        if (!(node->params.axes & AXIS_BIT(axis)))
            continue;
        while (merge && (node->params.axes & AXIS_BIT(end)))
            end++;
        index_unflatten(&in_x, add_loop(loops, shape_product(shape, axis, end)), shape, axis, end);
    }
    return value_expr(builder, node->in[0], &in_x);
}

static bool loops_divide(const Stage *stage, const Loops *loops)
{
    for (guint i = 0; i < stage->sources->len; i++) {
        const Access *access = stage->sources->pdata[i];
        for (int j = 0; j < loops->count; j++) {
            Dim stride;
            if (!dim_stride(access->offset, loops->at[j].variable, &stride))
                return true;
        }
    }
    return false;
}

static Expr *reduction_terms(StageBuilder *builder, const Node *node, const Shape *index,
                             Loops *loops)
{
    Expr *terms = reduced_terms(builder, node, index, loops, true);
    if (!loops_divide(builder->stage, loops))
        return terms;
    /* The fold is the first thing that a stage builds, so starting over loses nothing else. */
    g_ptr_array_set_size(builder->stage->sources, 0);
    g_ptr_array_set_size(builder->loads, 0);
    g_hash_table_remove_all(builder->exprs);
    loops->count = 0;
    return reduced_terms(builder, node, index, loops, false);
}

Expr *fold_expr(StageBuilder *builder, const Node *node, const Shape *index)
{
    Om2Type type = node->out[0]->type;
    Function function = node->op == IR_CONV ? FN_ADD : node->params.function;
    Loops *loops = program_alloc(builder->planner->program, sizeof *loops);
    Expr *terms = node->op == IR_REDUCE ? reduction_terms(builder, node, index, loops)
                                        : window_terms(builder, node, index, loops);
    Value *identity = identity_of(builder->planner, node);
    return new_expr(builder, (Expr){ EXPR_FOLD,
                                     type,
                                     function,
                                     2,
                                     { terms, value_expr(builder, identity, &identity->shape) },
                                     .loops = loops });
}
