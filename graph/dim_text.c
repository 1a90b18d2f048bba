/* Dims as text: for people, for the YAML form, and as C. */
#include "graph/dim_terms.h"

#include <inttypes.h>
#include <string.h>

typedef enum Syntax { SYNTAX_PLAIN, SYNTAX_C } Syntax;

static void print_dim(GString *text, Dim dim, Syntax syntax);

size_t identifier_length(const char *text)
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
    bool simple = dim_is_static(dim)
                      ? dim.constant >= 0
                      : dim_equal(dim, lone(atom_of(dim))) && atom_of(dim)->kind != ATOM_DIV &&
                            atom_of(dim)->kind != ATOM_PRODUCT;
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
            print_operand(text, lone(term.atom), syntax);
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
