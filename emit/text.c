#include "emit/text.h"

#include "graph/dim_condition.h"
#include "graph/types.h"

#include <inttypes.h>
#include <math.h>

enum { INDENT = 4, MAX_IDENTIFIER = 40, MAX_COMMENT_NAME = 200, BYTES_PER_LINE = 256 };

Text *text_new(DimSet *symbols)
{
    Text *text = g_new(Text, 1);
    *text = (Text){ g_string_new(NULL), .symbols = symbols, .pieces = g_string_chunk_new(1024) };
    return text;
}

Text *text_new_for_kernel(DimSet *symbols)
{
    Text *text = text_new(symbols);
    text->adds_symbols = true;
    return text;
}

void text_free(Text *text)
{
    g_string_free(text->string, TRUE);
    g_string_chunk_free(text->pieces);
    g_free(text);
}

G_GNUC_PRINTF(3, 0)
static void append_line(Text *text, const char *end, const char *format, va_list arguments)
{
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    g_string_append_printf(text->string, "%*s%s%s\n", *line ? text->depth * INDENT : 0, "", line,
                           end);
}

void text_line(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append_line(text, "", format, arguments);
    va_end(arguments);
}

void text_open(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append_line(text, text->depth == 0 ? "\n{" : " {", format, arguments);
    va_end(arguments);
    text->depth++;
}

void text_close(Text *text)
{
    text->depth--;
    text_line(text, "}");
}

void text_close_to(Text *text, int depth)
{
    while (text->depth > depth)
        text_close(text);
}

const char *piece(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *fragment = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert(text->pieces, fragment);
}

static Dim c_symbol(Dim symbol, void *context)
{
    Text *text = context;
    if (text->adds_symbols)
        dim_set_add(text->symbols, symbol);
    int number = dim_set_find(text->symbols, symbol);
    g_assert(number >= 0);
    if (text->locals)
        dim_list_add(text->locals, symbol);
    return dim_bounded_symbol(piece(text, text->locals ? "s%d" : "sizes[%d]", number),
                              dim_range(symbol));
}

const char *c_dim(Text *text, Dim dim)
{
    if (!dim_is(text->replaced, 0))
        dim = dim_substitute(dim, text->replaced, text->replacement);
    g_autofree char *expression = dim_to_c(dim_map_symbols(dim, c_symbol, text));
    return piece(text, "%s", expression);
}

const char *c_is_zero(Text *text, Dim dim)
{
    g_autofree char *condition = dim_condition_to_c(dim_map_symbols(dim, c_symbol, text));
    return piece(text, "(%s)", condition);
}

static const char *float_literal(Text *text, double value, bool is_f32)
{
    const char *sign = signbit(value) ? "-" : "", *suffix = is_f32 ? "f" : "";
    if (isnan(value))
        return piece(text, "%s__builtin_nan%s(\"\")", sign, suffix);
    if (isinf(value))
        return piece(text, "%s__builtin_inf%s()", sign, suffix);
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, is_f32 ? "%.9g" : "%.17g", value);
    return piece(text, "%s%s%s", digits, strpbrk(digits, ".e") ? "" : ".0", suffix);
}

const char *c_literal(Text *text, const Tensor *scalar)
{
    if (type_in(scalar->type, FULL_FLOATS))
        return float_literal(text, tensor_get_float(scalar, 0), scalar->type == OM2_F32);
    if (type_in(scalar->type, HALF_FLOATS))
        return piece(text, "%#" PRIx16, *(const uint16_t *)scalar->data);
    if (type_in(scalar->type, SMALL_TYPES))
        return piece(text, "%#" PRIx8, *(const uint8_t *)scalar->data);
    if (scalar->type == OM2_U64)
        return piece(text, "%" PRIu64 "u", *(const uint64_t *)scalar->data);
    int64_t value = tensor_get_int(scalar, 0);
    return value == INT64_MIN ? "INT64_MIN" : piece(text, "%" PRId64, value);
}

/* Octal escapes end after three digits, and an escaped question mark starts no trigraph. */
const char *c_bytes(Text *text, const void *bytes, size_t size)
{
    g_autoptr(GString) literal = g_string_new("\"");
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = ((const unsigned char *)bytes)[i];
        if (i > 0 && i % BYTES_PER_LINE == 0)
            g_string_append(literal, "\"\n    \"");
        bool is_plain = g_ascii_isprint(byte) && !strchr("\"\\?", byte);
        g_string_append_printf(literal, is_plain ? "%c" : "\\%03o", byte);
    }
    return piece(text, "%s\"", literal->str);
}

const char *c_string(Text *text, const char *string)
{
    return c_bytes(text, string, string ? strlen(string) : 0);
}

const char *identifier_from(Text *text, const char *name)
{
    g_autoptr(GString) identifier = g_string_new(NULL);
    for (const char *next = name ? name : ""; *next; next++) {
        if (g_ascii_isalnum(*next))
            g_string_append_c(identifier, *next);
        else if (identifier->len > 0 && identifier->str[identifier->len - 1] != '_' && next[1])
            g_string_append_c(identifier, '_');
    }
    /* Paths of modules differ at their ends. */
    return piece(text, "%s",
                 identifier->str + identifier->len - MIN(identifier->len, MAX_IDENTIFIER));
}

const char *comment_from(Text *text, const char *name)
{
    g_autofree char *safe = g_strndup(name ? name : "", MAX_COMMENT_NAME);
    return piece(text, "%s",
                 g_strcanon(safe, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS " _-+.,:/[]()'", '_'));
}

const char *c_type(Om2Type type)
{
    return type == OM2_BOOL ? "boolean" : om2_type_name(type);
}
