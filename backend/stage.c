#include "backend/stage.h"

#include "backend/index.h"
#include "backend/lanes.h"
#include "backend/paired.h"

#include "backend/winograd.h"

Shape set_space(Stage *stage, const Shape *shape, int split)
{
    stage->rows = stage->period = shape_product(shape, 0, split);
    stage->columns = shape_product(shape, split, shape->rank);
    stage->row = dim_index("row", stage->rows);
    stage->column = dim_index("column", stage->columns);
    Shape index;
    index_unflatten(&index, stage->row, shape, 0, split);
    index_unflatten(&index, stage->column, shape, split, shape->rank);
    return index;
}

/* In place of a split: the columns are the last axis but one, and the last is either the innermost
 * of the rows' or follows the batch. */
enum { ACROSS_ROWS = -1, ALONG_LINES = -2 };

static Shape set_space_across(Stage *stage, const Shape *shape, int split)
{
    Perm move =
        perm_move_axis(shape->rank, shape->rank - 1, split == ALONG_LINES ? 1 : shape->rank - 2);
    Shape moved = shape_permute(shape, &move);
    Shape index = set_space(stage, &moved, shape->rank - 1);
    Perm back = perm_inverse(&move);
    return shape_permute(&index, &back);
}

static const Shape *domain(const Group *group)
{
    return group->anchor ? &group->anchor->out[0]->shape : &group->root->shape;
}

/* Follows an element of the anchor through the group's views to the root. */
static Shape root_index(Planner *planner, const Group *group, Shape index)
{
    const Value *value = group->anchor ? group->anchor->out[0] : group->root;
    while (value != group->root && (value = plan_of(planner, value)->reading.through))
        index = index_into_view(value->node, &index);
    return index;
}

Access *target_access(Planner *planner, const Value *value, const Shape *index)
{
    const Place *place = place_of(planner, value);
    Access *access = program_alloc(planner->program, sizeof *access);
    *access = (Access){ place->buffer, dim_add(place->offset, index_offset(index, &place->strides)),
                        value, false };
    return access;
}

static void build_result(StageBuilder *builder, int split)
{
    Planner *planner = builder->planner;
    const Group *group = builder->group;
    const Node *anchor = group->anchor;
    Stage *stage = builder->stage;
    Shape index;
    Expr *anchor_expr = NULL;
    if (stage->kind == STAGE_NEST) {
        index = split < 0 ? set_space_across(stage, domain(group), split)
                          : set_space(stage, domain(group), split);
        anchor_expr = anchor ? fold_expr(builder, anchor, &index) : NULL;
        stage->lanes = choose_lanes(planner, stage, anchor_expr);
    } else {
        index = stage->kind == STAGE_PRODUCT     ? build_product(builder)
                : stage->kind == STAGE_DEPTHWISE ? build_depthwise(builder)
                                                 : build_winograd_output(builder);
        anchor_expr = new_expr(builder, (Expr){ .kind = EXPR_SUM, .type = anchor->out[0]->type });
        stage->lanes = LANES_COLUMNS;
    }
    if (anchor)
        g_hash_table_insert(builder->exprs, anchor->out[0], anchor_expr);

    index = root_index(planner, group, index);
    stage->result = value_expr(builder, group->root, &index);
    stage->target = target_access(planner, group->root, &index);
    if (stage->kind == STAGE_NEST)
        stage->is_plain_loop = suits_plain_loop(planner, stage);
}

static Stage *build_split_stage(Planner *planner, const Group *group, int split)
{
    Program *program = planner->program;
    const Node *anchor = group->anchor;
    Stage *stage = program_alloc(program, sizeof *stage);
    *stage = (Stage){ .kind = stage_kind(planner, anchor),
                      .value = group->root,
                      .anchor = anchor,
                      .goes_along_lines = split == ALONG_LINES,
                      .product.terms_per_lane = 1,
                      .is_cache_copy = plan_of(planner, group->root)->is_cache_copy,
                      .sources = program_list(program),
                      .nodes = program_list(program) };
    for (guint i = group->nodes->len; i-- > 0;)
        g_ptr_array_add(stage->nodes, group->nodes->pdata[i]);

    g_autoptr(GHashTable) exprs = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) loads = g_ptr_array_new();
    StageBuilder builder = { planner, group, stage, exprs, loads };
    if (stage->kind == STAGE_ROUTINE)
        build_routine(&builder);
    else if (stage->kind == STAGE_WINOGRAD_INPUT)
        build_winograd_input(&builder);
    else if (stage->kind == STAGE_ROW_BALANCE)
        build_row_balance(&builder);
    else if (stage->kind == STAGE_MATRIX_BALANCE)
        build_matrix_balance(&builder);
    else
        build_result(&builder, split);
    estimate_stage(planner, stage);
    return stage;
}

Stage *build_stage(Planner *planner, const Group *group)
{
    return build_split_stage(
        planner, group,
        goes_along_lines(planner, group->anchor) ? ALONG_LINES : MAX(domain(group)->rank - 1, 0));
}

/* Whether each access that changes along a row moves by one element per column. */
static bool columns_are_contiguous(const Stage *stage)
{
    for (guint i = 0; i < stage_access_count(stage); i++) {
        const Access *access = stage_access(stage, i);
        Dim stride;
        if (!dim_stride(access->offset, stage->column, &stride) ||
            !(dim_is(stride, 0) || dim_is(stride, 1)))
            return false;
    }
    return true;
}

static bool runs_along_rows(const Stage *stage, const Access *access, Dim period, Dim periods)
{
    Dim within = dim_index("within", period), stride;
    Dim row = dim_add(dim_mul(dim_index("periods", periods), period), within);
    return dim_stride(dim_substitute(access->offset, stage->row, row), within, &stride) &&
           dim_is(stride, 1);
}

/* The most rows over which `access` moves by one element per row, or 0. */
static Dim contiguous_rows(const Stage *stage, const Access *access, const Shape *shape, int split)
{
    for (int first = 0; first < split; first++) {
        Dim period = shape_product(shape, first, split);
        if (runs_along_rows(stage, access, period, shape_product(shape, 0, first)))
            return period;
    }
    /* A reshape may have merged the rows of several matrices. */
    Dim jump = dim_of(0);
    dim_stride(access->offset, stage->column, &jump);
    bool divides = dim_range(jump).low > 0 && dim_is(dim_mod(stage->rows, jump), 0);
    return divides && runs_along_rows(stage, access, jump, dim_div(stage->rows, jump)) ? jump
                                                                                       : dim_of(0);
}

/* The one load that the result depends on and that jumps from column to column, or NULL. */
static const Expr *jumping_load(const Stage *stage, const Expr *expr, int depth)
{
    Dim stride;
    if (expr->kind == EXPR_LOAD)
        return expr->arg_count == 0 && type_fits_lane(expr->type) &&
                       dim_stride(expr->access->offset, stage->column, &stride) &&
                       !dim_is(stride, 0) && !dim_is(stride, 1)
                   ? expr
                   : NULL;
    const Expr *found = NULL;
    for (int i = 0; i < expr->arg_count && depth > 0 && !found; i++)
        found = jumping_load(stage, expr->args[i], depth - 1);
    return found;
}

/* The load that a transposition would read a square at a time, or NULL. */
static const Expr *load_to_transpose(const Stage *stage)
{
    enum { SEARCH_DEPTH = 6 };
    Dim stride;
    bool stores_rows =
        dim_stride(stage->target->offset, stage->column, &stride) && dim_is(stride, 1);
    return stores_rows ? jumping_load(stage, stage->result, SEARCH_DEPTH) : NULL;
}

static void transpose_load(const Planner *planner, Stage *stage, const Expr *load)
{
    stage->transposed = load;
    stage->is_plain_loop = false;
    estimate_stage(planner, stage);
}

/* The stage as a transposition of squares, or else as a few long rows that interleave in memory; or
 * NULL. */
static Stage *as_transposition(Planner *planner, const Group *group)
{
    int64_t enough = planner->machine->lanes / 2;
    Stage *interleaved = NULL;
    for (int split = domain(group)->rank - 1; split > 0; split--) {
        Stage *stage = build_split_stage(planner, group, split);
        const Expr *load = load_to_transpose(stage);
        if (!load)
            break;
        stage->period = contiguous_rows(stage, load->access, domain(group), split);
        int64_t period = expected_size(planner, stage->period);
        if (period >= enough && stage->expected.columns >= enough) {
            transpose_load(planner, stage, load);
            return stage;
        }
        if (period > 1 && stage->expected.columns >= planner->machine->lanes) {
            estimate_stage(planner, stage);
            interleaved = stage;
        }
    }
    return interleaved;
}

void transpose_within_bands(Planner *planner, Stage *stage, Dim period)
{
    int64_t enough = planner->machine->lanes / 2;
    if (stage->kind != STAGE_NEST || stage->anchor || stage->expected.columns < enough ||
        (stage->sweep ? stage->sweep : stage->band) < enough)
        return;
    const Expr *load = load_to_transpose(stage);
    if (load && runs_along_rows(stage, load->access, period, dim_div(stage->rows, period)))
        transpose_load(planner, stage, load);
}

Stage *widen_stage(Planner *planner, Stage *stage)
{
    const Group *group = plan_of(planner, stage->value)->group;
    if (stage->kind != STAGE_NEST)
        return stage;
    /* A window's bounds change from pixel to pixel. */
    if (stage->anchor && stage->anchor->op != IR_REDUCE)
        return stage;
    Stage *transposition =
        stage->anchor || columns_are_contiguous(stage) ? NULL : as_transposition(planner, group);
    if (transposition)
        return transposition;
    for (int split = domain(group)->rank - 2; split >= 0; split--) {
        if (dim_is(domain(group)->dims[split], 1))
            continue;
        Stage *wider = build_split_stage(planner, group, split);
        if (!columns_are_contiguous(wider))
            break;
        stage = wider;
    }
    /* A few channels leave most lanes empty. */
    if (domain(group)->rank < 2 || stage->expected.columns > planner->machine->lanes / 4)
        return stage;
    Stage *across = build_split_stage(planner, group, ACROSS_ROWS);
    return across->expected.columns >= planner->machine->lanes ? across : stage;
}
