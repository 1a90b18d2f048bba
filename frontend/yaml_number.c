#include "frontend/yaml_number.h"

#include <float.h>
#include <math.h>

static bool is_word(const char *text, const char *word)
{
    return g_ascii_strcasecmp(text, word) == 0;
}

static bool parse_integer(const char *digits, Number *number)
{
    unsigned base = 10;
    if (g_str_has_prefix(digits, "0x") || g_str_has_prefix(digits, "0o")) {
        base = digits[1] == 'x' ? 16 : 8;
        digits += 2;
    }
    guint64 magnitude = 0;
    number->is_integer = g_ascii_isxdigit(*digits) &&
                         g_ascii_string_to_unsigned(digits, base, 0, G_MAXUINT64, &magnitude, NULL);
    number->magnitude = magnitude;
    number->real = (double)magnitude;
    return number->is_integer;
}

static bool parse_real(const char *digits, Number *number)
{
    const char *word = digits + (*digits == '.');
    if (is_word(word, "inf") || is_word(word, "infinity") || is_word(word, "nan")) {
        number->real = is_word(word, "nan") ? NAN : INFINITY;
        return true;
    }
    if (!g_ascii_isdigit(*word))
        return false;
    char *end = NULL;
    number->real = g_ascii_strtod(digits, &end);
    number->is_overflow = isinf(number->real);
    return !*end;
}

bool number_parse(const char *text, Number *number)
{
    if (is_word(text, "true") || is_word(text, "false"))
        text = is_word(text, "true") ? "1" : "0";
    *number = (Number){ .is_negative = *text == '-' };
    const char *digits = text + (*text == '-' || *text == '+');
    if (!parse_integer(digits, number) && !parse_real(digits, number))
        return false;
    number->real = copysign(number->real, number->is_negative ? -1 : 1);
    return true;
}

bool number_to_int(const Number *number, int64_t *value)
{
    *value = (int64_t)(number->is_negative ? -number->magnitude : number->magnitude);
    return number->is_integer && number->magnitude <= (uint64_t)INT64_MAX + number->is_negative;
}

NumberText number_format(double value, bool is_single)
{
    NumberText result;
    if (!isfinite(value)) {
        g_snprintf(result.text, sizeof result.text, "%s.%s", signbit(value) ? "-" : "",
                   isnan(value) ? "nan" : "inf");
        return result;
    }
    for (int digits = FLT_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        char format[16];
        g_snprintf(format, sizeof format, "%%.%dg", digits);
        g_ascii_formatd(result.text, sizeof result.text, format, value);
        double read = g_ascii_strtod(result.text, NULL);
        if (is_single ? (float)read == (float)value : read == value)
            break;
    }
    if (!strpbrk(result.text, ".e"))
        g_strlcat(result.text, ".0", sizeof result.text);
    return result;
}
