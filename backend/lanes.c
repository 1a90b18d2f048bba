#include "backend/lanes.h"

/* How many of the stage's sources run along memory as `variable` rises, less those that jump. */
static int contiguity(const Stage *stage, Dim variable, int lanes)
{
    int score = 0;
    for (guint i = 0; i < stage->sources->len; i++) {
        const Access *access = stage->sources->pdata[i];
        Dim stride;
        if (dim_mentions(access->offset, variable))
            score +=
                lane_stride(access->offset, variable, lanes, &stride) && dim_is(stride, 1) ? 1 : -1;
    }
    return score;
}

Lanes choose_lanes(const Planner *planner, const Stage *stage, const Expr *fold)
{
    int lanes = planner->machine->lanes;
    Lanes outer = dim_is(stage->columns, 1) ? LANES_NONE : LANES_COLUMNS;
    if (!fold || fold->loops->count == 0 || stage->anchor->op != IR_REDUCE)
        return outer;
    /* An array stands in for their vectors, and is slow unless it is full. */
    if (!type_fits_lane(fold->type) && dim_range(stage->columns).high < lanes / 2)
        outer = LANES_NONE;
    const Loop *inner = &fold->loops->at[fold->loops->count - 1];
    if (outer == LANES_COLUMNS &&
        contiguity(stage, inner->variable, lanes) <= contiguity(stage, stage->column, lanes))
        return outer;
    /* Folding a vector's lanes takes as long as picking a few terms out for each of them. */
    if (fold->type == OM2_F32)
        return outer == LANES_COLUMNS && dim_range(inner->end).high <= lanes / 2 &&
                       expected_count(planner, stage->columns) >= lanes
                   ? outer
                   : LANES_FOLD;
    if (expected_size(planner, inner->end) < lanes)
        return outer;
    /* `cc` reorders a fold of integers by itself. */
    return fold->type == OM2_F64 ? LANES_FOLD : LANES_NONE;
}

/* What changes from column to column in an expression. */
typedef struct Survey {
    Dim column;
    GHashTable *seen;
    const Machine *machine;
    bool needs_vectors; /* uses functions of the vector layer that `cc` would not find */
    bool moves_floats;
    bool goes_by_lanes; /* has a type that no vector holds, or gathers */
} Survey;

static bool is_lane_float(Om2Type type)
{
    return type == OM2_F32 || type == OM2_F16;
}

static bool is_float_work(const Expr *call)
{
    Om2Type operand = call->args[call->arg_count - 1]->type;
    if (!type_fits_lane(call->type))
        return false;
    return function_divides_integers(call->function, operand) ||
           (!function_goes_by_lanes(call->function) &&
            (call->type == OM2_F16 || is_lane_float(operand)));
}

static void survey(Survey *it, const Expr *expr)
{
    if (!g_hash_table_add(it->seen, (Expr *)expr) || !expr_mentions(expr, it->column))
        return;
    if (lane_repeats(expr, it->column, it->machine->lanes) ||
        (machine_has_shuffles(it->machine) && is_table_lookup(expr, it->column))) {
        it->needs_vectors = true;
        return;
    }
    it->needs_vectors |= expr->kind == EXPR_CALL && is_float_work(expr);
    it->moves_floats |= expr->type == OM2_F32;
    it->goes_by_lanes |= !type_fits_lane(expr->type) ||
                         (expr->kind == EXPR_CALL && function_goes_by_lanes(expr->function));
    for (int i = 0; i < expr->arg_count; i++)
        survey(it, expr->args[i]);
}

/* Whether it only moves integers or halves that lie apart, which vectors would load one by one. */
static bool moves_apart(const Stage *stage)
{
    const Expr *load = stage->result;
    Dim stride;
    return load->kind == EXPR_LOAD && load->type != OM2_F32 && load->arg_count == 0 &&
           dim_stride(load->access->offset, stage->column, &stride) && !dim_is(stride, 0) &&
           !dim_is(stride, 1);
}

bool suits_plain_loop(const Planner *planner, const Stage *stage)
{
    /* In shorter rows, a masked tail saves more than wider vectors would. */
    enum { LONG_ROW_VECTORS = 8 };
    if (stage->anchor || stage->lanes != LANES_COLUMNS)
        return false;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Survey it = { .column = stage->column, .seen = seen, .machine = planner->machine };
    survey(&it, stage->result);
    bool is_long = expected_size(planner, stage->columns) >=
                   (int64_t)LONG_ROW_VECTORS * planner->machine->lanes;
    return !it.needs_vectors && (it.goes_by_lanes || moves_apart(stage) ||
                                 (is_long && !it.moves_floats && stage->result->type != OM2_F32));
}
