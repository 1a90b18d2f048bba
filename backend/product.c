/* The addresses of matmuls and convolutions.
 *
 * Both are rows of the left operand times packed panels. A convolution's rows are its output
 * pixels, group by group, and at each tap a row points into the input, or at zeros in the padding.
 */
#include "kernels/product.h"
#include "backend/index.h"
#include "backend/integers.h"
#include "backend/packing.h"
#include "backend/stage.h"
#include "backend/windows.h"

static Loop run_loop(Dim extent)
{
    return (Loop){ dim_index("k", extent), dim_of(0), extent };
}

/* `batch` picks the matrix, and `term` is the position in the sum where the run starts. */
static Access *panel_access(StageBuilder *builder, Shape batch, Dim term)
{
    const Stage *stage = builder->stage;
    const Value *packed = stage->anchor->in[1];
    int rank = packed->shape.rank;
    for (int axis = rank - 3; axis < rank; axis++)
        batch.dims[axis] = dim_of(0);
    batch = index_broadcast(&batch, &packed->shape);
    Access *access = strided_access(builder, packed, &batch);
    /* The column is the first of its panel. */
    Dim panel = dim_mul(stage->column, stage->product.column_size);
    access->offset =
        dim_add(access->offset, dim_add(panel, dim_mul(term, packed->shape.dims[rank - 1])));
    access->is_scattered = true;
    return access;
}

static Access *matrix_access(StageBuilder *builder, Shape index)
{
    const Value *matrices = builder->stage->anchor->in[1];
    index.dims[index.rank - 2] = builder->stage->product.run.variable;
    index = index_broadcast(&index, &matrices->shape);
    Access *access = strided_access(builder, matrices, &index);
    access->is_scattered = true;
    return access;
}

static Shape build_matmul(StageBuilder *builder)
{
    Stage *stage = builder->stage;
    Product *product = &stage->product;
    const Node *node = stage->anchor;
    int last = node->out[0]->shape.rank - 1;
    Shape index = set_space(stage, &node->out[0]->shape, last);
    stage->period = matmul_period(node);

    product->run = run_loop(product->is_paired ? product->depth : node->in[0]->shape.dims[last]);
    Shape in_left = index_broadcast(&index, &node->in[0]->shape);
    in_left.dims[last] = product->run.variable;
    product->left = strided_access(builder, node->in[0], &in_left);
    product->right = product->is_unpacked ? matrix_access(builder, index)
                                          : panel_access(builder, index, dim_of(0));
    return index;
}

/* Takes into the run each loop around it that continues it in memory. */
static void extend_run(Product *product)
{
    while (product->taps.count > 0 && product->bound_count == 0) {
        const Loop *outer = &product->taps.at[product->taps.count - 1];
        Dim *offset = &product->left->offset, outer_stride, stride;
        dim_stride(*offset, outer->variable, &outer_stride);
        dim_stride(*offset, product->run.variable, &stride);
        if (dim_is(product->run.end, 1))
            stride = outer_stride;
        if (!dim_equal(outer_stride, dim_mul(stride, product->run.end)))
            return;

        Loop run = run_loop(dim_mul(outer->end, product->run.end));
        Dim start = dim_substitute(*offset, product->run.variable, dim_of(0));
        *offset = dim_add(dim_substitute(start, outer->variable, dim_of(0)),
                          dim_mul(stride, run.variable));
        product->run = run;
        product->taps.count--;
    }
}

static Shape build_conv(StageBuilder *builder)
{
    Stage *stage = builder->stage;
    Product *product = &stage->product;
    const Node *node = stage->anchor;
    const Window *window = &node->params.window;
    const Method *method = &plan_of(builder->planner, node->out[0])->method;
    const Shape *result = &node->out[0]->shape, *input = &node->in[0]->shape;
    int last = result->rank - 1;

    Dim groups = dim_of(node->params.groups), channels = dim_div(input->dims[last], groups);
    Shape space = {
        3, { groups, shape_product(result, 0, last), dim_div(result->dims[last], groups) }
    };
    Shape position = set_space(stage, &space, 2), index;
    Dim group = position.dims[0];
    stage->period = space.dims[1];
    index_unflatten(&index, position.dims[1], result, 0, last);
    index.dims[last] = dim_add(dim_mul(group, stage->columns), position.dims[2]);

    Shape in_x = index;
    product->run = run_loop(method->is_planar ? dim_of(1) : channels);
    Dim channel = method->is_planar ? add_loop(&product->taps, channels) : product->run.variable;
    in_x.dims[last] = dim_add(dim_mul(group, channels), channel);
    for (int i = 0; i < window->rank; i++) {
        const WindowAxis *axis = &window->axes[i];
        Dim tap = add_loop(&product->taps, dim_of(axis->size));
        in_x.dims[1 + i] = window_position(axis, index.dims[1 + i], tap);
        if (window_axis_is_padded(axis))
            product->bounds[product->bound_count++] =
                (Bound){ in_x.dims[1 + i], input->dims[1 + i] };
    }
    product->left = strided_access(builder, node->in[0], &in_x);
    if (method->is_padded)
        product->zeros = strided_access(builder, node->in[2], &(Shape){ .rank = 1 });
    extend_run(product);
    product->line = uneven_line(node);

    product->right =
        panel_access(builder, (Shape){ .rank = 1, .dims = { group } }, product_first_term(product));
    return index;
}

Shape build_product(StageBuilder *builder)
{
    const Node *node = builder->stage->anchor;
    const Shape *packed = &node->in[1]->shape;
    Product *product = &builder->stage->product;
    const Method *method = &plan_of(builder->planner, node->out[0])->method;
    product->tile_vectors = method->vectors;
    product->is_paired = method->is_paired;
    product->is_unpacked = method->is_unpacked;
    if (node->in[0]->type == OM2_F64 &&
        !(method->is_unpacked && fits_one_register(builder->planner->machine, node->in[1])))
        product->registers_per_vector = 2;
    product->terms_per_lane = terms_per_lane(node->in[0]);
    product->format = method->format;
    product->depth = method->depth;
    /* Quantised weights keep rescaling the tile, and have lost more digits than a sum could. */
    product->may_need_blocks = node->in[0]->type == OM2_F32 && !method->is_paired &&
                               (method->format == WEIGHTS_F32 || method->format == WEIGHTS_F16) &&
                               dim_range(method->depth).high > LONGEST_PLAIN_SUM;
    product->column_size = packed->dims[packed->rank - 2];
    return node->op == IR_MATMUL ? build_matmul(builder) : build_conv(builder);
}

/* The addresses are those of the tile's first pixel, and the one bound is along its line. */
Shape build_depthwise(StageBuilder *builder)
{
    Stage *stage = builder->stage;
    Product *product = &stage->product;
    const Node *node = stage->anchor;
    const Window *window = &node->params.window;
    int last = node->out[0]->shape.rank - 1, along = window->rank - 1;
    Shape index = set_space(stage, &node->out[0]->shape, last);

    Shape in_x = index, in_weights = { .rank = index.rank };
    in_weights.dims[last] = index.dims[last];
    product->pass = in_weights.dims[last - 1] =
        add_loop(&product->taps, node->in[1]->shape.dims[last - 1]);
    for (int i = 0; i < along; i++) {
        Loop loop = product->taps.at[product->taps.count++] =
            window_loop(node, i, index.dims[1 + i]);
        in_x.dims[1 + i] = window_position(&window->axes[i], index.dims[1 + i], loop.variable);
        in_weights.dims[i] = loop.variable;
    }

    /* Neighbouring pixels share their inputs only if the taps are adjacent. */
    const WindowAxis *axis = &window->axes[along];
    bool slides = axis->dilation == 1 && axis->size <= MAX_DEPTHWISE_TAPS;
    Dim first_tap = slides ? dim_of(0) : add_loop(&product->taps, dim_of(axis->size));
    Dim start = window_position(axis, index.dims[1 + along], first_tap);
    product->run = run_loop(dim_of(slides ? axis->size : 1));
    product->bounds[product->bound_count++] = (Bound){ start, node->in[0]->shape.dims[1 + along] };
    in_x.dims[1 + along] = product->run.variable;
    in_weights.dims[along] = dim_add(first_tap, product->run.variable);

    product->left = strided_access(builder, node->in[0], &in_x);
    product->right = strided_access(builder, node->in[1], &in_weights);
    product->left->is_scattered = product->right->is_scattered = true;
    product->tile_vectors = 1;
    product->depth = shape_product(&node->in[1]->shape, 0, last);
    product->line = node->out[0]->shape.dims[1 + along];
    product->stride = axis->stride;
    return index;
}
