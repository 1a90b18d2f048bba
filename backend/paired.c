#include "backend/paired.h"

#include "backend/rounding.h"
#include "kernels/balance.h"

Dim paired_depth(Dim terms)
{
    return dim_round_up(terms, dim_of(PAIRED_TERMS));
}

static Dim balanced_row_size(const Machine *machine, Dim terms)
{
    /* Runs are written a whole vector at a time. */
    Dim lanes = dim_of(machine->lanes);
    return dim_round_up(dim_add(paired_depth(terms), lanes), lanes);
}

/* Balanced matrices lie in one buffer: all their panels, and then all their terms' sizes. */
typedef struct Layout {
    Dim matrices, depth;
    Dim panels, panel_size;
    Dim sizes_start, elements;
} Layout;

static Layout layout_of(const Shape *matrices, int lanes)
{
    int last = matrices->rank - 1;
    Layout layout = { .matrices = shape_product(matrices, 0, last - 1),
                      .depth = paired_depth(matrices->dims[last - 1]),
                      .panels = dim_ceil_div(matrices->dims[last], dim_of(lanes)) };
    layout.panel_size = dim_mul(dim_add(layout.depth, dim_of(PAIRED_EXTRA_TERMS)), dim_of(lanes));
    layout.sizes_start = dim_mul(layout.matrices, dim_mul(layout.panels, layout.panel_size));
    layout.elements = dim_add(layout.sizes_start, dim_mul(layout.matrices, layout.depth));
    return layout;
}

static void balance_tensor(const Tensor *source, int lanes, float *target, bool interleave)
{
    int last = source->rank - 1;
    Shape shape = tensor_shape(source);
    Layout layout = layout_of(&shape, lanes);
    int64_t count = dim_value(layout.matrices), depth = dim_value(layout.depth);
    int64_t panel = dim_value(layout.panel_size);
    for (int64_t i = 0; i < count; i++) {
        int64_t terms = source->sizes[last - 1], columns = source->sizes[last];
        Matrix matrix = { (const float *)source->data + i * terms * columns, terms, columns,
                          columns, 1 };
        Panels panels = { target + i * panel * (interleave ? 1 : dim_value(layout.panels)),
                          panel * (interleave ? count : 1), depth, lanes / LANES };
        balance_matrix(panels, target + dim_value(layout.sizes_start) + i * depth, matrix);
    }
}

static void balance_in_order(const Tensor *source, int lanes, void *target)
{
    balance_tensor(source, lanes, target, false);
}

static void balance_by_panel(const Tensor *source, int lanes, void *target)
{
    balance_tensor(source, lanes, target, true);
}

/* A dense part of `buffer`. It is in range by construction, whatever the builder can prove. */
static Value *part_of(Builder *b, Value *buffer, Dim start, const Shape *shape)
{
    return ir_reshape(b, ir_slice(b, buffer, 0, start, shape_elements(shape), 1), shape);
}

/* `batch` has the matrices' leading axes, as the product is to see them. */
static Balanced balance_matrices(Planner *planner, const Node *node, Value *matrices, Shape batch,
                                 bool interleave)
{
    int lanes = planner->machine->lanes;
    Layout layout = layout_of(&matrices->shape, lanes);
    Node *balance = add_stage_node(planner, node, (Method){ .kind = STAGE_MATRIX_BALANCE }, 1,
                                   &(Shape){ 1, { layout.elements } });
    balance->in[0] = matrices;
    if (matrices->is_constant)
        store_prepared(planner, balance->out[0], matrices,
                       interleave ? balance_by_panel : balance_in_order, lanes);

    Shape panels = batch, sizes = batch;
    panels.dims[panels.rank++] = layout.panels;
    panels.dims[panels.rank++] = dim_add(layout.depth, dim_of(PAIRED_EXTRA_TERMS));
    panels.dims[panels.rank++] = dim_of(lanes);
    if (interleave) {
        panels.dims[0] = layout.panels;
        panels.dims[1] = layout.matrices;
    }
    sizes.dims[sizes.rank++] = dim_of(1);
    sizes.dims[sizes.rank++] = layout.depth;
    sizes.dims[sizes.rank++] = dim_of(1);
    Builder *b = &planner->builder;
    return (Balanced){ part_of(b, balance->out[0], dim_of(0), &panels),
                       part_of(b, balance->out[0], layout.sizes_start, &sizes) };
}

Balanced balance_interleaved(Planner *planner, const Node *node, Value *matrices)
{
    return balance_matrices(planner, node, matrices, (Shape){ 1, { matrices->shape.dims[0] } },
                            true);
}

static bool should_pair(Planner *planner, const Node *node, const Value *matrices,
                        const ProductSize *size)
{
    /* A paired tile keeps one running sum, whose error grows with its terms. */
    enum { LONGEST_PAIRED_SUM = 1 << 15 };
    bool is_weight = matrices->is_constant;
    return matrices->type == OM2_F32 && (node->op == IR_MATMUL || node->params.groups == 1) &&
           size->depth <= LONGEST_PAIRED_SUM && pairing_pays(planner->machine, size, is_weight) &&
           (is_weight ? can_be_balanced(matrices) : plan_of(planner, node->out[0])->is_attention);
}

Value *product_in_pairs(Planner *planner, const Node *node, Value *matrices,
                        const ProductSize *size)
{
    if (!agree_on_choice(planner, matrices, CHOICE_PAIRING,
                         should_pair(planner, node, matrices, size)))
        return NULL;
    const Shape *result = &node->out[0]->shape;
    Shape batch = { .rank = result->rank - 2 };
    for (int axis = 0; axis < batch.rank; axis++)
        batch.dims[axis] = node->op == IR_CONV ? dim_of(1) : matrices->shape.dims[axis];
    Balanced right = balance_matrices(planner, node, matrices, batch, false);

    Dim terms = matrices->shape.dims[matrices->shape.rank - 2];
    Shape rows = *result;
    rows.dims[rows.rank - 1] =
        staggered_pitch(planner->machine, balanced_row_size(planner->machine, terms));
    Method gathering = plan_of(planner, node->out[0])->method;
    gathering.depth = paired_depth(terms);
    gathering.kind = STAGE_ROW_BALANCE;
    Node *balance = add_stage_node(planner, node, gathering, node->input_count, &rows);
    memcpy(balance->in, node->in, node->input_count * sizeof(Value *));
    balance->in[1] = right.sizes;

    Node *product = add_stage_node(
        planner, node,
        (Method){ STAGE_PRODUCT, .vectors = 1, .is_paired = true, .depth = paired_depth(terms) }, 2,
        result);
    product->op = IR_MATMUL;
    product->in[0] = balance->out[0];
    product->in[1] = right.panels;
    return product->out[0];
}

void build_row_balance(StageBuilder *builder)
{
    Stage *stage = builder->stage;
    Shape index = build_product(builder);
    stage->lanes = LANES_COLUMNS;
    stage->target = target_access(builder->planner, stage->value, &index);
}

/* A row is a whole matrix. */
void build_matrix_balance(StageBuilder *builder)
{
    Stage *stage = builder->stage;
    const Value *matrices = stage->anchor->in[0];
    int last = matrices->shape.rank - 1;
    Layout layout = layout_of(&matrices->shape, builder->planner->machine->lanes);
    Shape space = matrices->shape;
    space.dims[last - 1] = dim_of(1);
    Shape index = set_space(stage, &space, last);

    Product *product = &stage->product;
    Dim terms = matrices->shape.dims[last - 1];
    product->depth = layout.depth;
    product->run = (Loop){ index.dims[last - 1] = dim_index("k", terms), dim_of(0), terms };
    product->right = strided_access(builder, matrices, &index);
    Dim start = dim_mul(stage->row, dim_mul(layout.panels, layout.panel_size));
    stage->target = target_access(builder->planner, stage->value, &(Shape){ 1, { start } });
    stage->target->is_scattered = product->right->is_scattered = true;
    stage->sizes_offset = dim_add(dim_sub(stage->target->offset, start),
                                  dim_add(layout.sizes_start, dim_mul(stage->row, layout.depth)));
}
