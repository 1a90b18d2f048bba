#include "ops/lookup.h"

#include "graph/evaluate.h"
#include "kernels/text_tables.h"
#include "ops/compose.h"
#include "ops/text/ragged.h"
#include "ops/text/strings.h"

#include <math.h>

/* The last of `count` entries from `position` on that does not exceed `x`, or the first. */
static Value *search_from(Builder *b, Value *sorted, Value *position, int64_t count, Value *x)
{
    for (int64_t left = count; left > 1; left -= left / 2) {
        Value *middle = ir_add(b, position, ir_dim(b, dim_of(left / 2)));
        Value *is_within = ir_binary(b, FN_LESS_EQUAL, ir_gather(b, sorted, middle, 0), x);
        position = ir_where(b, is_within, middle, position);
    }
    return position;
}

/* The position of the only key that may be equal. A NaN is sorted last. */
static Value *candidate_by_order(Builder *b, Value *keys, Value *x)
{
    Value *order = ir_sort(b, keys, 0, false);
    Value *position = search_from(b, ir_gather(b, keys, order, 0), filled(b, OM2_I64, 0, &x->shape),
                                  dim_value(size_of(keys, 0)), x);
    if (type_in(x->type, FLOATS))
        position = ir_where(b, is_nan(b, x), like(b, position, -1), position);
    return ir_gather(b, order, position, 0);
}

/* The leading bits, which keep the order of the hashes. */
static Value *bucket_of(Builder *b, Value *hashes, int bits)
{
    Value *leading = ir_binary(b, FN_SHIFT_RIGHT, hashes, like(b, hashes, 64 - bits));
    return plus(b, leading, ldexp(1, bits - 1));
}

static int64_t known_or(Builder *b, const Value *scalar, int64_t otherwise)
{
    g_autoptr(Tensor) known =
        !b->error && scalar->is_constant ? evaluate_constant(scalar, &b->error) : NULL;
    return known ? tensor_get_int(known, 0) : otherwise;
}

/* The same for hashes, whose leading bits leave only a few to search. */
static Value *candidate_by_hash(Builder *b, Value *keys, Value *x)
{
    enum { SPARE_BITS = 3 };
    int64_t count = dim_value(size_of(keys, 0));
    int bits = (int)g_bit_storage((gulong)count) + SPARE_BITS;
    Dim buckets = dim_of((int64_t)1 << bits);
    Value *homes = bucket_of(b, keys, bits), *bucket = bucket_of(b, x, bits);
    Value *owners = scatter_vector(b, FN_COPY, buckets, homes, ir_iota(b, dim_of(count)));
    Value *rivals = ir_gather(b, keys, ir_gather(b, owners, homes, 0), 0);
    if (known_or(b, all_true(b, ir_equal(b, rivals, keys)), false))
        return ir_gather(b, owners, bucket, 0);

    Value *sizes = scatter_vector(b, FN_ADD, buckets, homes, filled(b, OM2_I64, 1, &keys->shape));
    int64_t reach = known_or(b, largest_of(b, sizes), count);
    Value *starts = ir_sub(b, ir_scan(b, FN_ADD, sizes, 0), sizes),
          *order = ir_sort(b, keys, 0, false);
    Value *start = ir_gather(b, ir_min(b, starts, ir_dim(b, dim_of(count - reach))), bucket, 0);
    return ir_gather(b, order, search_from(b, ir_gather(b, keys, order, 0), start, reach, x), 0);
}

/* One to one, and it spreads evenly spaced integers evenly. */
static Value *spread(Builder *b, Value *x)
{
    return ir_mul(b, ir_cast(b, x, OM2_I64),
                  ir_int_scalar(b, OM2_I64, (int64_t)0x9E3779B97F4A7C15U));
}

GArray *hash_slots_new(int64_t count, int fields)
{
    GArray *slots = g_array_new(FALSE, TRUE, sizeof(int32_t));
    /* Half of them stay empty, so that searches are short. */
    return g_array_set_size(slots, (guint)fields << g_bit_storage(2 * (gulong)count));
}

Value *int_table(Builder *b, const GArray *numbers)
{
    return constant_vector(b, OM2_I32, numbers->data, numbers->len);
}

static Tensor *dense_constant(Builder *b, const Value *x)
{
    g_autoptr(Tensor) contents = b->error ? NULL : evaluate_constant(x, &b->error);
    return contents ? tensor_dense(contents, &b->error) : NULL;
}

static Value *string_slots(Builder *b, const Value *keys)
{
    g_autoptr(Tensor) codes = dense_constant(b, strings_codes(keys));
    g_autoptr(Tensor) words = dense_constant(b, strings_words(keys));
    if (!words)
        return strings_codes(keys);
    const Items strings[] = { { codes->data, codes->sizes[0] }, { words->data, words->sizes[0] } };
    g_autoptr(GArray) slots = hash_slots_new(codes->sizes[0], 1);
    for (int32_t key = 0; key < codes->sizes[0]; key++) {
        int64_t slot =
            slot_of_string((Items){ slots->data, slots->len }, strings, string_at(strings, key));
        g_array_index(slots, int32_t, slot) = key + 1;
    }
    return int_table(b, slots);
}

/* Padding is looked up once, and what is found stays ragged. */
static Value *find_strings(Builder *b, const Value *keys, const Value *x)
{
    Ragged rows;
    bool is_padded = ragged_source(strings_codes(x), &rows);
    rows.items = ir_text(b, TEXT_LOOK_UP,
                         (Value *[]){ is_padded ? rows.items : strings_codes(x), strings_words(x),
                                      STRING_PARTS(keys), string_slots(b, keys) });
    return is_padded ? ir_reshape(b, ragged_pad(b, &rows), &x->shape) : rows.items;
}

Value *find_keys(Builder *b, Value *keys, Value *x)
{
    if (b->error || dim_is(size_of(keys, 0), 0))
        return filled(b, OM2_I64, 0, &x->shape);
    if (holds_strings(x) && holds_strings(keys))
        return find_strings(b, keys, x);
    Value *position = type_in(x->type, INTEGERS)
                          ? candidate_by_hash(b, spread(b, keys), spread(b, x))
                          : candidate_by_order(b, keys, x);
    Value *key = ir_gather(b, keys, position, 0);
    Value *equal = ir_equal(b, key, x);
    if (type_in(x->type, FLOATS))
        equal = ir_binary(b, FN_OR, equal, ir_binary(b, FN_AND, is_nan(b, key), is_nan(b, x)));
    return ir_where(b, equal, position, ir_dim(b, size_of(keys, 0)));
}
