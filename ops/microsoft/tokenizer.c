/* ONNX Runtime's Tokenizer (com.microsoft), with which scikit-learn's text vectorisers begin.
 *
 * Lengths are in bytes, at the column where a match starts, and 0 elsewhere. A separator is
 * overwritten with NULs, so the next one sees each piece as a string of its own.
 */
#include "ops/automaton.h"
#include "ops/compose.h"
#include "ops/regex.h"
#include "ops/text.h"

static Value *bytes_left(Builder *b, Value *left, Value *length, Value *unused G_GNUC_UNUSED)
{
    return ir_where(b, ir_less(b, like(b, left, 1), left), plus(b, left, -1), length);
}

/* For each byte, how much is left of the match that covers it. No match starts within another. */
static Value *cover(Builder *b, Value *lengths)
{
    return scan_columns(b, 0, lengths, NULL, bytes_left);
}

static Value *without_separators(const Call *op, Value *rows, const Attr *separators)
{
    Builder *b = op->b;
    for (int i = 0; i < separators->count && !b->error; i++) {
        if (regex_takes_nothing(separators->strings[i]))
            return op_unsupported(op,
                                  "separator %s matches an empty string\n"
                                  "  hint: make it take one character at least",
                                  op_quote(op, separators->strings[i]));
        Value *left = cover(b, op_longest_matches(op, rows, separators->strings[i], 1));
        rows = ir_where(b, ir_cast(b, left, OM2_BOOL), like(b, rows, 0), rows);
    }
    return rows;
}

static Value *token_lengths(const Call *op, Value *rows)
{
    Builder *b = op->b;
    const Attr *separators = op_attr(op, "separators", ATTR_STRING, true);
    const char *pattern = op_string(op, "tokenexp", "");
    int64_t least = op_count(op, "mincharnum", 1);
    if (!*pattern == !(separators && separators->count > 0))
        return op_invalid(op, "needs either tokenexp or separators");
    if (*pattern ? g_str_equal(pattern, ".") : separators->count == 1 && !*separators->strings[0]) {
        if (least > 1)
            return op_invalid(op, "mincharnum must be 1 where each character is a token");
        return op_longest_matches(op, rows, "(?s).", least);
    }
    if (!*pattern)
        rows = without_separators(op, rows, separators);
    Value *left = cover(b, op_longest_matches(op, rows, *pattern ? pattern : "(?s).+", least));
    Value *is_free = ir_less(b, shifted_columns(b, left, -1), like(b, left, 2));
    return ir_where(b, is_free, left, like(b, left, 0));
}

/* The tokens of each row and then empty strings, as a vector of rows * `across` of them. */
static Value *cut_tokens(Builder *b, Value *rows, Value *lengths, Value *numbers, Dim across)
{
    /* A byte at which no token starts goes to one more slot, which is dropped. */
    Dim count = dim_mul(size_of(rows, 0), across), slots = dim_add(count, dim_of(1));
    Value *first = ir_mul(b, positions_along(b, &rows->shape, 0), ir_dim(b, across));
    Value *slot =
        ir_where(b, ir_cast(b, lengths, OM2_BOOL), ir_add(b, first, numbers), ir_dim(b, count));
    slot = merge_axes(b, slot, 0, 2);
    Value *starts = scatter_vector(b, FN_MAX, slots, slot, ir_iota(b, size_of(slot, 0)));
    lengths = scatter_vector(b, FN_MAX, slots, slot, merge_axes(b, lengths, 0, 2));
    return substrings(b, rows, slice_of(b, starts, 0, dim_of(0), count),
                      slice_of(b, lengths, 0, dim_of(0), count), SHAPE(count));
}

static Value *lower_tokenizer(Builder *b, const Call *op)
{
    Value *rows = strings_rows(b, op->in[0]), *lengths = token_lengths(op, rows);
    Value *starts = ir_cast(b, ir_cast(b, lengths, OM2_BOOL), OM2_I64);
    Value *counts = ir_reduce(b, FN_ADD, starts, AXIS_BIT(1));
    Dim across = measure_largest(b, counts);
    Value *tokens =
        cut_tokens(b, rows, lengths, plus(b, ir_scan(b, FN_ADD, starts, 1), -1), across);

    /* The padding and the two marks follow the tokens. With no tokens at all there are no marks. */
    Value *padding = ir_dim(b, size_of(tokens, 0));
    tokens = any_append(b, tokens, op_strings(op, "pad_value", false));
    int marks = op_flag(op, "mark", false);
    Dim width = dim_add(across, dim_mul(dim_of(2L * marks), dim_min(across, dim_of(1))));
    Value *column = plus(b, ir_iota(b, width), -marks);
    Value *first = ir_mul(b, positions_along(b, &rows->shape, 0), ir_dim(b, across));
    Value *chosen = ir_where(b, ir_less(b, column, counts), ir_add(b, first, column), padding);
    if (marks) {
        tokens = any_append(b, any_append(b, tokens, one_string(b, "\2")), one_string(b, "\3"));
        chosen = ir_where(b, is_negative(b, column), plus(b, padding, 1), chosen);
        chosen = ir_where(b, ir_equal(b, column, counts), plus(b, padding, 2), chosen);
    }
    Shape shape = op->in[0]->shape;
    append_dim(b, &shape, width);
    return any_gather(b, tokens, ir_reshape(b, chosen, &shape));
}

const OpDef tokenizer_ops[] = {
    { "Tokenizer", 1, STRINGS, "X[1..2]", lower_tokenizer,
      .attrs = "mark mincharnum pad_value separators? tokenexp?" },
    { 0 },
};
