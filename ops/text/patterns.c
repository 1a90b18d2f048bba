#include "ops/text/patterns.h"

#include "ops/compose.h"
#include "ops/lookup.h"
#include "ops/operands.h"
#include "ops/text/regex.h"

void op_require_utf8(const Call *op, const Value *text)
{
    Value *is_valid = ir_text(op->b, TEXT_IS_UTF8, (Value *[]){ STRING_PARTS(text) });
    op_require(op, all_true(op->b, is_valid), "the strings must be UTF-8");
}

/* The operands that kernels/text_search.h calls a Pattern. */
typedef struct Tables {
    Value *inputs, *firsts, *moves;
} Tables;

static Tables compile_pattern(const Call *op, const char *pattern)
{
    Builder *b = op->b;
    g_auto(Matcher) matcher = { 0 };
    g_autoptr(GError) error = NULL;
    if (regex_compile(pattern, &matcher, &error))
        return (Tables){ int_table(b, matcher.inputs), int_table(b, matcher.firsts),
                         int_table(b, matcher.moves) };
    Value *none = ir_fail(b, error->code, "pattern %s: %s", op_quote(op, pattern), error->message);
    return (Tables){ none, none, none };
}

Value *op_full_match(const Call *op, const Value *text, const char *pattern)
{
    Tables tables = compile_pattern(op, pattern);
    return ir_text(op->b, TEXT_FULL_MATCH,
                   (Value *[]){ STRING_PARTS(text), tables.inputs, tables.firsts, tables.moves });
}

Pieces op_cut_by_pattern(const Call *op, TextRoutine writer, const Value *text, const char *pattern,
                         int64_t least)
{
    Tables tables = compile_pattern(op, pattern);
    return strings_cut(op->b, writer,
                       (Value *[]){ STRING_PARTS(text), tables.inputs, tables.firsts, tables.moves,
                                    ir_dim(op->b, dim_of(least)) });
}
