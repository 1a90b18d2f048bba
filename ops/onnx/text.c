/* The operators that look inside strings. The routines of kernels/text.h do the work. */
#include "ops/compose.h"
#include "ops/lookup.h"
#include "ops/text/characters.h"
#include "ops/text/patterns.h"
#include "ops/text/ragged.h"

static Value *lower_concat(Builder *b, const Call *op)
{
    Value *in[STRING_PAIR_PARTS];
    strings_broadcast(b, op->in[0], op->in[1], in);
    return strings_write(b, TEXT_JOIN, in);
}

static Value *lower_split(Builder *b, const Call *op)
{
    const Value *x = op->in[0];
    int64_t limit = op_int(op, "maxsplit", -1);
    Value *most = ir_int_scalar(b, OM2_I64, limit < 0 ? INT64_MAX : limit);
    Value *delimiter = op_strings(op, "delimiter", false);
    Pieces pieces = *op_string(op, "delimiter", "")
                        ? strings_cut(b, TEXT_SPLIT,
                                      (Value *[]){ STRING_PARTS(x), STRING_PARTS(delimiter), most })
                        : strings_cut(b, TEXT_SPLIT_WORDS, (Value *[]){ STRING_PARTS(x), most });
    op->out[1] = ir_reshape(b, row_lengths(b, pieces.ends), &x->shape);
    return rows_for_each(b, pad_pieces(b, &pieces, one_string(b, "")), x);
}

static Value *in_case(const Call *op, const Value *x, gunichar (*change)(gunichar))
{
    g_autoptr(GArray) distances = g_array_new(FALSE, FALSE, sizeof(int32_t));
    for (int32_t point = 0; point <= LAST_CASED_CHARACTER; point++)
        character_map_add(distances, point, (int32_t)change(point) - point);
    op_require_utf8(op, x);
    return strings_write(op->b, TEXT_RECASE,
                         (Value *[]){ STRING_PARTS(x), int_table(op->b, distances) });
}

static Value *lower_case_constants(const Call *op, const Attr *words)
{
    g_autoptr(Tensor) tensor = tensor_new(OM2_STRING, 1, &(int64_t){ words->count }, NULL);
    for (int i = 0; i < words->count; i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        g_autofree char *valid = g_utf8_make_valid(words->strings[i], -1);
        for (const char *next = valid; *next; next = g_utf8_next_char(next))
            g_string_append_unichar(text, g_unichar_tolower(g_utf8_get_char(next)));
        ((const char **)tensor->data)[i] = intern_text(text->str);
    }
    return strings_constant(op->b, tensor);
}

/* If nothing is left, the result is one empty string: code 0. */
static Value *drop_stop_words(const Call *op, Value *x, const Attr *words)
{
    Builder *b = op->b;
    Value *found =
        op_flag(op, "is_case_sensitive", false)
            ? find_keys(b, op_strings(op, "stopwords", true), x)
            : find_keys(b, lower_case_constants(op, words), in_case(op, x, g_unichar_tolower));
    Value *kept = merge_axes(b, ir_equal(b, found, like(b, found, words->count)), 0, x->shape.rank);
    kept = ir_cast(b, kept, OM2_I64);
    Dim count =
        ir_measure(b, ir_max(b, total(b, kept), like(b, kept, 1)), (Interval){ 1, INT64_MAX });
    Value *places = ir_max(b, plus(b, ir_scan(b, FN_ADD, kept, 0), -1), like(b, kept, 0));
    Value *codes = ir_mul(b, merge_axes(b, strings_codes(x), 0, x->shape.rank), kept);
    codes = scatter_vector(b, FN_MAX, count, places, codes);
    return strings_new(b, x->shape.rank == 2 ? insert_axis(b, codes, 0) : codes, strings_words(x));
}

static Value *lower_normalizer(Builder *b, const Call *op)
{
    enum { KEEP, LOWER, UPPER };
    int action = op_choice(op, "case_change_action", "NONE LOWER UPPER");
    const char *locale = op_string(op, "locale", "");
    if (g_regex_match_simple("^(az|lt|tr)(\\b|_)", locale, G_REGEX_CASELESS, 0))
        return op_unsupported(op,
                              "locale %s has rules of its own for case, which are not supported",
                              op_quote(op, locale));
    Value *x = op->in[0];
    if (x->shape.rank == 2 && !ir_guard_equal(b, size_of(x, 0), dim_of(1), "there must be one row"))
        return op_mismatch(op, "input %s must have one row", op_input_text(op, 0));
    const Attr *words = op_attr(op, "stopwords", ATTR_STRING, true);
    op_flag(op, "is_case_sensitive", false);
    if (words && words->count > 0)
        x = drop_stop_words(op, x, words);
    return action == KEEP ? x
                          : in_case(op, x, action == LOWER ? g_unichar_tolower : g_unichar_toupper);
}

static Value *lower_regex(Builder *b, const Call *op)
{
    (void)b;
    op_require_utf8(op, op->in[0]);
    return op_full_match(op, op->in[0], op_string(op, "pattern", ""));
}

const OpDef text_ops[] = {
    { "RegexFullMatch", 20, STRINGS, "X", lower_regex, .attrs = "pattern" },
    { "StringConcat", 20, STRINGS, "X Y", .lower = lower_concat },
    { "StringNormalizer", 10, STRINGS, "X[1..2]", lower_normalizer,
      .attrs = "case_change_action? is_case_sensitive? locale? stopwords?" },
    { "StringSplit", 20, STRINGS, "X", lower_split, "delimiter? maxsplit?", .outputs = "Y Z" },
    { 0 },
};
