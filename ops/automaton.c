#include "ops/automaton.h"

#include "ops/compose.h"
#include "ops/lookup.h"
#include "ops/loop.h"
#include "ops/operands.h"
#include "ops/regex.h"

Value *int_table(Builder *b, const GArray *numbers)
{
    g_autoptr(GBytes) bytes = g_bytes_new(numbers->data, numbers->len * sizeof(int32_t));
    g_autoptr(Tensor) tensor = tensor_from_bytes(OM2_I32, 1, &(int64_t){ numbers->len }, bytes);
    return ir_cast(b, ir_constant(b, tensor), OM2_I64);
}

Value *scan_columns(Builder *b, int64_t first, Value *x, Value *table, ColumnStep *next)
{
    if (b->error)
        return x;
    Shape rows = *SHAPE(size_of(x, 0));
    g_autoptr(Graph) body = ir_new_body(b, "step");
    Builder step = { .graph = body, .origin = b->origin };
    Value *state = graph_add_input(body, NULL, OM2_I64, &rows);
    Value *element = graph_add_input(body, NULL, OM2_I64, &rows);
    Value *inner = table ? graph_add_input(body, NULL, OM2_I64, &table->shape) : NULL;
    graph_add_output(body, NULL, next(&step, state, element, inner));
    if (!builder_finish(&step, &b->error))
        return x;

    Value *in[] = { filled(b, OM2_I64, (double)first, &rows), move_axis(b, x, 1, 0), table };
    const Node *loop = ir_recurrence(b, body, 1, 1, table ? 3 : 2, in);
    if (!loop)
        return x;
    return move_axis(b, ir_slice(b, loop->out[0], 0, dim_of(1), size_of(x, 1), 1), 0, 1);
}

Value *shifted_columns(Builder *b, Value *x, int64_t offset)
{
    Dim width = size_of(x, 1);
    if (offset < 0)
        return ir_slice(b, ir_pad(b, x, like(b, x, 0), 1, dim_of(-offset), dim_of(0)), 1, dim_of(0),
                        width, 1);
    Value *columns = plus(b, ir_iota(b, width), (double)offset);
    return ir_gather(b, x, ir_min(b, columns, ir_dim(b, dim_sub(width, dim_of(1)))), 1);
}

/* [state, input]. */
static Value *state_table(Builder *b, const GArray *numbers, int alphabet)
{
    return split_axis(b, int_table(b, numbers), 0, dim_of(numbers->len / alphabet),
                      dim_of(alphabet));
}

static Value *look_up(Builder *b, Value *state, Value *input, Value *table)
{
    Value *row = ir_mul(b, state, ir_dim(b, size_of(table, 1)));
    return ir_gather(b, merge_axes(b, table, 0, 2), ir_add(b, row, input), 0);
}

Value *run_automaton(Builder *b, Value *inputs, const GArray *moves, int alphabet)
{
    return scan_columns(b, 0, inputs, state_table(b, moves, alphabet), look_up);
}

static Value *at_least(Builder *b, Value *x, int least)
{
    return ir_binary(b, FN_LESS_EQUAL, like(b, x, least), x);
}

Value *op_code_points(const Call *op, Value *rows)
{
    enum { MAX_TAIL = 3 };
    static const int first_with_tail[MAX_TAIL] = { 0xC0, 0xE0, 0xF0 };
    Builder *b = op->b;
    Dim width = size_of(rows, 1);
    Value *padded = ir_pad(b, rows, like(b, rows, 0), 1, dim_of(MAX_TAIL), dim_of(MAX_TAIL));
    Value *bytes = ir_cast(b, rows, OM2_I64), *point = bytes;
    Value *is_announced = ir_scalar(b, OM2_BOOL, 0);
    for (int i = 0; i < MAX_TAIL; i++) {
        Value *before = ir_slice(b, padded, 1, dim_of(MAX_TAIL - 1 - i), width, 1);
        is_announced = ir_max(b, is_announced, at_least(b, before, first_with_tail[i]));
        Value *after =
            ir_cast(b, ir_slice(b, padded, 1, dim_of(MAX_TAIL + 1 + i), width, 1), OM2_I64);
        /* Each further byte brings six bits, and takes one from the first. */
        Value *head = ir_binary(b, FN_AND, point, like(b, point, (1 << (5 * i + 5)) - 1));
        Value *longer = ir_add(b, times(b, head, 64), plus(b, after, -0x80));
        point = ir_where(b, at_least(b, bytes, first_with_tail[i]), longer, point);
    }
    Value *is_tail =
        ir_equal(b, ir_binary(b, FN_AND, bytes, like(b, bytes, 0xC0)), like(b, bytes, 0x80));
    op_require(op, all_true(b, ir_equal(b, is_tail, is_announced)), "the strings must be UTF-8");
    return ir_where(b, is_tail, like(b, point, -1), point);
}

/* Compiles the pattern, and gives its input for each byte. */
static Value *matcher_inputs(const Call *op, Value *rows, const char *pattern, Matcher *matcher)
{
    Builder *b = op->b;
    g_autoptr(GError) error = NULL;
    if (!regex_compile(pattern, matcher, &error))
        return ir_fail(b, error->code, "pattern %s: %s", op_quote(op, pattern), error->message);
    Value *ranges = search_sorted(b, int_table(b, matcher->starts), op_code_points(op, rows));
    return ir_gather(b, int_table(b, matcher->inputs), ranges, 0);
}

Value *op_regex_match(const Call *op, Value *rows, const char *pattern)
{
    Builder *b = op->b;
    g_auto(Matcher) matcher = { 0 };
    Value *inputs = matcher_inputs(op, rows, pattern, &matcher);
    if (b->error)
        return inputs;
    Value *states = run_automaton(b, inputs, matcher.moves, matcher.alphabet);
    Value *last = pick(b, states, 1, dim_sub(size_of(rows, 1), dim_of(1)));
    return ir_equal(b, last, like(b, last, REGEX_MATCHED));
}

typedef struct Search {
    const Matcher *matcher;
    Value *inputs;
    int64_t least;
} Search;

enum { STATES, CHARACTERS, LONGEST, SEARCH_PARTS };

/* Every match takes one more byte. A row's last is a NUL, which ends them all. */
static void extend_matches(Body *body, Turn *turn, const void *context)
{
    const Search *search = context;
    const Matcher *matcher = search->matcher;
    Builder *b = body->op.b;
    Value *inputs = body_pass(body, search->inputs), *states = turn->carried[STATES];
    Value *columns = ir_add(b, ir_iota(b, size_of(inputs, 1)), turn->number);
    Value *last = ir_dim(b, dim_sub(size_of(inputs, 1), dim_of(1)));
    inputs = ir_gather(b, inputs, ir_min(b, columns, last), 1);

    Value *ends = look_up(b, states, inputs, state_table(b, matcher->ends, matcher->alphabet));
    Value *taken = turn->carried[CHARACTERS];
    Value *is_long = ir_binary(b, FN_LESS_EQUAL, ir_dim(b, dim_of(search->least)), taken);
    turn->results[LONGEST] = ir_where(b, ir_min(b, ir_cast(b, ends, OM2_BOOL), is_long),
                                      turn->number, turn->carried[LONGEST]);
    Value *is_character = ir_less(b, like(b, inputs, REGEX_SKIPPED), inputs);
    turn->results[CHARACTERS] = ir_add(b, taken, ir_cast(b, is_character, OM2_I64));
    states = look_up(b, states, inputs, state_table(b, matcher->moves, matcher->alphabet));
    turn->results[STATES] = states;
    turn->continues = largest_of(b, ir_less(b, like(b, states, REGEX_FAILED), states));
}

Value *op_longest_matches(const Call *op, Value *rows, const char *pattern, int64_t least)
{
    Builder *b = op->b;
    g_auto(Matcher) matcher = { 0 };
    Value *inputs = matcher_inputs(op, rows, pattern, &matcher), *zero = like(b, inputs, 0);
    if (b->error)
        return inputs;
    Value *states = ir_gather(b, int_table(b, matcher.firsts), inputs, 0);
    states = ir_where(b, ir_equal(b, inputs, like(b, inputs, REGEX_SKIPPED)),
                      like(b, states, REGEX_FAILED), shifted_columns(b, states, -1));
    zero = ir_broadcast(b, zero, &inputs->shape);
    Value *results[SEARCH_PARTS], *initial[SEARCH_PARTS] = { states, zero, zero };
    Loop loop = { .carried = SEARCH_PARTS,
                  .initial = initial,
                  .turn = extend_matches,
                  .context = &(Search){ &matcher, inputs, least } };
    return op_loop(op, &loop, results) ? results[LONGEST] : inputs;
}
