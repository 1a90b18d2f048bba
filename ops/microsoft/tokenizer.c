/* ONNX Runtime's Tokenizer, with which scikit-learn's text vectorisers begin. */
#include "ops/compose.h"
#include "ops/text/patterns.h"
#include "ops/text/ragged.h"
#include "ops/text/regex.h"

/* Each separator cuts the pieces that the one before has left, as strings of their own. */
static Pieces cut_at_separators(const Call *op, const Attr *separators, int64_t least)
{
    Builder *b = op->b;
    Pieces pieces = { op->in[0], NULL };
    for (int i = 0; i < separators->count; i++) {
        const char *separator = separators->strings[i];
        if (regex_takes_nothing(separator))
            op_unsupported(op,
                           "separator %s matches an empty string\n"
                           "  hint: make it take one character at least",
                           op_quote(op, separator));
        Pieces finer = op_cut_by_pattern(op, TEXT_BETWEEN_MATCHES, pieces.text, separator, least);
        if (pieces.ends) {
            Value *starts = ir_pad(b, finer.ends, like(b, finer.ends, 0), 0, dim_of(1), dim_of(0));
            finer.ends = ir_gather(b, starts, pieces.ends, 0);
        }
        pieces = finer;
    }
    return pieces;
}

static Pieces cut_tokens(const Call *op, const char *pattern, const Attr *separators)
{
    int64_t least = op_count(op, "mincharnum", 1);
    if (*pattern ? g_str_equal(pattern, ".") : separators->count == 1 && !*separators->strings[0]) {
        if (least > 1)
            op_invalid(op, "mincharnum must be 1 where each character is a token");
        pattern = "(?s).";
    }
    return *pattern ? op_cut_by_pattern(op, TEXT_MATCHES, op->in[0], pattern, least)
                    : cut_at_separators(op, separators, least);
}

/* Puts a mark before and after the tokens of each row. With no tokens at all there are none. */
static Value *with_marks(Builder *b, Value *tokens, Value *ends, Value *padding)
{
    Value *parts[] = { tokens, padding, one_string(b, "\2"), one_string(b, "\3") };
    Value *words = strings_share_words(b, G_N_ELEMENTS(parts), parts);
    Value *codes = ir_pad(b, parts[0], parts[1], 1, dim_of(0), dim_of(1));
    Value *is_after =
        ir_equal(b, positions_along(b, &codes->shape, 1), insert_axis(b, row_lengths(b, ends), 1));
    codes = ir_pad(b, ir_where(b, is_after, parts[3], codes), parts[2], 1, dim_of(1), dim_of(0));
    Dim longest = size_of(tokens, 1), marks = dim_mul(dim_of(2), dim_min(longest, dim_of(1)));
    return strings_new(b, slice_of(b, codes, 1, dim_of(0), dim_add(longest, marks)), words);
}

static Value *lower_tokenizer(Builder *b, const Call *op)
{
    const Attr *separators = op_attr(op, "separators", ATTR_STRING, true);
    const char *pattern = op_string(op, "tokenexp", "");
    if (!*pattern == !(separators && separators->count > 0))
        return op_invalid(op, "needs either tokenexp or separators");
    op_require_utf8(op, op->in[0]);
    Pieces pieces = cut_tokens(op, pattern, separators);
    Value *padding = op_strings(op, "pad_value", false), *tokens = pad_pieces(b, &pieces, padding);
    if (op_flag(op, "mark", false))
        tokens = with_marks(b, tokens, pieces.ends, padding);
    return rows_for_each(b, tokens, op->in[0]);
}

const OpDef tokenizer_ops[] = {
    { "Tokenizer", 1, STRINGS, "X[1..2]", lower_tokenizer,
      .attrs = "mark mincharnum pad_value separators? tokenexp?" },
    { 0 },
};
