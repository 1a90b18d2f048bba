/* Chooses the rows and columns of a nest, so that its vectors run along memory. */
#include "backend/stage.h"

#include "backend/costs.h"

/* Whether each of the first `count` accesses moves by one element per column, if at all. */
static bool run_along_columns(const Stage *stage, guint count)
{
    for (guint i = 0; i < count; i++) {
        const Access *access = stage_access(stage, i);
        Dim stride;
        if (!dim_stride(access->offset, stage->column, &stride) ||
            !(dim_is(stride, 0) || dim_is(stride, 1)))
            return false;
    }
    return true;
}

static bool columns_are_contiguous(const Stage *stage)
{
    return run_along_columns(stage, stage_access_count(stage));
}

static bool runs_along_rows(const Stage *stage, const Access *access, Dim period, Dim periods)
{
    Dim within = dim_index("within", period), stride;
    Dim row = dim_add(dim_mul(dim_index("periods", periods), period), within);
    return dim_stride(dim_substitute(access->offset, stage->row, row), within, &stride) &&
           dim_is(stride, stage->bundle);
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
    bool divides =
        dim_range(jump).low >= 0 && !dim_is(jump, 0) && dim_is(dim_mod(stage->rows, jump), 0);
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
                       !dim_is(stride, 0) && !dim_is(stride, stage->bundle)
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
        dim_stride(stage->target->offset, stage->column, &stride) && dim_is(stride, stage->bundle);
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

/* If the stage only moves rows that would fit in a lane, as a transposition of those; or NULL. */
static Stage *as_bundles(Planner *planner, const Group *group, const Stage *rows)
{
    const Shape *shape = domain(group);
    const Expr *load = rows->result;
    Dim bytes = bytes_of(load->type, rows->columns), from, to;
    if (load->kind != EXPR_LOAD || shape->rank < 3 || dim_is(rows->columns, 1) ||
        !(dim_is(bytes, 2) || dim_is(bytes, 4)) ||
        !dim_stride(load->access->offset, rows->column, &from) || !dim_is(from, 1) ||
        !dim_stride(rows->target->offset, rows->column, &to) || !dim_is(to, 1))
        return NULL;
    Stage *stage = build_split_stage(planner, group, IN_BUNDLES);
    const Expr *bundles = load_to_transpose(stage);
    if (!bundles || bundles != stage->result)
        return NULL;
    stage->period = contiguous_rows(stage, bundles->access, shape, shape->rank - 2);
    if (MIN(expected_size(planner, stage->period), stage->expected.columns) <
        planner->machine->lanes / 2)
        return NULL;
    transpose_load(planner, stage, bundles);
    return stage;
}

/* Whether each row of the target follows straight on from the one before, along the last axis but
 * one. `across` has that axis as its columns. */
static bool has_dense_rows(const Stage *stage, const Stage *across)
{
    Dim step, pitch;
    return dim_is_static(stage->columns) &&
           dim_stride(stage->target->offset, stage->column, &step) && dim_is(step, 1) &&
           dim_stride(across->target->offset, across->column, &pitch) &&
           dim_equal(pitch, stage->columns);
}

/* A few channels would leave most lanes empty, so the lanes take pixels. */
static Stage *across_short_rows(Planner *planner, const Group *group, Stage *stage)
{
    int lanes = planner->machine->lanes;
    const Shape *shape = domain(group);
    if (shape->rank < 2 || stage->expected.columns >= lanes / 2)
        return stage;
    Stage *across = build_split_stage(planner, group, ACROSS_ROWS);
    if (across->expected.columns < lanes)
        return stage;
    bool is_dense = !stage->anchor && !dim_is(stage->columns, 1) &&
                    dim_equal(stage->columns, shape->dims[shape->rank - 1]) &&
                    has_dense_rows(stage, across);
    /* Where no vector holds the type, `cc` makes the best of a short row. */
    if (is_dense && !type_fits_lane(stage->value->type))
        return stage;
    if (is_dense && run_along_columns(across, across->sources->len)) {
        across->interleaved_rows = (int)dim_value(stage->columns);
        across->is_plain_loop = false;
        return across;
    }
    return stage->expected.columns <= lanes / 4 ? across : stage;
}

Stage *prefer_pixel_rows(Planner *planner, Stage *stage)
{
    enum { PLANE_VECTORS = 8 };
    const Machine *machine = planner->machine;
    const Shape *shape = &stage->value->shape;
    if (stage->anchor || shape->rank < 3 || !type_fits_lane(stage->value->type) ||
        stage->expected.rows * stage_row_bytes(stage) <= machine->l2_bytes / 2)
        return stage;
    Dim plane = shape_product(shape, 2, shape->rank);
    if (columns_are_contiguous(stage) ||
        expected_size(planner, shape->dims[1]) < machine->lanes / 2 ||
        expected_size(planner, plane) < (int64_t)PLANE_VECTORS * machine->lanes)
        return stage;
    Stage *pixels =
        build_split_stage(planner, plan_of(planner, stage->value)->group, ACROSS_PLANES);
    if (!run_along_columns(pixels, pixels->sources->len) ||
        !runs_along_rows(pixels, pixels->target, plane, shape->dims[0]))
        return stage;
    pixels->period = plane;
    pixels->stores_planes = true;
    pixels->is_plain_loop = false;
    estimate_stage(planner, pixels);
    return pixels;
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
    Stage *transposition = stage->anchor                   ? NULL
                           : columns_are_contiguous(stage) ? as_bundles(planner, group, stage)
                                                           : as_transposition(planner, group);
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
    return across_short_rows(planner, group, stage);
}
