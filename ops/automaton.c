#include "ops/automaton.h"

#include "ops/compose.h"
#include "ops/lookup.h"
#include "ops/operands.h"
#include "ops/regex.h"

Value *int_table(Builder *b, const GArray *numbers)
{
    g_autoptr(GBytes) bytes = g_bytes_new(numbers->data, numbers->len * sizeof(int32_t));
    g_autoptr(Tensor) tensor = tensor_from_bytes(OM2_I32, 1, &(int64_t){ numbers->len }, bytes);
    return ir_cast(b, ir_constant(b, tensor), OM2_I64);
}

Value *run_automaton(Builder *b, Value *inputs, const GArray *moves, int alphabet)
{
    if (b->error)
        return inputs;
    Shape rows = *SHAPE(size_of(inputs, 0));
    Value *table = int_table(b, moves);
    g_autoptr(Graph) body = ir_new_body(b, "step");
    Builder step = { .graph = body, .origin = b->origin };
    Value *state = graph_add_input(body, NULL, OM2_I64, &rows);
    Value *input = graph_add_input(body, NULL, OM2_I64, &rows);
    Value *next = graph_add_input(body, NULL, OM2_I64, &table->shape);
    Value *move = ir_add(&step, times(&step, state, alphabet), input);
    graph_add_output(body, NULL, ir_gather(&step, next, move, 0));
    if (!builder_finish(&step, b->error ? NULL : &b->error))
        return inputs;

    Value *in[] = { filled(b, OM2_I64, 0, &rows), move_axis(b, inputs, 1, 0), table };
    const Node *loop = ir_recurrence(b, body, 1, 1, G_N_ELEMENTS(in), in);
    if (!loop)
        return inputs;
    return move_axis(b, ir_slice(b, loop->out[0], 0, dim_of(1), size_of(inputs, 1), 1), 0, 1);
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

Value *op_regex_match(const Call *op, Value *rows, const char *pattern)
{
    Builder *b = op->b;
    g_autoptr(GError) error = NULL;
    g_auto(Matcher) matcher = { 0 };
    if (!regex_compile(pattern, &matcher, &error))
        return ir_fail(b, error->code, "pattern %s: %s", op_quote(op, pattern), error->message);
    Value *ranges = search_sorted(b, int_table(b, matcher.starts), op_code_points(op, rows));
    Value *inputs = ir_gather(b, int_table(b, matcher.inputs), ranges, 0);
    Value *states = run_automaton(b, inputs, matcher.moves, matcher.alphabet);
    Value *last = pick(b, states, 1, dim_sub(size_of(rows, 1), dim_of(1)));
    return ir_equal(b, last, like(b, last, REGEX_MATCHED));
}
