/* TfIdfVectorizer: counts the n-grams of each row that a pool lists. */
#include "ops/compose.h"
#include "ops/lookup.h"
#include "ops/strings.h"

/* How often each of grams[count, n] occurs in each row of `tokens`: f32[rows, count]. */
static Value *count_grams(Builder *b, Value *tokens, Value *grams, int64_t skips)
{
    Dim rows = size_of(tokens, 0), length = size_of(tokens, 1), count = size_of(grams, 0);
    Value *strides = align_at(b, plus(b, ir_iota(b, dim_of(skips + 1)), 1), 0, 3);
    Value *places = ir_add(b, align_at(b, ir_iota(b, length), 1, 3),
                           ir_mul(b, strides, ir_iota(b, size_of(grams, 1))));
    Value *last = ir_dim(b, dim_sub(length, dim_of(1)));
    Value *found = find_rows(b, grams, ir_gather(b, tokens, ir_min(b, places, last), 1));
    Value *ends = pick(b, places, 2, dim_sub(size_of(grams, 1), dim_of(1)));
    found = ir_where(b, ir_less(b, last, ends), ir_dim(b, count), found);

    /* One more column counts what is not in the pool. */
    Shape shape = *SHAPE(rows, dim_add(count, dim_of(1)));
    Value *cells = merge_axes(b, element_positions(b, &shape, merge_axes(b, found, 1, 3), 1), 0, 2);
    Value *counts = scatter_vector(b, FN_ADD, shape_elements(&shape), cells,
                                   filled(b, OM2_F32, 1, &cells->shape));
    return ir_slice(b, ir_reshape(b, counts, &shape), 1, dim_of(0), count, 1);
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
                           ? count_grams(b, tokens, grams, n > 1 ? skips : 0)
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
    Value *x = op->in[0], *tokens = NULL, *pool = NULL;
    const char *needed = holds_strings(x) ? "pool_strings" : "pool_int64s";
    if (!op_has(op, needed) || op_has(op, "pool_strings") == op_has(op, "pool_int64s"))
        return op_invalid(op, "an input of %s needs %s, and no other pool", om2_type_name(x->type),
                          needed);
    if (holds_strings(x)) {
        Value *words = op_strings(op, needed, true);
        tokens = find_keys(b, words, x);
        pool = find_keys(b, words, words);
    } else {
        tokens = ir_cast(b, x, OM2_I64);
        pool = op_int_vector(op, needed);
    }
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
