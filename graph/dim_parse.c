/* Reads a Dim from text. Each function stands under its rule of the grammar. */
#include "graph/dim_terms.h"
#include "graph/error.h"

#include <errno.h>
#include <string.h>

/* Products of sums multiply out, so a short text could otherwise ask for a huge polynomial. */
enum { MAX_FACTORS = 512, MAX_TERMS = 64, MAX_DEGREE = 64 };

typedef struct Parser {
    const char *next;
    int factors;
    bool failed;
    SymbolMap *map;
    void *context;
} Parser;

/* Mapped at once, since the range of a symbol decides how its expressions simplify. */
static Dim named(const Parser *parser, const char *name)
{
    return parser->map ? parser->map(dim_symbol(name), parser->context) : dim_symbol(name);
}

static Dim parse_sum(Parser *parser);

static bool accept(Parser *parser, char sign)
{
    while (g_ascii_isspace(*parser->next))
        parser->next++;
    if (parser->failed || *parser->next != sign)
        return false;
    parser->next++;
    return true;
}

static Dim parse_sum_until(Parser *parser, char end)
{
    Dim dim = parse_sum(parser);
    parser->failed |= !accept(parser, end);
    return dim;
}

/* After the opening quote. Two quotes stand for one. */
static Dim parse_quoted_name(Parser *parser)
{
    g_autoptr(GString) name = g_string_new(NULL);
    for (; *parser->next; parser->next++) {
        if (*parser->next == '\'' && *++parser->next != '\'')
            return named(parser, name->str);
        g_string_append_c(name, *parser->next);
    }
    parser->failed = true;
    return dim_of(0);
}

/* factor = "-" factor | "(" sum ")" | number | name | ("min" | "max") "(" sum "," sum ")" */
static Dim parse_factor(Parser *parser)
{
    parser->failed |= ++parser->factors > MAX_FACTORS;
    if (accept(parser, '-'))
        return dim_negate(parse_factor(parser));
    if (accept(parser, '('))
        return parse_sum_until(parser, ')');
    if (accept(parser, '\''))
        return parse_quoted_name(parser);
    if (g_ascii_isdigit(*parser->next)) {
        char *end = NULL;
        int64_t value = g_ascii_strtoll(parser->next, &end, 10);
        parser->failed |= errno == ERANGE;
        parser->next = end;
        return dim_of(value);
    }

    g_autofree char *name = g_strndup(parser->next, identifier_length(parser->next));
    parser->failed |= !*name;
    parser->next += strlen(name);
    bool is_min = strcmp(name, "min") == 0;
    if (!(is_min || strcmp(name, "max") == 0) || !accept(parser, '('))
        return named(parser, name);
    Dim left = parse_sum_until(parser, ',');
    Dim right = parse_sum_until(parser, ')');
    return is_min ? dim_min(left, right) : dim_max(left, right);
}

static Dim parse_divisor(Parser *parser)
{
    Dim divisor = parse_factor(parser);
    parser->failed |= dim_is(divisor, 0);
    return divisor;
}

/* product = factor (("*" | "/" | "%") factor)* */
static Dim parse_product(Parser *parser)
{
    Dim dim = parse_factor(parser);
    for (;;) {
        int terms = dim_term_count(dim);
        parser->failed |=
            terms > MAX_TERMS || (terms > 0 && dim.sum->terms[terms - 1].atom->degree > MAX_DEGREE);
        if (accept(parser, '*'))
            dim = dim_mul(dim, parse_factor(parser));
        else if (accept(parser, '/'))
            dim = dim_div(dim, parse_divisor(parser));
        else if (accept(parser, '%'))
            dim = dim_mod(dim, parse_divisor(parser));
        else
            return dim;
    }
}

/* sum = product (("+" | "-") product)* */
static Dim parse_sum(Parser *parser)
{
    Dim dim = parse_product(parser);
    for (;;) {
        parser->failed |= dim_term_count(dim) > MAX_TERMS;
        if (accept(parser, '+'))
            dim = dim_add(dim, parse_product(parser));
        else if (accept(parser, '-'))
            dim = dim_sub(dim, parse_product(parser));
        else
            return dim;
    }
}

bool dim_parse(const char *text, SymbolMap *map, void *context, Dim *dim, GError **error)
{
    Parser parser = { text, 0, false, map, context };
    errno = 0;
    *dim = parse_sum(&parser);
    if (!parser.failed && !*parser.next)
        return true;
    return compile_error(error, COMPILE_ERROR_INVALID,
                         "\"%s\" is not a dimension\n"
                         "  hint: write a whole number, a name, or a short expression such as "
                         "2*n + 1",
                         text);
}
