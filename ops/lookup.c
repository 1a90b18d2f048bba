#include "ops/lookup.h"

#include "graph/evaluate.h"
#include "ops/compose.h"
#include "ops/strings.h"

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

Value *search_sorted(Builder *b, Value *sorted, Value *x)
{
    return search_from(b, sorted, filled(b, OM2_I64, 0, &x->shape), dim_value(size_of(sorted, 0)),
                       x);
}

/* The position of the only key that may be equal. A NaN is sorted last. */
static Value *candidate_by_order(Builder *b, Value *keys, Value *x)
{
    Value *order = ir_sort(b, keys, 0, false);
    Value *position = search_sorted(b, ir_gather(b, keys, order, 0), x);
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

static Value *scramble(Builder *b, Value *x)
{
    static const uint64_t factors[] = { 0x9E3779B97F4A7C15U, 0xBF58476D1CE4E5B9U };
    for (size_t i = 0; i < G_N_ELEMENTS(factors); i++) {
        x = ir_mul(b, x, ir_int_scalar(b, OM2_I64, (int64_t)factors[i]));
        x = ir_binary(b, FN_XOR, x, ir_binary(b, FN_SHIFT_RIGHT, x, like(b, x, 29)));
    }
    return x;
}

static Value *hash_rows(Builder *b, Value *x)
{
    int last = x->shape.rank - 1;
    Value *salt = scramble(b, plus(b, ir_iota(b, size_of(x, last)), 1));
    Value *terms = scramble(b, ir_add(b, ir_cast(b, x, OM2_I64), salt));
    return drop_axes(b, ir_reduce(b, FN_ADD, terms, AXIS_BIT(last)), AXIS_BIT(last));
}

Value *rows_equal(Builder *b, Value *x, Value *y)
{
    Value *equal = ir_equal(b, x, y);
    AxisSet last = AXIS_BIT(MAX(equal->shape.rank - 1, 0));
    return drop_axes(b, ir_reduce(b, FN_MIN, equal, last), last);
}

Value *find_rows(Builder *b, Value *keys, Value *x)
{
    if (b->error)
        return x;
    Value *hashes = hash_rows(b, x), *missing = ir_dim(b, size_of(keys, 0));
    if (dim_is(size_of(keys, 0), 0))
        return ir_broadcast(b, missing, &hashes->shape);
    Value *position = candidate_by_hash(b, hash_rows(b, keys), hashes);
    return ir_where(b, rows_equal(b, ir_gather(b, keys, position, 0), x), position, missing);
}

Value *find_keys(Builder *b, Value *keys, Value *x)
{
    if (b->error || dim_is(size_of(keys, 0), 0))
        return filled(b, OM2_I64, 0, &x->shape);
    if (holds_strings(x) && holds_strings(keys)) {
        /* A string that is too long loses its NUL, and so equals no key. */
        Value *known = strings_rows(b, keys), *rows = strings_rows(b, x);
        return ir_reshape(b, find_rows(b, known, with_width(b, rows, size_of(known, 1))),
                          &x->shape);
    }
    Value *position = type_in(x->type, INTEGERS)
                          ? candidate_by_hash(b, spread(b, keys), spread(b, x))
                          : candidate_by_order(b, keys, x);
    Value *key = ir_gather(b, keys, position, 0);
    Value *equal = ir_equal(b, key, x);
    if (type_in(x->type, FLOATS))
        equal = ir_binary(b, FN_OR, equal, ir_binary(b, FN_AND, is_nan(b, key), is_nan(b, x)));
    return ir_where(b, equal, position, ir_dim(b, size_of(keys, 0)));
}
