/* Prints the loops of reductions, pools and convolutions that have no tiles. */
#include "emit/expression.h"

/* Enough to hide the latency of an addition. */
enum { FOLD_ACCUMULATORS = 4 };
enum { SUM_BLOCK = 1024 };

static const char *start_fold(Printer *printer, const Expr *fold, bool is_vector)
{
    const char *name = new_temporary(printer);
    text_line(printer->text, "%s %s = %s;",
              is_vector ? vector_type(fold->type) : c_type(fold->type), name,
              (is_vector ? vector_text : scalar_text)(printer, fold->args[1]));
    return name;
}

static void fold_term(Printer *printer, const Expr *fold, bool is_vector, const char *total,
                      const char *term)
{
    const char *step = piece(printer->text, "%s_%s(%s, %s)",
                             is_vector ? vector_type(fold->type) : om2_type_name(fold->type),
                             function_info(fold->function)->name, total, term);
    text_line(printer->text, "%s = %s;", total,
              is_vector ? wrapped_text(printer, fold, step) : step);
}

static bool may_sum_more_than(const Expr *fold, int64_t limit)
{
    double terms = 1;
    for (int i = 0; i < fold->loops->count; i++)
        terms *= (double)dim_range(fold->loops->at[i].variable).high + 1;
    return fold->type == OM2_F32 && fold->function == FN_ADD && terms > (double)limit;
}

/* Folds the loops from `level` inward into `total`. Each block of a long sum starts afresh, since a
 * total that has grown large rounds its terms away. */
static void fold_loops(Printer *printer, const Expr *fold, bool is_vector, const char *total,
                       int level)
{
    Text *text = printer->text;
    Scope outside = enter_scope(printer);
    if (level == fold->loops->count || !may_sum_more_than(fold, SUM_BLOCK)) {
        open_loops(printer, fold->loops, fold->loops->count - level);
        fold_term(printer, fold, is_vector, total,
                  (is_vector ? vector_text : scalar_text)(printer, fold->args[0]));
    } else {
        const Loop *loop = &fold->loops->at[level];
        const char *variable = c_dim(text, loop->variable), *end = c_dim(text, loop->end);
        const char *block = piece(text, "%s_block", variable);
        text_open(text, "for (int64_t %s = %s; %s < %s; %s += %d)", block, c_dim(text, loop->begin),
                  block, end, block, SUM_BLOCK);
        const char *part = start_fold(printer, fold, is_vector);
        text_open(text, "for (int64_t %s = %s; %s < index_min(%s + %d, %s); %s++)", variable, block,
                  variable, block, SUM_BLOCK, end, variable);
        fold_loops(printer, fold, is_vector, part, level + 1);
        text_close(text);
        fold_term(printer, fold, is_vector, total, part);
    }
    leave_scope(printer, outside);
}

const char *fold_in_order(Printer *printer, const Expr *fold, bool is_vector)
{
    const char *total = start_fold(printer, fold, is_vector);
    fold_loops(printer, fold, is_vector, total, 0);
    return bind_name(printer, fold, is_vector, total);
}

/* No more than the innermost loop has vectors for. */
static int accumulator_count(const Printer *printer, const Expr *fold)
{
    int64_t terms = dim_range(fold->loops->at[fold->loops->count - 1].end).high;
    int64_t lanes = printer->machine->lanes;
    return terms <= lanes ? 1 : terms <= FOLD_ACCUMULATORS * lanes ? 2 : FOLD_ACCUMULATORS;
}

/* The instruction for a maximum or minimum alone drops a NaN. An idle adder can watch for one. */
static bool sums_to_find_nan(const Printer *printer, const Expr *fold)
{
    return (fold->function == FN_MAX || fold->function == FN_MIN) &&
           (printer->machine->has_spare_adders || !machine_has_masks(printer->machine)) &&
           accumulator_count(printer, fold) == FOLD_ACCUMULATORS;
}

static const char *vector_function(const Printer *printer, const Expr *fold)
{
    if (!sums_to_find_nan(printer, fold))
        return function_info(fold->function)->name;
    return fold->function == FN_MAX ? "at_least" : "at_most";
}

/* An array of vectors, into which a fold's terms go in turn. */
typedef struct Parts {
    const Expr *fold;
    const char *name;
    bool is_long_sum;
} Parts;

static Parts start_parts(Printer *printer, const Expr *fold)
{
    Text *text = printer->text;
    const char *name = new_temporary(printer), *identity = vector_text(printer, fold->args[1]),
               *identities = identity;
    int count = accumulator_count(printer, fold);
    for (int i = 1; i < count; i++)
        identities = piece(text, "%s, %s", identities, identity);
    text_line(text, "vf32 %s[] = { %s };", name, identities);
    if (sums_to_find_nan(printer, fold))
        text_line(text, "vf32 %s_sums[%d] = { { 0 } };", name, count);
    bool is_long_sum = may_sum_more_than(fold, (int64_t)SUM_BLOCK * printer->machine->lanes);
    if (is_long_sum)
        text_line(text, "LongSum %s_long = { 0, 0 };", name);
    return (Parts){ fold, name, is_long_sum };
}

static void fold_into_part(Printer *printer, const Parts *parts)
{
    Text *text = printer->text;
    const Expr *fold = parts->fold;
    const char *identity = vector_text(printer, fold->args[1]);
    const char *terms =
        piece(text, "vf32_first(%s, count, %s)", vector_text(printer, fold->args[0]), identity);
    text_line(text, "%s[part] = vf32_%s(%s[part], %s);", parts->name,
              vector_function(printer, fold), parts->name, terms);
    if (sums_to_find_nan(printer, fold))
        text_line(text, "%s_sums[part] += %s;", parts->name, terms);
}

/* Takes [begin, end) of the innermost loop, for a stage's fold and that of any twin. */
static void fold_groups(Printer *printer, const Parts *folds, Dim begin, Dim end)
{
    Text *text = printer->text;
    const Parts *past = folds + (printer->stage->twin ? 2 : 1);
    const Loops *loops = folds->fold->loops;
    Dim along = loops->at[loops->count - 1].variable;
    const char *variable = c_dim(text, along);
    int count = accumulator_count(printer, folds->fold);
    Scope scope = enter_scope(printer);
    text_open(text, "%sfor (int64_t start = %s; start < %s; start += %d * LANES)",
              count < FOLD_ACCUMULATORS && dim_is_static(end) ? "UNROLL " : "", c_dim(text, begin),
              c_dim(text, end), count);
    for (const Parts *parts = folds; parts < past; parts++) {
        if (parts->is_long_sum)
            text_line(text, "long_sum_step(&%s_long, %s, %d);", parts->name, parts->name, count);
    }
    text_open(text, "UNROLL for (int part = 0; part < %d; part++)", count);
    text_line(text, "const int64_t %s = start + part * LANES;", variable);
    text_line(text, "if (%s >= %s) continue;", variable, c_dim(text, end));
    declare_count(printer, along, end);
    printer->along = along;
    for (; folds < past; folds++)
        fold_into_part(printer, folds);
    printer->along = dim_of(0);
    leave_scope(printer, scope);
}

static const char *folded_parts(Text *text, const char *function, const char *parts, int first,
                                int count)
{
    if (count == 1)
        return piece(text, "%s[%d]", parts, first);
    return piece(text, "vf32_%s(%s, %s)", function,
                 folded_parts(text, function, parts, first, count / 2),
                 folded_parts(text, function, parts, first + count / 2, count / 2));
}

static const char *finish_parts(Printer *printer, const Parts *parts)
{
    Text *text = printer->text;
    const Expr *fold = parts->fold;
    const char *function = vector_function(printer, fold);
    int count = accumulator_count(printer, fold);
    const char *total = piece(text, "vf32_%s_lanes(%s)", function,
                              folded_parts(text, function, parts->name, 0, count));
    if (parts->is_long_sum)
        total = piece(text, "(f32)(%s_long.total + %s)", parts->name, total);
    if (!sums_to_find_nan(printer, fold))
        return define_name(printer, fold, false, total);

    /* Infinities of both signs also make the sums NaN, so only folding again can tell. */
    const char *name = new_temporary(printer);
    text_line(text, "f32 %s = %s;", name, total);
    Scope scope = enter_scope(printer);
    text_open(text, "if (__builtin_expect(vf32_any_nan(%s), 0))",
              folded_parts(text, "add", piece(text, "%s_sums", parts->name), 0, count));
    fold_loops(printer, fold, false, name, 0);
    leave_scope(printer, scope);
    return bind_name(printer, fold, false, name);
}

const char *fold_across_lanes(Printer *printer, const Expr *fold)
{
    const Stage *twin = printer->stage->twin;
    Parts folds[2];
    folds[0] = start_parts(printer, fold);
    if (twin)
        folds[1] = start_parts(printer, twin->fold);

    Scope scope = enter_scope(printer);
    open_loops(printer, fold->loops, fold->loops->count - 1);
    Dim end = fold->loops->at[fold->loops->count - 1].end;
    Dim group = dim_of((int64_t)accumulator_count(printer, fold) * printer->machine->lanes);
    Dim tail = has_separate_tail(printer, end) ? dim_sub(end, dim_mod(end, group)) : dim_of(0);
    if (!dim_is(tail, 0))
        fold_groups(printer, folds, dim_of(0), tail);
    fold_groups(printer, folds, tail, end);
    leave_scope(printer, scope);

    if (twin)
        finish_parts(printer, &folds[1]);
    return finish_parts(printer, &folds[0]);
}

/* An array stands in for a vector of a type that has none. */
static const char *start_array_fold(Printer *printer, const Expr *fold)
{
    const char *totals = new_temporary(printer);
    text_line(printer->text, "%s %s[LANES];", c_type(fold->type), totals);
    text_line(printer->text, "EACH_LANE %s[lane] = %s;", totals,
              scalar_text(printer, fold->args[1]));
    return totals;
}

static const char *scalar_fold_function(Printer *printer, const Expr *fold)
{
    return piece(printer->text, "%s_%s", om2_type_name(fold->type),
                 function_info(fold->function)->name);
}

static void fold_each_lane(Printer *printer, const Expr *fold, const char *totals,
                           const char *choice)
{
    lane_by_lane(printer, fold->args[0],
                 piece(printer->text, "%s[lane] = %s(%s[lane], %s", totals,
                       scalar_fold_function(printer, fold), totals, choice),
                 ")");
}

/* Folds the first `loops` into `totals`. Given the count, `cc` keeps them in registers. */
static void fold_into_array(Printer *printer, const Expr *fold, const char *totals, int loops)
{
    Text *text = printer->text;
    for (int is_tail = 0; is_tail < 2; is_tail++) {
        Scope scope = enter_scope(printer);
        text_open(text, "if (count %s LANES)", is_tail ? "<" : ">=");
        if (!is_tail)
            text_line(text, "const int64_t count = LANES;");
        open_loops(printer, fold->loops, loops);
        fold_each_lane(printer, fold, totals, "");
        leave_scope(printer, scope);
    }
}

/* The last vector ends where the terms do, and leaves out those that it shares with the one before.
 */
static void fold_whole_vectors(Printer *printer, const Expr *fold, const char *totals,
                               const Loop *inner)
{
    Text *text = printer->text;
    const char *variable = c_dim(text, inner->variable);
    Dim lanes = dim_of(printer->machine->lanes), rest = dim_mod(inner->end, lanes);
    text_line(text, "const int64_t count = LANES;");
    Scope scope = enter_scope(printer);
    text_open(text, "for (int64_t %s = 0; %s < %s; %s += LANES)", variable, variable,
              c_dim(text, dim_sub(inner->end, rest)), variable);
    fold_each_lane(printer, fold, totals, "");
    leave_scope(printer, scope);
    if (dim_is(rest, 0))
        return;
    text_line(text, "const int64_t %s = %s;", variable, c_dim(text, dim_sub(inner->end, lanes)));
    fold_each_lane(printer, fold, totals,
                   piece(text, "lane < %s ? %s : ", c_dim(text, dim_sub(lanes, rest)),
                         scalar_text(printer, fold->args[1])));
}

const char *fold_in_lanes(Printer *printer, const Expr *fold)
{
    const char *totals = start_array_fold(printer, fold);
    fold_into_array(printer, fold, totals, fold->loops->count);
    return bind_name(printer, fold, true, totals);
}

const char *fold_across_array(Printer *printer, const Expr *fold)
{
    Text *text = printer->text;
    const Loop *inner = &fold->loops->at[fold->loops->count - 1];
    const char *totals = start_array_fold(printer, fold), *variable = c_dim(text, inner->variable);
    Scope scope = enter_scope(printer);
    open_loops(printer, fold->loops, fold->loops->count - 1);
    printer->along = inner->variable;
    if (dim_range(inner->end).low >= printer->machine->lanes) {
        text_open(text, "%s", "");
        fold_whole_vectors(printer, fold, totals, inner);
    } else {
        text_open(text, "for (int64_t %s = 0; %s < %s; %s += LANES)", variable, variable,
                  c_dim(text, inner->end), variable);
        declare_count(printer, inner->variable, inner->end);
        fold_into_array(printer, fold, totals, 0);
    }
    printer->along = dim_of(0);
    leave_scope(printer, scope);
    text_line(text, "FOLD_ARRAY(%s, %s);", scalar_fold_function(printer, fold), totals);
    return define_name(printer, fold, false, piece(text, "%s[0]", totals));
}
