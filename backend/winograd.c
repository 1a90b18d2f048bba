#include "backend/winograd.h"

#include "backend/index.h"
#include "backend/packing.h"
#include "backend/paired.h"
#include "backend/rounding.h"
#include "kernels/balance.h"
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
    bool usable = window->rank == 2 && conv->params.groups == 1 &&
                  plan_of(planner, conv->in[1])->is_weight &&
                  planner->program->weight_format == WEIGHTS_F32;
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
                           filters,
                           ALL_TAPS * channels,
                           ALL_TAPS,
                           0,
                           0 };
    double best_cycles = direct_conv_cycles(machine, &direct);
    int best = 0;
    for (int size = 2; size <= MAX_WINOGRAD_SIZE; size += 2) {
        Shape grid = square_grid(conv, conv->in[0], size);
        ProductSize each = {
            expected_size(planner, shape_elements(&grid)), filters, channels, 1, 0, 0
        };
        double cycles = winograd_conv_cycles(machine, &each, size);
        if (cycles < best_cycles) {
            best_cycles = cycles;
            best = size;
        }
    }
    return best;
}

/* What a tap contributes at an interpolation point: Lagrange's weight, in one dimension. */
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

static Dim point_pitch(const Planner *planner, Dim channels, const Method *method)
{
    if (!method->is_paired)
        return channels;
    int64_t size = dim_value(paired_depth(channels)) + PAIRED_EXTRA_TERMS;
    return dim_of(round_up(size, planner->machine->lanes));
}

Value *conv_as_winograd(Planner *planner, const Node *conv)
{
    int size =
        can_use_winograd(planner, conv)
            ? agree_on_choice(planner, conv->in[1], CHOICE_WINOGRAD, choose_size(planner, conv))
            : 0;
    if (size == 0)
        return NULL;
    Value *image = conv->in[0], *weights = conv->in[1];
    Shape grid = square_grid(conv, image, size);
    Dim channels = weights->shape.dims[2], squares = shape_elements(&grid);
    Dim points = dim_of(winograd_points(size));
    ProductSize each = { expected_size(planner, squares),
                         dim_value(weights->shape.dims[3]),
                         dim_value(channels),
                         1,
                         0,
                         0 };
    Value *transformed = transform_weights(&planner->builder, weights, size);
    Method method = { STAGE_WINOGRAD_OUTPUT, .vectors = 1, .square = size };
    method.is_paired =
        agree_on_choice(planner, transformed, CHOICE_PAIRING,
                        pairing_pays(planner->machine, &each, true) && can_be_balanced(weights));
    Balanced right = { 0 };
    if (method.is_paired) {
        Shape by_point = { 3, { points, channels, weights->shape.dims[3] } };
        right = balance_interleaved(planner, conv,
                                    ir_reshape(&planner->builder, transformed, &by_point));
    } else {
        method.vectors = agree_on_choice(planner, transformed, CHOICE_PANEL_WIDTH,
                                         choose_panel_vectors(planner->machine, &each));
        right.panels = pack_panels(planner, transformed, method.vectors);
    }

    /* The extra vector keeps a tile's rows out of each other's cache sets. */
    Dim pitch = dim_add(dim_mul(points, point_pitch(planner, channels, &method)),
                        dim_of(planner->machine->lanes));
    Method transform = method;
    transform.kind = STAGE_WINOGRAD_INPUT;
    Node *input = add_stage_node(planner, conv, transform, right.sizes ? 2 : 1,
                                 &(Shape){ 2, { squares, pitch } });
    input->in[0] = image;
    if (right.sizes)
        input->in[1] = right.sizes;
    Node *output = add_stage_node(planner, conv, method, WINOGRAD_OPERANDS, &conv->out[0]->shape);
    output->in[WINOGRAD_POINTS] = input->out[0];
    output->in[WINOGRAD_PANELS] = right.panels;
    output->in[WINOGRAD_IMAGE] = image;
    output->in[WINOGRAD_PLAIN_WEIGHTS] = weights;
    return output->out[0];
}

/* Sets the stage's space and patch. Returns [batch, y, x, column] of the square's first output. */
static Shape locate_square(StageBuilder *builder, const Value *image, Dim columns)
{
    Stage *stage = builder->stage;
    Squares *squares = &stage->squares;
    const Window *window = &stage->anchor->params.window;
    const Method *method = &plan_of(builder->planner, stage->anchor->out[0])->method;
    squares->size = method->square;
    squares->point_pitch = point_pitch(builder->planner, image->shape.dims[3], method);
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
    if (stage->anchor->input_count > 1) {
        stage->squares.sizes = strided_access(builder, stage->anchor->in[1], &(Shape){ .rank = 4 });
        stage->product.depth = paired_depth(stage->columns);
    }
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
    const Method *method = &plan_of(builder->planner, stage->anchor->out[0])->method;
    Dim point = add_loop(&product->taps, points), width = panels->dims[panels->rank - 1];
    Dim terms = method->is_paired ? paired_depth(channels) : channels;
    product->tile_vectors = method->vectors;
    product->is_paired = method->is_paired;
    product->depth = terms;
    product->column_size = method->is_paired ? panels->dims[2] : channels;
    product->run = (Loop){ dim_index("k", terms), dim_of(0), terms };
    Dim term = dim_add(dim_mul(point, squares->point_pitch), product->run.variable);
    product->left =
        strided_access(builder, in[WINOGRAD_POINTS], &(Shape){ 2, { stage->row, term } });
    product->right = strided_access(builder, in[WINOGRAD_PANELS], &(Shape){ .rank = panels->rank });
    Dim earlier = dim_add(dim_mul(stage->column, points), dim_mul(point, width));
    product->right->offset =
        dim_add(product->right->offset, dim_mul(earlier, product->column_size));
    squares->channels = channels;
    squares->plain_weights = strided_access(builder, in[WINOGRAD_PLAIN_WEIGHTS],
                                            &(Shape){ 4, .dims[3] = stage->column });

    /* One row of it, until the band is known. */
    Buffer *sums = program_alloc(builder->planner->program, sizeof *sums);
    squares->sum_pitch = dim_add(dim_mul(points, width), dim_of(builder->planner->machine->lanes));
    *sums = unused_buffer(SPACE_SCRATCH, OM2_F32, squares->sum_pitch);
    stage->workspace = sums;

    for (int i = 0; i < 2; i++) {
        squares->first_output[i] = (Bound){ index.dims[1 + i], result->dims[1 + i] };
        index.dims[1 + i] = dim_index(i ? "out_x" : "out_y", result->dims[1 + i]);
    }
    return index;
}
