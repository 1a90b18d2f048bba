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

static Shape set_space_across(Stage *stage, const Shape *shape, int split)
{
    int last = shape->rank - 1;
    if (split == IN_BUNDLES) {
        Shape bundles = *shape;
        bundles.dims[last] = dim_of(1);
        stage->bundle = (int)dim_value(shape->dims[last]);
        return set_space(stage, &bundles, last - 1);
    }
    Perm move = split == ACROSS_PLANES
                    ? perm_move_axis(shape->rank, 1, last)
                    : perm_move_axis(shape->rank, last, split == ALONG_LINES ? 1 : last - 1);
    Shape moved = shape_permute(shape, &move);
    Shape index = set_space(stage, &moved, last);
    Perm back = perm_inverse(&move);
    return shape_permute(&index, &back);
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
                        .value = value };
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
        stage->fold = anchor_expr = anchor ? fold_expr(builder, anchor, &index) : NULL;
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

Stage *build_split_stage(Planner *planner, const Group *group, int split)
{
    Program *program = planner->program;
    const Node *anchor = group->anchor;
    Stage *stage = program_alloc(program, sizeof *stage);
    *stage = (Stage){ .kind = stage_kind(planner, anchor),
                      .value = group->root,
                      .anchor = anchor,
                      .goes_along_lines = split == ALONG_LINES,
                      .bundle = 1,
                      .product = { .registers_per_vector = 1, .terms_per_lane = 1 },
                      .is_cache_copy = plan_of(planner, group->root)->is_cache_copy,
                      .sources = program_list(program),
                      .nodes = program_list(program) };
    for (guint i = group->nodes->len; i-- > 0;)
        g_ptr_array_add(stage->nodes, group->nodes->pdata[i]);

    g_autoptr(GHashTable) exprs = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) indices = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GPtrArray) loads = g_ptr_array_new();
    StageBuilder builder = { planner, group, stage, exprs, indices, loads };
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
