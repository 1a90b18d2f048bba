#include "backend/winograd.h"

#include "backend/index.h"
#include "backend/packing.h"
#include "backend/tiles.h"
#include "kernels/winograd.h"

enum { ALL_TAPS = WINOGRAD_TAPS * WINOGRAD_TAPS };

/* The image's size in squares: [batch, lines, squares per line]. */
static Shape square_grid(const Node *conv, const Value *image, int size)
{
    Shape grid = { 3, { image->shape.dims[0] } };
    for (int i = 0; i < 2; i++) {
        const WindowAxis *axis = &conv->params.window.axes[i];
        Dim padded = dim_add(image->shape.dims[1 + i], dim_add(axis->pad_before, axis->pad_after));
        grid.dims[1 + i] = dim_ceil_div(dim_sub(padded, dim_of(WINOGRAD_TAPS - 1)), dim_of(size));
    }
    return grid;
}

static bool can_use_winograd(Planner *planner, const Node *conv)
{
    const Window *window = &conv->params.window;
    bool usable =
        window->rank == 2 && conv->params.groups == 1 && plan_of(planner, conv->in[1])->is_weight;
    for (int i = 0; i < window->rank; i++) {
        const WindowAxis *axis = &window->axes[i];
        usable &= axis->size == WINOGRAD_TAPS && axis->stride == 1 && axis->dilation == 1;
    }
    return usable;
}

/* The side of the best square, or 0 for none. */
static int choose_size(const Planner *planner, const Node *conv)
{
    const Machine *machine = planner->machine;
    const Shape *weights = &conv->in[1]->shape;
    int64_t channels = dim_value(weights->dims[2]), filters = dim_value(weights->dims[3]);
    ProductSize direct = { expected_size(planner, shape_product(&conv->out[0]->shape, 0, 3)),
                           filters, ALL_TAPS * channels, ALL_TAPS };
    double best_cycles = direct_conv_cycles(machine, &direct);
    int best = 0;
    for (int size = 2; size <= MAX_WINOGRAD_SIZE; size += 2) {
        Shape grid = square_grid(conv, conv->in[0], size);
        ProductSize each = { expected_size(planner, shape_elements(&grid)), filters, channels, 1 };
        double cycles = winograd_conv_cycles(machine, &each, size);
        if (cycles < best_cycles) {
            best_cycles = cycles;
            best = size;
        }
    }
    return best;
}

/* What tap `tap` contributes at interpolation point `point`: Lagrange's weight, in one dimension.
 */
static double tap_factor(int size, int point, int tap)
{
    static const double small[] = { 0, 1, -1 },
                        large[] = { 0, 1 / ROOT_TWO, -1 / ROOT_TWO, ROOT_TWO, -ROOT_TWO };
    const double *points = size == 2 ? small : large;
    if (point == size + 1)
        return tap == WINOGRAD_TAPS - 1;
    double factor = 1;
    for (int i = 0; i < tap; i++)
        factor *= points[point];
    for (int other = 0; other <= size; other++)
        factor /= other == point ? 1 : points[point] - points[other];
    return factor;
}

/* [3, 3, channels, filters] to [points * channels, filters]. */
static Value *transform_weights(Builder *b, Value *weights, int size)
{
    int span = size + 2;
    int64_t sizes[] = { span * span, ALL_TAPS };
    g_autoptr(Tensor) factors = tensor_new(OM2_F32, 2, sizes, &b->error);
    for (int i = 0; factors && i < span * span * ALL_TAPS; i++) {
        int point = i / ALL_TAPS, tap = i % ALL_TAPS;
        tensor_set_float(factors, i,
                         tap_factor(size, point / span, tap / WINOGRAD_TAPS) *
                             tap_factor(size, point % span, tap % WINOGRAD_TAPS));
    }
    if (!factors)
        return weights;
    const Shape *shape = &weights->shape;
    Shape by_tap = { 2, { dim_of(ALL_TAPS), shape_product(shape, 2, 4) } };
    Shape by_term = { 2, { dim_mul(dim_of(sizes[0]), shape->dims[2]), shape->dims[3] } };
    return ir_reshape(b, ir_matmul(b, ir_constant(b, factors), ir_reshape(b, weights, &by_tap)),
                      &by_term);
}

static Node *add_stage_node(Planner *planner, const Node *conv, Method method, int operands,
                            const Shape *shape)
{
    Node *node = graph_add_node(planner->graph, IR_CONV, conv->origin, operands, 1);
    node->params = conv->params;
    Value *result = graph_add_result(planner->graph, node, 0, NULL);
    result->type = OM2_F32;
    result->shape = *shape;
    plan_of(planner, result)->method = method;
    return node;
}

Value *conv_as_winograd(Planner *planner, const Node *conv)
{
    int size = can_use_winograd(planner, conv)
                   ? agree_on_choice(planner, conv->in[1], choose_size(planner, conv))
                   : 0;
    if (size == 0)
        return NULL;
    Value *image = conv->in[0], *weights = conv->in[1];
    Shape grid = square_grid(conv, image, size);
    Dim channels = weights->shape.dims[2], squares = shape_elements(&grid);
    /* The extra vector keeps a tile's rows out of each other's cache sets. */
    Dim pitch =
        dim_add(dim_mul(dim_of(winograd_points(size)), channels), dim_of(planner->machine->lanes));
    Node *input = add_stage_node(planner, conv, (Method){ STAGE_WINOGRAD_INPUT, .square = size }, 1,
                                 &(Shape){ 2, { squares, pitch } });
    input->in[0] = image;

    ProductSize each = { expected_size(planner, squares), dim_value(weights->shape.dims[3]),
                         dim_value(channels), 1 };
    Value *transformed = transform_weights(&planner->builder, weights, size);
    int vectors =
        agree_on_choice(planner, transformed, choose_panel_vectors(planner->machine, &each));
    Node *output =
        add_stage_node(planner, conv, (Method){ STAGE_WINOGRAD_OUTPUT, vectors, .square = size },
                       WINOGRAD_OPERANDS, &conv->out[0]->shape);
    output->in[WINOGRAD_POINTS] = input->out[0];
    output->in[WINOGRAD_PANELS] = pack_panels(planner, transformed, vectors);
    output->in[WINOGRAD_IMAGE] = image;
    output->in[WINOGRAD_PLAIN_WEIGHTS] = weights;
    return output->out[0];
}

/* Sets the stage's space and patch, and returns [batch, y, x, column] of the square's first output.
 */
static Shape locate_square(StageBuilder *builder, const Value *image, Dim columns)
{
    Stage *stage = builder->stage;
    Squares *squares = &stage->squares;
    const Window *window = &stage->anchor->params.window;
    squares->size = plan_of(builder->planner, stage->anchor->out[0])->method.square;
    Shape space = square_grid(stage->anchor, image, squares->size);
    space.dims[space.rank++] = columns;
    Shape index = set_space(stage, &space, 3);

    Place place;
    const Value *source = NULL;
    strided_place(builder->planner, image, &place, &source);
    squares->image = strided_access(builder, image, &(Shape){ 4, { index.dims[0] } });
    squares->image->is_scattered = true;
    for (int i = 0; i < 2; i++) {
        index.dims[1 + i] = dim_mul(index.dims[1 + i], dim_of(squares->size));
        squares->pitches[i] = place.strides.dims[1 + i];
        squares->corner[i] = (Bound){ dim_sub(index.dims[1 + i], window->axes[i].pad_before),
                                      image->shape.dims[1 + i] };
    }
    return index;
}

void build_winograd_input(StageBuilder *builder)
{
    Stage *stage = builder->stage;
    const Value *image = stage->anchor->in[0];
    locate_square(builder, image, image->shape.dims[3]);
    stage->lanes = LANES_COLUMNS;
    stage->target =
        target_access(builder->planner, stage->value, &(Shape){ 2, { stage->row, stage->column } });
}

Shape build_winograd_output(StageBuilder *builder)
{
    Stage *stage = builder->stage;
    Product *product = &stage->product;
    Squares *squares = &stage->squares;
    Value *const *in = stage->anchor->in;
    const Shape *result = &stage->anchor->out[0]->shape, *panels = &in[WINOGRAD_PANELS]->shape;
    Shape index = locate_square(builder, in[WINOGRAD_IMAGE], result->dims[3]);

    Dim channels = in[WINOGRAD_IMAGE]->shape.dims[3],
        points = dim_of(winograd_points(squares->size));
    Dim point = add_loop(&product->taps, points), width = panels->dims[2];
    product->tile_vectors = plan_of(builder->planner, stage->anchor->out[0])->method.vectors;
    product->depth = channels;
    product->run = (Loop){ dim_index("k", channels), dim_of(0), channels };
    Dim first_term = dim_mul(point, channels);
    product->left =
        strided_access(builder, in[WINOGRAD_POINTS],
                       &(Shape){ 2, { stage->row, dim_add(first_term, product->run.variable) } });
    product->right =
        strided_access(builder, in[WINOGRAD_PANELS], &(Shape){ 3, { dim_of(0), first_term } });
    product->right->offset =
        dim_add(product->right->offset, dim_mul(stage->column, panels->dims[1]));
    squares->plain_weights = strided_access(builder, in[WINOGRAD_PLAIN_WEIGHTS],
                                            &(Shape){ 4, .dims[3] = stage->column });

    /* One row of it, until the band is known. */
    Buffer *sums = program_alloc(builder->planner->program, sizeof *sums);
    squares->sum_pitch = dim_add(dim_mul(points, width), dim_of(builder->planner->machine->lanes));
    *sums = (Buffer){ SPACE_SCRATCH, OM2_F32, squares->sum_pitch, dim_of(0), NULL, -1, -1 };
    stage->workspace = sums;

    for (int i = 0; i < 2; i++) {
        squares->first_output[i] = (Bound){ index.dims[1 + i], result->dims[1 + i] };
        index.dims[1 + i] = dim_index(i ? "out_x" : "out_y", result->dims[1 + i]);
    }
    return index;
}
