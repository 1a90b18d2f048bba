/* TfIdfVectorizer: counts the n-grams of each row that a pool lists. */
#include "ops/compose.h"
#include "ops/lookup.h"
#include "ops/strings.h"

#include <math.h>

/* Item i of each n-gram is tokens[places + i * strides], or the last. */
static Value *items_at(Builder *b, Value *tokens, Value *places, Value *strides, Value *i)
{
    Value *last = ir_dim(b, dim_sub(size_of(tokens, 1), dim_of(1)));
    return ir_gather(b, tokens, ir_min(b, ir_add(b, places, ir_mul(b, strides, i)), last), 1);
}

/* Which of grams[count, n] starts at each place. Tokens are below `base`, so a few of them are the
 * digits of one number. */
static Value *find_grams(Builder *b, Value *grams, Value *tokens, Value *places, Value *strides,
                         double base)
{
    Dim n = size_of(grams, 1);
    if (pow(base, (double)dim_value(n)) > 0x1p62)
        return find_rows(b, grams,
                         items_at(b, tokens, insert_axis(b, places, 1), insert_axis(b, strides, 2),
                                  ir_iota(b, n)));
    Value *keys = NULL, *numbers = NULL;
    for (int64_t i = 0; i < dim_value(n); i++) {
        Value *key = pick(b, grams, 1, dim_of(i));
        Value *digit = items_at(b, tokens, places, strides, ir_dim(b, dim_of(i)));
        keys = keys ? ir_add(b, times(b, keys, base), key) : key;
        numbers = numbers ? ir_add(b, times(b, numbers, base), digit) : digit;
    }
    return find_keys(b, keys, numbers);
}

/* How often each of grams[count, n] occurs in each row of `tokens`: f32[rows, count]. */
static Value *count_grams(Builder *b, Value *tokens, Value *grams, int64_t skips, double base)
{
    Dim rows = size_of(tokens, 0), length = size_of(tokens, 1), count = size_of(grams, 0);
    Value *strides = insert_axis(b, plus(b, ir_iota(b, dim_of(skips + 1)), 1), 1);
    Value *places = ir_iota(b, length),
          *found = find_grams(b, grams, tokens, places, strides, base);
    Value *ends = ir_add(b, places, times(b, strides, (double)dim_value(size_of(grams, 1)) - 1));

    /* What is not in the pool is counted in spare columns, since sums in one would wait in line. */
    enum { SPARE_COLUMNS = 8 };
    Value *missing = ir_dim(b, count),
          *spare = ir_binary(b, FN_AND, places, like(b, places, SPARE_COLUMNS - 1));
    Value *counted =
        ir_binary(b, FN_AND, ir_less(b, ends, ir_dim(b, length)), ir_less(b, found, missing));
    found = ir_where(b, counted, found, ir_add(b, missing, spare));
    Value *cells = merge_axes(b, found, 1, 3);
    Value *zeros =
        filled(b, OM2_I32, 0, SHAPE(rows, dim_add(count, dim_of(SPARE_COLUMNS)), dim_of(1)));
    Value *ones = insert_axis(b, filled(b, OM2_I32, 1, &cells->shape), 2);
    Value *counts = merge_axes(b, ir_scatter(b, FN_ADD, zeros, cells, ones), 1, 3);
    return ir_cast(b, slice_of(b, counts, 1, dim_of(0), count), OM2_F32);
}

/* f32[rows, n-grams of the pool]. */
static Value *count_pool(const Call *op, Value *tokens, Value *pool)
{
    Builder *b = op->b;
    int64_t shortest = op_count(op, "min_gram_length", 1),
            longest = op_count(op, "max_gram_length", 1);
    int64_t skips = op_int(op, "max_skip_count", 0), size = dim_value(size_of(pool, 0));
    const Attr *starts = op_attr(op, "ngram_counts", ATTR_INT, true);
    if (b->error || skips < 0 || skips > INT16_MAX || longest < shortest || longest > starts->count)
        return op_invalid(op, "the lengths and the skip count do not fit ngram_counts");
    Value **parts = op_new(op, Value *, starts->count);
    for (int n = 1; n <= starts->count; n++) {
        int64_t start = starts->ints[n - 1], end = n < starts->count ? starts->ints[n] : size;
        if (start < 0 || end < start || end > size || (end - start) % n != 0)
            return op_invalid(op, "ngram_counts does not divide the pool into %d-grams", n);
        Value *grams = ir_slice(b, pool, 0, dim_of(start), dim_of(end - start), 1);
        grams = split_axis(b, grams, 0, dim_of((end - start) / n), dim_of(n));
        parts[n - 1] = n >= shortest && n <= longest && end > start
                           ? count_grams(b, tokens, grams, n > 1 ? skips : 0, (double)size + 1)
                           : filled(b, OM2_F32, 0, SHAPE(size_of(tokens, 0), size_of(grams, 0)));
    }
    return ir_concat(b, starts->count, parts, 1);
}

static Value *place_counts(const Call *op, Value *counts)
{
    Builder *b = op->b;
    const Attr *columns = op_attr(op, "ngram_indexes", ATTR_INT, true);
    if (b->error ||
        !op_require_count(op, "ngram_indexes", columns->count, (int)dim_value(size_of(counts, 1))))
        return counts;
    int64_t width = 0;
    for (int i = 0; i < columns->count; i++) {
        if (columns->ints[i] < 0 || columns->ints[i] >= INT32_MAX)
            return op_invalid(op, "element %d of ngram_indexes is out of range", i);
        width = MAX(width, columns->ints[i] + 1);
    }
    Value *zeros = filled(b, OM2_F32, 0, SHAPE(dim_of(width), size_of(counts, 0)));
    Value *placed = ir_scatter(b, FN_ADD, zeros, op_int_vector(op, "ngram_indexes"),
                               move_axis(b, counts, 1, 0));
    return move_axis(b, placed, 0, 1);
}

static Value *weigh(const Call *op, Value *counts)
{
    enum { TF, IDF, TFIDF };
    Builder *b = op->b;
    int mode = op_choice(op, "mode", "TF IDF TFIDF");
    FloatList list = op_floats(op, "weights");
    counts = mode == IDF ? ir_min(b, counts, like(b, counts, 1)) : counts;
    int64_t width = op_static(op, size_of(counts, 1));
    if (mode == TF || list.count == 0 || b->error)
        return counts;
    if (!op_require_count(op, "weights", list.count, (int)width))
        return counts;
    g_autoptr(Tensor) weights = tensor_new(OM2_F32, 1, &width, NULL);
    for (int64_t i = 0; i < width; i++)
        tensor_set_float(weights, i, list.items[i]);
    return ir_mul(b, counts, ir_constant(b, weights));
}

static Value *lower_tf_idf(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    const char *needed = holds_strings(x) ? "pool_strings" : "pool_int64s";
    if (!op_has(op, needed) || op_has(op, "pool_strings") == op_has(op, "pool_int64s"))
        return op_invalid(op, "an input of %s needs %s, and no other pool", om2_type_name(x->type),
                          needed);
    Value *words = holds_strings(x) ? op_strings(op, needed, true) : op_int_vector(op, needed);
    Value *tokens = find_keys(b, words, holds_strings(x) ? x : ir_cast(b, x, OM2_I64));
    Value *pool = find_keys(b, words, words);
    bool is_one_row = x->shape.rank == 1;
    Value *counts = count_pool(op, is_one_row ? insert_axis(b, tokens, 0) : tokens, pool);
    return drop_axes(b, place_counts(op, weigh(op, counts)), is_one_row ? AXIS_BIT(0) : 0);
}

const OpDef ngram_ops[] = {
    { "TfIdfVectorizer", 9, STRINGS | TYPE_BIT(OM2_I32) | TYPE_BIT(OM2_I64), "X[1..2]",
      lower_tf_idf,
      .attrs = "max_gram_length max_skip_count min_gram_length mode ngram_counts ngram_indexes "
               "pool_int64s? pool_strings? weights?" },
    { 0 },
};
