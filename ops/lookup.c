#include "ops/lookup.h"

#include "ops/compose.h"
#include "ops/strings.h"

Value *search_sorted(Builder *b, Value *sorted, Value *x)
{
    Value *position = filled(b, OM2_I64, 0, &x->shape);
    for (int64_t left = dim_value(size_of(sorted, 0)); left > 1; left -= left / 2) {
        Value *middle = ir_add(b, position, ir_dim(b, dim_of(left / 2)));
        Value *is_within = ir_binary(b, FN_LESS_EQUAL, ir_gather(b, sorted, middle, 0), x);
        position = ir_where(b, is_within, middle, position);
    }
    return position;
}

/* The position of the only key that may be equal. A NaN is sorted last. */
static Value *candidate(Builder *b, Value *keys, Value *x)
{
    Value *order = ir_sort(b, keys, 0, false);
    Value *position = search_sorted(b, ir_gather(b, keys, order, 0), x);
    if (type_in(x->type, FLOATS))
        position = ir_where(b, is_nan(b, x), like(b, position, -1), position);
    return ir_gather(b, order, position, 0);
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
    Value *position = candidate(b, hash_rows(b, keys), hashes);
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
    Value *position = candidate(b, keys, x), *key = ir_gather(b, keys, position, 0);
    Value *equal = ir_equal(b, key, x);
    if (type_in(x->type, FLOATS))
        equal = ir_binary(b, FN_OR, equal, ir_binary(b, FN_AND, is_nan(b, key), is_nan(b, x)));
    return ir_where(b, equal, position, ir_dim(b, size_of(keys, 0)));
}
