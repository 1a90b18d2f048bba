/* TfIdfVectorizer: counts the n-grams of each row that a pool lists.
 *
 * The items of the rows and of the pool become positions in the pool, and the n-grams a table that
 * kernels/text_tables.h walks an item at a time.
 */
#include "graph/evaluate.h"
#include "kernels/text_tables.h"
#include "ops/compose.h"
#include "ops/lookup.h"
#include "ops/text/ragged.h"
#include "ops/text/strings.h"

#include <math.h>

/* Enters the n-gram of some `items` of the pool, and each one that it starts with. */
static void add_gram(GArray *table, const Tensor *pool, Range items, int64_t column)
{
    int32_t(*slots)[GRAM_FIELDS] = (void *)table->data;
    int64_t gram = EMPTY_GRAM;
    for (int64_t i = items.begin; i < items.end; i++) {
        int64_t item = tensor_get_int(pool, i);
        int64_t slot = slot_of_gram((Items){ slots, table->len }, gram, item);
        if (slots[slot][GRAM_PREFIX] == 0)
            memcpy(slots[slot], (int32_t[]){ (int32_t)gram, (int32_t)item, -1 }, sizeof *slots);
        gram = slot + FIRST_GRAM;
    }
    slots[gram - FIRST_GRAM][GRAM_COLUMN] = (int32_t)column;
}

static Value *gram_table(const Call *op, const Tensor *pool, const Attr *columns)
{
    int64_t shortest = op_count(op, "min_gram_length", 1),
            longest = op_count(op, "max_gram_length", 1), size = pool->sizes[0];
    const Attr *starts = op_attr(op, "ngram_counts", ATTR_INT, true);
    if (!starts || longest < shortest || longest > starts->count)
        return op_invalid(op, "the lengths do not fit ngram_counts");
    g_autoptr(GArray) table = hash_slots_new(size, GRAM_FIELDS);
    int count = 0;
    for (int n = 1; n <= starts->count; n++) {
        int64_t start = starts->ints[n - 1], end = n < starts->count ? starts->ints[n] : size;
        if (start < 0 || end < start || end > size || (end - start) % n != 0)
            return op_invalid(op, "ngram_counts does not divide the pool into %d-grams", n);
        for (; start < end; start += n, count++) {
            if (n >= shortest && n <= longest && count < columns->count)
                add_gram(table, pool, (Range){ start, start + n }, columns->ints[count]);
        }
    }
    op_require_count(op, "ngram_indexes", columns->count, count);
    return int_table(op->b, table);
}

static int64_t count_columns(const Call *op, const Attr *columns)
{
    int64_t width = 0;
    for (int i = 0; i < columns->count; i++) {
        if (!index_within(columns->ints[i], INT32_MAX)) {
            op_invalid(op, "element %d of ngram_indexes is out of range", i);
            return 0;
        }
        width = MAX(width, columns->ints[i] + 1);
    }
    return width;
}

/* f32[rows, columns], from the positions in the pool of the items of each row. */
static Value *count_grams(const Call *op, Value *items, const Tensor *pool, const Attr *columns)
{
    Builder *b = op->b;
    int64_t skips = op_int(op, "max_skip_count", 0);
    if (skips < 0)
        return op_invalid(op, "max_skip_count cannot be negative");
    Dim width = dim_of(count_columns(op, columns));
    Value *table = gram_table(op, pool, columns);
    Ragged rows = ragged_rows(b, items);
    return ir_text_rows(b, TEXT_COUNT_GRAMS, width,
                        (Value *[]){ rows.ends, rows.items, table, ir_dim(b, rows.width),
                                     ir_dim(b, dim_of(pool->sizes[0])),
                                     ir_int_scalar(b, OM2_I64, skips) });
}

/* The attribute has a weight for each n-gram, which this puts in the order of the columns. */
static Value *column_weights(const Call *op, FloatList list, const Attr *columns, int64_t width)
{
    g_autoptr(Tensor) weights = op_require_count(op, "weights", list.count, columns->count)
                                    ? tensor_new(OM2_F32, 1, &width, &op->b->error)
                                    : NULL;
    if (!weights)
        return ir_scalar(op->b, OM2_F32, 1);
    float *placed = weights->data;
    for (int i = 0; i < list.count; i++)
        placed[columns->ints[i]] = (float)list.items[i];
    for (int i = 0; i < list.count; i++) {
        if (islessgreater(placed[columns->ints[i]], (float)list.items[i]))
            return op_unsupported(op, "n-gram %d shares its column with one of another weight", i);
    }
    return ir_constant(op->b, weights);
}

static Value *weigh(const Call *op, Value *counts, const Attr *columns)
{
    enum { TF, IDF, TFIDF };
    Builder *b = op->b;
    int mode = op_choice(op, "mode", "TF IDF TFIDF");
    FloatList list = op_floats(op, "weights");
    counts = mode == IDF ? ir_min(b, counts, like(b, counts, 1)) : counts;
    if (mode == TF || list.count == 0 || b->error)
        return counts;
    return ir_mul(b, counts, column_weights(op, list, columns, dim_value(size_of(counts, 1))));
}

static Value *lower_tf_idf(Builder *b, const Call *op)
{
    Value *x = op->in[0];
    const char *needed = holds_strings(x) ? "pool_strings" : "pool_int64s";
    if (!op_has(op, needed) || op_has(op, "pool_strings") == op_has(op, "pool_int64s"))
        return op_invalid(op, "an input of %s needs %s, and no other pool", om2_type_name(x->type),
                          needed);
    Value *keys = holds_strings(x) ? op_strings(op, needed, true) : op_int_vector(op, needed);
    Value *items = find_keys(b, keys, holds_strings(x) ? x : ir_cast(b, x, OM2_I64));
    const Attr *columns = op_attr(op, "ngram_indexes", ATTR_INT, true);
    Value *positions = find_keys(b, keys, keys);
    g_autoptr(Tensor) pool = b->error ? NULL : evaluate_constant(positions, &b->error);
    if (!pool)
        return x;
    bool is_one_row = x->shape.rank == 1;
    Value *counts = count_grams(op, is_one_row ? insert_axis(b, items, 0) : items, pool, columns);
    return drop_axes(b, weigh(op, counts, columns), is_one_row ? AXIS_BIT(0) : 0);
}

const OpDef ngram_ops[] = {
    { "TfIdfVectorizer", 9, STRINGS | TYPE_BIT(OM2_I32) | TYPE_BIT(OM2_I64), "X[1..2]",
      lower_tf_idf,
      .attrs = "max_gram_length max_skip_count min_gram_length mode ngram_counts ngram_indexes "
               "pool_int64s? pool_strings? weights?" },
    { 0 },
};
