#include "emit/counts.h"

/* A window's loop skips the padding, which is counted here as if it did not. */
static Dim loop_steps(const Stage *stage, const Loops *loops)
{
    Dim steps = dim_of(1);
    for (int i = 0; i < loops->count; i++) {
        const Loop *loop = &loops->at[i];
        bool varies = dim_mentions(loop->end, stage->row) || dim_mentions(loop->end, stage->column);
        steps = dim_mul(steps, varies ? dim_of(dim_range(loop->variable).high + 1) : loop->end);
    }
    return steps;
}

typedef struct Tally {
    const Stage *stage;
    GHashTable *seen;  /* Expr */
    GHashTable *reads; /* Access to Dim: how often it is loaded */
    Dim operations;
} Tally;

static void tally_expr(Tally *tally, const Expr *expr, Dim times)
{
    if (!expr || !g_hash_table_add(tally->seen, (Expr *)expr))
        return;
    if (expr->kind == EXPR_FOLD)
        times = dim_mul(times, loop_steps(tally->stage, expr->loops));
    if (expr->kind == EXPR_FOLD || expr->kind == EXPR_CALL)
        tally->operations = dim_add(tally->operations, times);
    if (expr->kind == EXPR_LOAD)
        g_hash_table_insert(tally->reads, expr->access, g_memdup2(&times, sizeof times));
    for (int i = 0; i < expr->arg_count; i++)
        tally_expr(tally, expr->args[i], times);
}

static Tally tally_stage(const Stage *stage)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Tally tally = { stage, seen, g_hash_table_new_full(NULL, NULL, NULL, g_free), dim_of(0) };
    tally_expr(&tally, stage->result, shape_elements(&stage->value->shape));
    tally.seen = NULL;
    return tally;
}

static void tally_clear(Tally *tally)
{
    g_hash_table_unref(tally->reads);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tally, tally_clear)

Dim kernel_operations(const Kernel *kernel)
{
    Dim total = dim_of(0);
    for (guint i = 0; i < kernel->stages->len; i++) {
        const Stage *stage = kernel_stage(kernel, i);
        g_auto(Tally) tally = tally_stage(stage);
        Dim depth = stage_has_tiles(stage) ? stage->product.depth : dim_of(0);
        Dim terms = dim_mul(dim_mul(stage->rows, stage->columns), depth);
        total = dim_add(dim_add(total, tally.operations),
                        dim_mul(terms, dim_of(2L * stage_matrices(stage))));
    }
    return total;
}

/* At most this many elements: a slice or a gather reads only part of its source. */
static Dim elements_reached(const Tally *tally, const Access *access)
{
    const Stage *stage = tally->stage;
    const Dim *loads = g_hash_table_lookup(tally->reads, access);
    if (loads)
        return *loads;
    if (access == stage->product.left || (access == stage->product.right && stage->product.left))
        return shape_elements(&stage->anchor->in[access == stage->product.right]->shape);
    bool is_fallback = access == stage->product.zeros || access == stage->squares.plain_weights ||
                       (access == stage->squares.image && stage->kind != STAGE_WINOGRAD_INPUT);
    return is_fallback ? dim_of(0) : shape_elements(&access->value->shape);
}

typedef struct Traffic {
    const Value *value;
    Om2Type type;
    Dim elements;
} Traffic;

static void add_traffic(GArray *traffic, const Access *access, Dim elements)
{
    guint i = 0;
    while (i < traffic->len && g_array_index(traffic, Traffic, i).value != access->value)
        i++;
    if (i == traffic->len)
        g_array_append_vals(traffic, &(Traffic){ access->value, access->buffer->type, { 0 } }, 1);
    Traffic *entry = &g_array_index(traffic, Traffic, i);
    entry->elements = dim_add(entry->elements, elements);
}

Dim kernel_bytes(const Kernel *kernel)
{
    g_autoptr(GArray) traffic = g_array_new(FALSE, FALSE, sizeof(Traffic));
    for (guint i = 0; i < kernel->stages->len; i++) {
        const Stage *stage = kernel_stage(kernel, i);
        g_auto(Tally) tally = tally_stage(stage);
        for (guint j = 0; j < stage_access_count(stage); j++) {
            const Access *access = stage_access(stage, j);
            if (access->buffer->space != SPACE_SCRATCH)
                add_traffic(traffic, access, elements_reached(&tally, access));
        }
    }
    Dim total = dim_of(0);
    for (guint i = 0; i < traffic->len; i++) {
        const Traffic *entry = &g_array_index(traffic, Traffic, i);
        Dim elements = dim_min(entry->elements, shape_elements(&entry->value->shape));
        total = dim_add(total, bytes_of(entry->type, elements));
    }
    return total;
}
