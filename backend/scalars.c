#include "backend/scalars.h"

#include "kernels/scalar.h"

#include <math.h>

typedef struct Collector {
    GArray *scalars; /* Scalar */
    GHashTable *seen;
} Collector;

/* Whether `cc` makes other code of the call once it knows its second operand. */
static bool is_specialised(const Expr *call)
{
    return call->function == FN_POW || call->function == FN_SHIFT_LEFT ||
           call->function == FN_SHIFT_RIGHT ||
           function_divides_integers(call->function, call->type);
}

/* These are what operators are written with, such as HardSwish and ReLU6, so they tell no layers
 * apart. As literals they cost less than a load, or nothing at all. */
static bool is_plain_number(const Tensor *literal)
{
    static const double plain[] = { 0, 1, -1, 0.5, 6, 1.0f / 6 };
    double number = tensor_get_float(literal, 0);
    bool is_plain = !isfinite(number);
    for (size_t i = 0; i < G_N_ELEMENTS(plain); i++)
        is_plain |= number == plain[i];
    return is_plain;
}

static void store(Collector *collector, Expr *expr)
{
    if (!type_in(expr->type, FULL_FLOATS | INTEGERS) || is_plain_number(expr->literal))
        return;
    Scalar scalar = { 0 };
    memcpy(&scalar, expr->literal->data, om2_type_size(expr->type));
    expr->kind = EXPR_SCALAR;
    expr->index = dim_of(collector->scalars->len);
    g_array_append_val(collector->scalars, scalar);
}

static void collect(Collector *collector, Expr *expr)
{
    if (!expr || !g_hash_table_add(collector->seen, expr))
        return;
    if (expr->kind == EXPR_LITERAL)
        store(collector, expr);
    for (int i = 0; i < expr->arg_count; i++) {
        bool selects_code = expr->kind == EXPR_CALL && i == 1 && is_specialised(expr) &&
                            expr->args[i]->kind == EXPR_LITERAL;
        if (!selects_code)
            collect(collector, expr->args[i]);
    }
}

void store_scalars(Planner *planner, Kernel *kernel)
{
    g_autoptr(GArray) scalars = g_array_new(FALSE, FALSE, sizeof(Scalar));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < kernel->stages->len; i++)
        collect(&(Collector){ scalars, seen }, kernel_stage(kernel, i)->result);
    if (scalars->len == 0)
        return;
    const Value *bits = ir_ints(&planner->builder, scalars->len, (const int64_t *)scalars->data);
    if (!planner->builder.error)
        kernel->scalars = place_of(planner, bits)->buffer;
}
