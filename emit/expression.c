/* Prints expressions, one statement per operation, for single elements or whole vectors.
 *
 * Vectors hold f32, bool, an integer that fits in i32, or the bits of an f16. Any other operation,
 * and any access that is not evenly spaced, is printed in its scalar form inside a loop over the
 * lanes, so every expression has both forms.
 */
#include "emit/expression.h"

#include <math.h>

static const char *find_binding(const Printer *printer, const Expr *expr, bool is_vector)
{
    for (guint i = printer->bindings->len; i-- > 0;) {
        const Binding *binding = &g_array_index(printer->bindings, Binding, i);
        if (binding->expr == expr && binding->is_vector == is_vector)
            return binding->name;
    }
    return NULL;
}

const char *bind_name(Printer *printer, const Expr *expr, bool is_vector, const char *name)
{
    Binding binding = { expr, name, is_vector };
    g_array_append_val(printer->bindings, binding);
    return name;
}

const char *new_temporary(Printer *printer)
{
    return piece(printer->text, "t%d", printer->temporaries++);
}

static bool is_lane_integer(Om2Type type)
{
    return type_in(type, INTEGERS) && type_fits_lane(type);
}

const char *vector_type(Om2Type type)
{
    return type == OM2_F32        ? "vf32"
           : type == OM2_BOOL     ? "vbool"
           : type_fits_lane(type) ? "vi32"
                                  : NULL;
}

const char *define_name(Printer *printer, const Expr *expr, bool is_vector, const char *value)
{
    const char *name = new_temporary(printer);
    text_line(printer->text, "const %s %s = %s;",
              is_vector ? vector_type(expr->type) : c_type(expr->type), name, value);
    return bind_name(printer, expr, is_vector, name);
}

Scope enter_scope(const Printer *printer)
{
    return (Scope){ printer->text->depth, printer->bindings->len };
}

void leave_scope(Printer *printer, Scope scope)
{
    text_close_to(printer->text, scope.depth);
    g_array_set_size(printer->bindings, scope.bindings);
}

static Om2Type operand_type(const Expr *call)
{
    return call->args[call->arg_count - 1]->type;
}

static const char *call_text(Printer *printer, const char *function, const Expr *call,
                             const char *(*operand)(Printer *, const Expr *), const char *extra)
{
    const char *arguments = operand(printer, call->args[0]);
    for (int i = 1; i < call->arg_count; i++)
        arguments = piece(printer->text, "%s, %s", arguments, operand(printer, call->args[i]));
    return piece(printer->text, "%s(%s%s)", function, arguments, extra);
}

static const char *scalar_call(Printer *printer, const Expr *call)
{
    const char *from = om2_type_name(operand_type(call));
    const char *function =
        call->function == FN_CAST
            ? piece(printer->text, "%s_from_%s", om2_type_name(call->type), from)
            : piece(printer->text, "%s_%s", from, function_info(call->function)->name);
    bool can_fault = function_can_fault(call->function, operand_type(call));
    printer->can_fault |= can_fault;
    return call_text(printer, function, call, scalar_text, can_fault ? ", fault" : "");
}

const char *wrapped_text(Printer *printer, const Expr *expr, const char *value)
{
    Function function = expr->function;
    bool can_leave = function == FN_ADD || function == FN_SUB || function == FN_MUL ||
                     function == FN_DIV || function == FN_CAST;
    return can_leave && is_lane_integer(expr->type) && expr->type != OM2_I32
               ? piece(printer->text, "v%s_wrap(%s)", om2_type_name(expr->type), value)
               : value;
}

const char *scalar_text(Printer *printer, const Expr *expr)
{
    Text *text = printer->text;
    const char *name = find_binding(printer, expr, false);
    if (name)
        return name;
    name = printer->in_lane ? find_binding(printer, expr, true) : NULL;
    if (name)
        return piece(text, expr->type == OM2_BOOL ? "(%s[lane] & 1)" : "%s[lane]", name);

    switch (expr->kind) {
    case EXPR_LITERAL:
        return c_literal(text, expr->literal);
    case EXPR_SCALAR:
        printer->reads_scalars = true;
        return piece(text, "scalars[%s].as_%s", c_dim(text, expr->index), c_type(expr->type));
    case EXPR_INDEX:
        return c_dim(text, expr->index);
    case EXPR_LOAD: {
        const char *element = piece(text, "%s[%s]", buffer_name(printer, expr->access->buffer),
                                    load_offset(printer, expr));
        const Bound *line = expr->access->line;
        if (line)
            element = piece(text, "index_within(%s, %s) ? %s : %s", c_dim(text, line->index),
                            c_dim(text, line->size), element, c_literal(text, expr->literal));
        return define_name(printer, expr, false, element);
    }
    case EXPR_CALL:
        return define_name(printer, expr, false, scalar_call(printer, expr));
    case EXPR_FOLD:
        if (printer->stage->lanes != LANES_FOLD)
            return fold_in_order(printer, expr, false);
        return (expr->type == OM2_F32 ? fold_across_lanes : fold_across_array)(printer, expr);
    default:
        g_assert(expr->type == OM2_F64 && printer->in_lane);
        return "f64_in_tile(sum, lane)";
    }
}

bool varies(const Printer *printer, const Expr *expr)
{
    return !dim_is_static(printer->along) && expr_mentions(expr, printer->along);
}

static bool is_among(Function function, const Function *list, size_t count)
{
    while (count > 0 && list[count - 1] != function)
        count--;
    return count > 0;
}
#define IS_AMONG(function, list) is_among(function, list, G_N_ELEMENTS(list))

static bool call_has_vector_form(const Expr *call)
{
    static const Function on_integers[] = { FN_DIV,   FN_REM,  FN_ADD,        FN_SUB,  FN_MUL,
                                            FN_MAX,   FN_MIN,  FN_AND,        FN_OR,   FN_XOR,
                                            FN_EQUAL, FN_LESS, FN_LESS_EQUAL, FN_WHERE };
    static const Function on_bools[] = { FN_NOT, FN_AND, FN_OR, FN_XOR, FN_MAX, FN_MIN };
    Om2Type type = operand_type(call);
    if (call->function == FN_CAST)
        return vector_type(type) && vector_type(call->type);
    return type == OM2_F32    ? !function_goes_by_lanes(call->function)
           : type == OM2_BOOL ? IS_AMONG(call->function, on_bools)
                              : is_lane_integer(type) && IS_AMONG(call->function, on_integers);
}

static bool has_vector_form(const Printer *printer, const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_LOAD:
        return can_load_vector(printer, expr);
    case EXPR_CALL:
        return call_has_vector_form(expr);
    case EXPR_FOLD:
        return vector_type(expr->type) != NULL;
    default:
        return expr->kind == EXPR_SUM && expr->type != OM2_F64;
    }
}

void hoist(Printer *printer, const Expr *expr, GHashTable *seen)
{
    if (!g_hash_table_add(seen, (Expr *)expr) || find_binding(printer, expr, true))
        return;
    if (!varies(printer, expr))
        scalar_text(printer, expr);
    else if (has_vector_form(printer, expr) && expr->kind != EXPR_LOAD)
        vector_text(printer, expr);
    else if (expr->kind == EXPR_FOLD)
        fold_in_lanes(printer, expr);
    else
        for (int i = 0; i < expr->arg_count; i++)
            hoist(printer, expr->args[i], seen);
}

void lane_by_lane(Printer *printer, const Expr *expr, const char *before, const char *after)
{
    Text *text = printer->text;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    hoist(printer, expr, seen);

    Scope scope = enter_scope(printer);
    const char *variable = c_dim(text, printer->along);
    text_open(text,
              "UNROLL_HALVES for (int64_t lane = 0, base = %s; lane < index_min(count, "
              "LANES); lane++)",
              variable);
    text_line(text, "const int64_t %s = base + lane;", variable);
    printer->in_lane = true;
    text_line(text, "%s%s%s;", before, scalar_text(printer, expr), after);
    printer->in_lane = false;
    leave_scope(printer, scope);
}

static const char *vector_from_lanes(Printer *printer, const Expr *expr)
{
    const char *element = expr->type == OM2_F32    ? "floats[lane] = "
                          : expr->type == OM2_BOOL ? "integers[lane] = -(int32_t)"
                                                   : "integers[lane] = ";
    const char *lanes = new_temporary(printer);
    text_line(printer->text, "LaneArray %s = { { 0 } };", lanes);
    lane_by_lane(printer, expr, piece(printer->text, "%s.%s", lanes, element), "");
    return bind_name(printer, expr, true,
                     piece(printer->text, "%s.as_%s", lanes, vector_type(expr->type)));
}

static const char *vector_cast(Printer *printer, const Expr *cast)
{
    Text *text = printer->text;
    Om2Type from = operand_type(cast);
    const char *x = (from == OM2_F16 ? widened_halves : vector_text)(printer, cast->args[0]);
    from = from == OM2_F16 ? OM2_F32 : from;
    if (cast->type == OM2_BOOL)
        return piece(text, "%s != 0", x);
    if (from == OM2_F32)
        return cast->type == OM2_F32
                   ? x
                   : piece(text, "v%s_from_vf32(%s)", om2_type_name(cast->type), x);
    x = from == OM2_BOOL ? piece(text, "%s & 1", x) : x;
    /* An i32 that f32 must round is beyond the range of f16. */
    if (cast->type == OM2_F16)
        return piece(text, "vf16_from_vf32(vf32_from_vi32(%s))", x);
    return cast->type == OM2_F32 ? piece(text, "vf32_from_vi32(%s)", x)
                                 : wrapped_text(printer, cast, x);
}

static const char *vector_call(Printer *printer, const Expr *call)
{
    if (call->function == FN_CAST)
        return vector_cast(printer, call);
    const char *name = function_info(call->function)->name;
    /* Against a number, one instruction keeps a NaN. */
    const Expr *bound = call->args[call->arg_count - 1];
    bool is_number = bound->kind == EXPR_LITERAL || bound->kind == EXPR_SCALAR;
    if ((call->function == FN_MAX || call->function == FN_MIN) && is_number &&
        call->type == OM2_F32 && !isnan(tensor_get_float(bound->literal, 0)))
        name = call->function == FN_MAX ? "at_least" : "at_most";
    name = piece(printer->text, "%s_%s", vector_type(operand_type(call)), name);
    bool can_fault = function_can_fault(call->function, call->type);
    printer->can_fault |= can_fault;
    return wrapped_text(
        printer, call,
        call_text(printer, name, call, vector_text, can_fault ? ", count, fault" : ""));
}

const char *vector_text(Printer *printer, const Expr *expr)
{
    const char *name = find_binding(printer, expr, true);
    if (name)
        return name;
    if (!varies(printer, expr))
        return piece(printer->text, "%s_splat(%s)", vector_type(expr->type),
                     scalar_text(printer, expr));
    if (!has_vector_form(printer, expr)) {
        name = gathered_vector(printer, expr);
        return name ? name : vector_from_lanes(printer, expr);
    }

    switch (expr->kind) {
    case EXPR_LOAD:
        return define_name(printer, expr, true, vector_load(printer, expr));
    case EXPR_CALL:
        return define_name(printer, expr, true, vector_call(printer, expr));
    case EXPR_FOLD:
        return fold_in_order(printer, expr, true);
    default:
        return expr->type == OM2_F32 ? bind_name(printer, expr, true, "sum")
                                     : define_name(printer, expr, true, "(vi32)sum");
    }
}

void bind_vector(Printer *printer, const Expr *expr, const char *vector)
{
    define_name(printer, expr, true,
                piece(printer->text, "(%s)%s", vector_type(expr->type), vector));
}

void print_row_copy(Printer *printer)
{
    const Stage *stage = printer->stage;
    const char *source = first_loaded(printer, stage->result);
    text_line(printer->text, "%s(%s, %s, (columns.end - column) * sizeof *y);",
              stage->bypasses_cache ? "copy_past_cache" : "__builtin_memcpy",
              address(printer, stage->target->buffer, stage->target->offset), source);
}

static bool is_cast(const Expr *expr, Om2Type from, Om2Type to)
{
    return expr->kind == EXPR_CALL && expr->function == FN_CAST && expr->type == to &&
           operand_type(expr) == from;
}

static const char *assignment(Printer *printer, const Access *target)
{
    if (printer->stage->bypasses_cache)
        return "staged[column - run] = ";
    return piece(printer->text, "%s[%s] = ", buffer_name(printer, target->buffer),
                 c_dim(printer->text, target->offset));
}

void print_result(Printer *printer)
{
    Text *text = printer->text;
    const Stage *stage = printer->stage;
    const Access *target = stage->target;

    if (!stage_steps_by_vectors(stage)) {
        for (; stage; stage = stage->twin)
            text_line(text, "%s%s;", assignment(printer, stage->target),
                      scalar_text(printer, stage->result));
        return;
    }

    printer->along = stage->column;
    declare_count(printer, stage->column, stage->columns);
    Dim stride;
    const char *first = stage->bypasses_cache ? "staged + (column - run)"
                                              : address(printer, target->buffer, target->offset);
    if (!dim_is(target->lookahead, 0))
        text_line(text, "fetch_into_l1(%s, %s);", first, c_dim(text, target->lookahead));
    if (!spacing(printer, target, &stride)) {
        lane_by_lane(printer, stage->result, assignment(printer, target), "");
    } else if (is_cast(stage->result, OM2_F32, OM2_F16)) {
        text_line(text, "vf32_store_f16(%s, %s, count);", first,
                  vector_text(printer, stage->result->args[0]));
    } else if (dim_is(stride, 1)) {
        text_line(text, "v%s_store(%s, %s, count);", om2_type_name(target->buffer->type), first,
                  vector_text(printer, stage->result));
    } else {
        text_line(text, "vf32_store_strided(%s, %s, %s, count);", first, c_dim(text, stride),
                  vector_text(printer, stage->result));
    }
}
