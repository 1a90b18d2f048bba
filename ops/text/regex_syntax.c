#include "ops/text/regex_syntax.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_COUNT = 1000, MAX_DEPTH = 200 };
/* In the order of their letters. */
enum { IGNORES_CASE = 1, HAS_LINES = 2, DOT_TAKES_NEWLINE = 4 };
static const char flag_letters[] = "imsU";

typedef struct Parser {
    const char *next;
    unsigned flags;
    int depth;
    GPtrArray *terms;
    const char *problem, *place; /* the first */
} Parser;

/* Skips to the end, so that every loop stops. */
static int32_t refuse(Parser *p, const char *problem)
{
    if (!p->problem) {
        p->problem = problem;
        p->place = p->next;
    }
    p->next += strlen(p->next);
    return 0;
}

static bool take(Parser *p, const char *text)
{
    bool found = g_str_has_prefix(p->next, text);
    p->next += found ? strlen(text) : 0;
    return found;
}

static int32_t take_character(Parser *p)
{
    if (!*p->next)
        return refuse(p, "it ends too soon");
    gunichar character = g_utf8_get_char(p->next);
    p->next = g_utf8_next_char(p->next);
    return (int32_t)character;
}

/* The text before `end`, which is taken too. */
static char *take_until(Parser *p, const char *end)
{
    const char *start = p->next, *found = strstr(start, end);
    if (found)
        p->next = found + strlen(end);
    else
        refuse(p, "a name is not closed");
    return g_strndup(start, found ? (size_t)(found - start) : 0);
}

/* -1 if there are fewer digits than `least`. */
static int32_t take_number(Parser *p, int base, int least, int most)
{
    int32_t number = 0, count = 0;
    for (; count < most && g_ascii_isxdigit(*p->next) && g_ascii_xdigit_value(*p->next) < base;
         count++)
        number = MIN(number, LAST_CHARACTER) * base + g_ascii_xdigit_value(*p->next++);
    return count < least ? -1 : number;
}

static Term *new_term(const Parser *p, TermKind kind)
{
    Term *term = g_new(Term, 1);
    *term = (Term){ kind, set_new(), .parts = g_ptr_array_new() };
    g_ptr_array_add(p->terms, term);
    return term;
}

static void free_term(void *pointer)
{
    Term *term = pointer;
    g_array_unref(term->set);
    g_ptr_array_unref(term->parts);
    g_free(term);
}

/* literal = character | "\" (octal | "x" hex | control letter | punctuation) */
static int32_t parse_literal(Parser *p)
{
    static const char letters[] = "afnrtv", controls[] = "\a\f\n\r\t\v";
    if (!take(p, "\\"))
        return take_character(p);
    const char *at = p->next;
    if (*at == '0' || (*at >= '1' && *at <= '7' && at[1] >= '0' && at[1] <= '7'))
        return take_number(p, 8, 1, 3);
    if (take(p, "x")) {
        bool is_braced = take(p, "{");
        int32_t point = take_number(p, 16, is_braced ? 1 : 2, is_braced ? G_MAXINT : 2);
        bool is_valid = point >= 0 && point <= LAST_CHARACTER && (!is_braced || take(p, "}"));
        return is_valid ? point : refuse(p, "\\x names no character");
    }
    if (*at && strchr(letters, *at))
        return controls[strchr(letters, *p->next++) - letters];
    if (g_ascii_isalnum(*at) || (*at & 0x80))
        return refuse(p, "this escape is not supported");
    return take_character(p);
}

static void add_members(const Parser *p, GArray *set, GArray *members, bool is_negated)
{
    if (p->flags & IGNORES_CASE)
        set_fold_case(members);
    set_merge(set, members, is_negated);
}

/* class = "\" [dswDSW] | "\" [pP] (letter | "{" "^"? name "}") | "[:" "^"? name ":]" */
static bool parse_class(Parser *p, GArray *set, bool is_in_brackets)
{
    g_autoptr(GArray) members = set_new();
    g_autofree char *name = NULL;
    char letter = p->next[0] == '\\' ? p->next[1] : '\0';
    bool is_negated = g_ascii_isupper(letter), is_known = false;
    if (letter && strchr("dswDSW", letter)) {
        p->next += 2;
        is_known = set_add_ascii_class(members, (char[]){ '\\', g_ascii_tolower(letter), '\0' });
    } else if (take(p, "\\p") || take(p, "\\P")) {
        is_negated ^= g_str_has_prefix(p->next, "{^");
        name = take(p, "{^") || take(p, "{") ? take_until(p, "}")
                                             : g_strnfill(1, (char)take_character(p));
        is_known = set_add_unicode_class(members, name);
    } else if (is_in_brackets && strstr(p->next, ":]") && take(p, "[:")) {
        is_negated = take(p, "^");
        name = take_until(p, ":]");
        is_known = set_add_ascii_class(members, name);
    } else {
        return false;
    }
    if (!is_known)
        refuse(p, "there is no such class of characters");
    add_members(p, set, members, is_negated);
    return true;
}

/* brackets = "[" "^"? (class | literal ("-" literal)?)+ "]" */
static void parse_brackets(Parser *p, GArray *set)
{
    g_autoptr(GArray) members = set_new();
    bool is_negated = take(p, "^");
    do {
        if (parse_class(p, members, true))
            continue;
        int32_t first = parse_literal(p), last = first;
        if (!g_str_has_prefix(p->next, "-]") && take(p, "-"))
            last = parse_literal(p);
        if (last < first)
            refuse(p, "a range runs backward");
        set_add(members, first, last);
    } while (!p->problem && !take(p, "]"));
    add_members(p, set, members, is_negated);
}

static Term *literal_term(const Parser *p, int32_t point)
{
    Term *term = new_term(p, TERM_SET);
    set_add(term->set, point, point);
    if (p->flags & IGNORES_CASE)
        set_fold_case(term->set);
    return term;
}

static void parse_flags(Parser *p)
{
    bool clears = false;
    for (; *p->next != ':' && *p->next != ')' && !p->problem; take_character(p)) {
        const char *letter = *p->next ? strchr(flag_letters, *p->next) : NULL;
        unsigned flag = letter ? 1U << (letter - flag_letters) : 0;
        if (!letter && (clears || *p->next != '-'))
            refuse(p, "this kind of group is not supported");
        clears |= !letter;
        p->flags = clears ? p->flags & ~flag : p->flags | flag;
    }
}

static Term *parse_choice(Parser *p);

/* group = "(" ("?P<" name ">" | "?<" name ">" | "?" flags ":")? choice ")" | "(?" flags ")"
 * The last form gives NULL, and its flags last to the end of the group around it. */
static Term *parse_group(Parser *p)
{
    unsigned outer = p->flags;
    bool looks_back = g_str_has_prefix(p->next, "?<=") || g_str_has_prefix(p->next, "?<!");
    if (!looks_back && (take(p, "?P<") || take(p, "?<"))) {
        g_free(take_until(p, ">"));
    } else if (take(p, "?")) {
        parse_flags(p);
        if (take_character(p) == ')')
            return NULL;
    }
    if (++p->depth > MAX_DEPTH)
        refuse(p, "groups are nested too deeply");
    Term *term = parse_choice(p);
    if (!take(p, ")"))
        refuse(p, "a group is not closed");
    p->depth--;
    p->flags = outer;
    return term;
}

/* atom = group | condition | "." | brackets | class | literal */
static Term *parse_atom(Parser *p)
{
    static const char *const conditions[] = { "\\A", "\\z", "^", "$", "\\b", "\\B" };
    if (take(p, "("))
        return parse_group(p);
    for (Condition i = AT_START; i <= AT_NO_WORD_EDGE; i++) {
        if (!take(p, conditions[i]))
            continue;
        Term *term = new_term(p, TERM_CONDITION);
        bool is_of_line = i == AT_LINE_START || i == AT_LINE_END;
        term->condition = is_of_line && !(p->flags & HAS_LINES) ? i - AT_LINE_START : i;
        return term;
    }
    Term *term = new_term(p, TERM_SET);
    if (take(p, ".")) {
        set_add(term->set, 0, p->flags & DOT_TAKES_NEWLINE ? '\n' : '\n' - 1);
        set_add(term->set, '\n' + 1, LAST_CHARACTER);
    } else if (take(p, "[")) {
        parse_brackets(p, term->set);
    } else if (!parse_class(p, term->set, false)) {
        return literal_term(p, parse_literal(p));
    }
    return term;
}

/* counts = "*" | "+" | "?" | "{" number ("," number?)? "}". Any other brace is a literal. */
static bool parse_counts(Parser *p, int *least, int *most)
{
    const char *start = p->next;
    *least = *start == '+';
    *most = *start == '?' ? 1 : -1;
    if (take(p, "*") || take(p, "+") || take(p, "?"))
        return true;
    if (take(p, "{")) {
        *least = take_number(p, 10, 1, G_MAXINT);
        *most = take(p, ",") ? take_number(p, 10, 1, G_MAXINT) : *least;
        if (*least >= 0 && take(p, "}"))
            return true;
    }
    p->next = start;
    return false;
}

/* series = (atom (counts "?"?)? | "\Q" text "\E")* */
static Term *parse_series(Parser *p)
{
    Term *series = new_term(p, TERM_SERIES);
    GPtrArray *parts = series->parts;
    for (bool may_repeat = false; *p->next && *p->next != '|' && *p->next != ')';) {
        int least = 0, most = 0;
        if (parse_counts(p, &least, &most)) {
            if (!may_repeat || MAX(least, most) > MAX_COUNT || (most >= 0 && most < least)) {
                refuse(p, may_repeat ? "a count is out of range" : "there is nothing to repeat");
                break;
            }
            Term *repeat = new_term(p, TERM_REPEAT);
            repeat->least = least;
            repeat->most = most;
            g_ptr_array_add(repeat->parts, parts->pdata[parts->len - 1]);
            parts->pdata[parts->len - 1] = repeat;
            take(p, "?");
            may_repeat = false;
        } else if (take(p, "\\Q")) {
            for (; *p->next && !take(p, "\\E"); may_repeat = true)
                g_ptr_array_add(parts, literal_term(p, take_character(p)));
        } else {
            Term *atom = parse_atom(p);
            may_repeat = atom != NULL;
            if (atom)
                g_ptr_array_add(parts, atom);
        }
    }
    return series;
}

/* choice = series ("|" series)* */
static Term *parse_choice(Parser *p)
{
    Term *choice = new_term(p, TERM_CHOICE);
    do
        g_ptr_array_add(choice->parts, parse_series(p));
    while (take(p, "|"));
    return choice;
}

GPtrArray *regex_parse(const char *pattern, GError **error)
{
    g_autoptr(GPtrArray) terms = g_ptr_array_new_with_free_func(free_term);
    g_autofree char *text = g_utf8_make_valid(pattern, -1);
    Parser parser = { .next = text, .terms = terms };
    parse_choice(&parser);
    if (*parser.next)
        refuse(&parser, "a parenthesis closes no group");
    if (!parser.problem)
        return g_steal_pointer(&terms);
    g_set_error(error, COMPILE_ERROR, COMPILE_ERROR_INVALID,
                "after %ld characters, %s\n"
                "  hint: use RE2's syntax, which has no backreferences or lookaround",
                g_utf8_pointer_to_offset(text, parser.place), parser.problem);
    return NULL;
}
