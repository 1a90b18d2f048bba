/* Dims as text: for people, for the YAML form, and as C. */
#include "graph/dim_terms.h"
#include "graph/error.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

typedef enum Syntax { SYNTAX_PLAIN, SYNTAX_C } Syntax;

static void print_dim(GString *text, Dim dim, Syntax syntax);

static size_t identifier_length(const char *text)
{
    size_t length = 0;
    while (text[length] == '_' || g_ascii_isalpha(text[length]) ||
           (length > 0 && g_ascii_isdigit(text[length])))
        length++;
    return length;
}

static void print_name(GString *text, const char *name)
{
    if (*name && identifier_length(name) == strlen(name)) {
        g_string_append(text, name);
        return;
    }
    g_autoptr(GString) quoted = g_string_new(name);
    g_string_replace(quoted, "'", "''", 0);
    g_string_append_printf(text, "'%s'", quoted->str);
}

static void print_call(GString *text, const char *function, const Atom *atom, Syntax syntax)
{
    g_string_append_printf(text, "%s(", function);
    print_dim(text, atom->left, syntax);
    g_string_append(text, ", ");
    print_dim(text, atom->right, syntax);
    g_string_append_c(text, ')');
}

static void print_operand(GString *text, Dim dim, Syntax syntax)
{
    bool simple = dim_is_static(dim) ? dim.constant >= 0
                                     : dim.constant == 0 && dim.sum->count == 1 &&
                                           dim.sum->terms[0].coefficient == 1 &&
                                           dim.sum->terms[0].atom->kind != ATOM_DIV &&
                                           dim.sum->terms[0].atom->kind != ATOM_PRODUCT;
    g_string_append(text, simple ? "" : "(");
    print_dim(text, dim, syntax);
    g_string_append(text, simple ? "" : ")");
}

static void print_infix(GString *text, const char *sign, Dim left, Dim right, Syntax syntax)
{
    print_operand(text, left, syntax);
    g_string_append_printf(text, syntax == SYNTAX_C ? " %s " : "%s", sign);
    print_operand(text, right, syntax);
}

static void print_atom(GString *text, const Atom *atom, Syntax syntax)
{
    switch (atom->kind) {
    case ATOM_SYMBOL:
    case ATOM_INDEX:
        if (syntax == SYNTAX_C)
            g_string_append(text, atom->name);
        else
            print_name(text, atom->name);
        break;
    case ATOM_MIN:
        print_call(text, syntax == SYNTAX_C ? "index_min" : "min", atom, syntax);
        break;
    case ATOM_MAX:
        print_call(text, syntax == SYNTAX_C ? "index_max" : "max", atom, syntax);
        break;
    case ATOM_PRODUCT:
        print_infix(text, "*", atom->left, atom->right, syntax);
        break;
    case ATOM_DIV:
        /* C's own division truncates. */
        if (syntax == SYNTAX_C && (dim_range(atom->left).low < 0 || dim_range(atom->right).low < 0))
            print_call(text, "floor_div", atom, syntax);
        else if (syntax == SYNTAX_C && !dim_is_static(atom->right))
            print_call(text, "natural_div", atom, syntax);
        else
            print_infix(text, "/", atom->left, atom->right, syntax);
        break;
    }
}

/* Prints the sign that joins `value` to what came before, and returns its magnitude. */
static uint64_t print_sign(GString *text, int64_t value, bool first)
{
    if (value < 0)
        g_string_append(text, first ? "-" : " - ");
    else if (!first)
        g_string_append(text, " + ");
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

static void print_dim(GString *text, Dim dim, Syntax syntax)
{
    for (int i = 0; i < dim_term_count(dim); i++) {
        Term term = dim.sum->terms[i];
        uint64_t magnitude = print_sign(text, term.coefficient, i == 0);
        if (magnitude != 1)
            g_string_append_printf(text, "%" PRIu64 "%s", magnitude,
                                   syntax == SYNTAX_C ? " * " : "*");
        if (term.coefficient == 1)
            print_atom(text, term.atom, syntax);
        else
            print_operand(text, dim_from_term((Term){ 1, term.atom }), syntax);
    }
    if (dim.constant != 0 || dim_is_static(dim))
        g_string_append_printf(text, "%" PRIu64, print_sign(text, dim.constant, !dim.sum));
}

static char *format(Dim dim, Syntax syntax)
{
    GString *text = g_string_new(NULL);
    print_dim(text, dim, syntax);
    return g_string_free(text, FALSE);
}

char *dim_to_string(Dim dim)
{
    return format(dim, SYNTAX_PLAIN);
}

char *dim_to_c(Dim dim)
{
    return format(dim, SYNTAX_C);
}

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

bool dim_parse(const char *text, Dim *dim, GError **error)
{
    return dim_parse_with(text, NULL, NULL, dim, error);
}

bool dim_parse_with(const char *text, SymbolMap *map, void *context, Dim *dim, GError **error)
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
