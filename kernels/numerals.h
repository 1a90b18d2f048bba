/* The text routines that print and parse numbers: see kernels/text.h.
 *
 * The C library does the rounding. It never sees or supplies a decimal point, which would depend
 * on the locale of the program that runs the model.
 */
#ifndef KERNELS_NUMERALS_H
#define KERNELS_NUMERALS_H

#include "kernels/text.h"

#include <stdlib.h>

/* Room for any number and its NUL. */
enum { NUMERAL_WIDTH = 24 };

static inline bool is_digit(int byte)
{
    return byte >= '0' && byte <= '9';
}

static inline void print_i64(char *text, i64 x)
{
    (void)__builtin_snprintf(text, NUMERAL_WIDTH, "%lld", (long long)x);
}

static inline void print_u64(char *text, u64 x)
{
    (void)__builtin_snprintf(text, NUMERAL_WIDTH, "%llu", (unsigned long long)x);
}

/* Eight significant digits, as ONNX Runtime gives. */
static inline void print_f64(char *text, f64 x)
{
    char local[2 * NUMERAL_WIDTH];
    const char *special = x != x ? "NaN" : x < 0 ? "-INF" : "INF", *next = local;
    if (!__builtin_isfinite(x)) {
        __builtin_memcpy(text, special, __builtin_strlen(special));
        return;
    }
    (void)__builtin_snprintf(local, sizeof local, "%.8g", x);
    for (; *next; next++) {
        if (is_digit(*next) || *next == '-' || *next == '+' || *next == 'e')
            *text++ = *next;
        else if (text[-1] != '.')
            *text++ = '.';
    }
}

/* Skips spaces and a sign, and tells whether that was a minus. */
static inline bool parse_sign(const char **next)
{
    while (is_white(**next))
        ++*next;
    return (**next == '-' || **next == '+') && *(*next)++ == '-';
}

static inline u64 parse_digits(const char *next, u64 most)
{
    u64 value = 0;
    for (; is_digit(*next); next++)
        value = value > (most - (u64)(*next - '0')) / 10 ? most : value * 10 + (u64)(*next - '0');
    return value;
}

/* Integers saturate, as they do from floats. */
static inline u64 parse_u64(const char *next)
{
    return parse_sign(&next) ? 0 : parse_digits(next, UINT64_MAX);
}

static inline i64 parse_i64(const char *next)
{
    bool is_negative = parse_sign(&next);
    u64 size = parse_digits(next, (u64)INT64_MAX + is_negative);
    return (i64)(is_negative ? -size : size);
}

static inline f64 parse_f64(const char *next)
{
    /* No double, and no tie between two, has more digits. */
    enum { MAX_DIGITS = 770 };
    f64 sign = parse_sign(&next) ? -1 : 1;
    if (*next > '9')
        return *next == 'i' || *next == 'I' ? sign * __builtin_inf() : __builtin_nan("");
    char text[MAX_DIGITS + 1 + NUMERAL_WIDTH];
    int count = 0;
    i64 exponent = 0;
    for (bool is_fraction = false; is_digit(*next) || *next == '.'; next++) {
        exponent -= is_fraction;
        is_fraction |= *next == '.';
        if (*next == '.' || (count == 0 && *next == '0'))
            continue;
        if (count < MAX_DIGITS) {
            text[count++] = *next;
        } else {
            exponent++;
            if (*next != '0')
                text[count - 1] |= 1; /* no longer a tie */
        }
    }
    if (*next == 'e' || *next == 'E') {
        next++;
        bool is_negative = parse_sign(&next);
        exponent += (is_negative ? -1 : 1) * (i64)parse_digits(next, INT64_MAX / 2);
    }
    text[count++] = 'e';
    print_i64(text + count, exponent);
    return sign * strtod(text, NULL);
}

/* The first takes numbers, and fills each row up with NULs. The second takes strings. */
#define NUMERAL_ROUTINES(T)                                                                       \
    static inline void text_print_##T(const TextCall *call, i64 row)                              \
    {                                                                                             \
        char *text = __builtin_memset((char *)call->out + row * NUMERAL_WIDTH, 0, NUMERAL_WIDTH); \
        print_##T(text, ((const T *)call->in[0].data)[row]);                                      \
    }                                                                                             \
    static inline void text_parse_##T(const TextCall *call, i64 row)                              \
    {                                                                                             \
        ((T *)call->out)[row] = parse_##T(string_at(call->in, row));                              \
    }

NUMERAL_ROUTINES(f64)
NUMERAL_ROUTINES(i64)
NUMERAL_ROUTINES(u64)

#endif
