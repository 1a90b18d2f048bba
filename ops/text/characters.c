#include "ops/text/characters.h"

#include "kernels/text.h"

#include <string.h>

GArray *set_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(CharacterRange));
}

bool set_holds(const GArray *set, int32_t point)
{
    for (guint i = 0; i < set->len; i++) {
        const CharacterRange *range = &g_array_index(set, CharacterRange, i);
        if (range->first <= point && point <= range->last)
            return true;
    }
    return false;
}

void set_add(GArray *set, int32_t first, int32_t last)
{
    CharacterRange *latest = set->len ? &g_array_index(set, CharacterRange, set->len - 1) : NULL;
    if (latest && latest->last + 1 == first)
        latest->last = last;
    else
        g_array_append_val(set, ((CharacterRange){ first, last }));
}

static int compare_ranges(const void *a, const void *b)
{
    return ((const CharacterRange *)a)->first - ((const CharacterRange *)b)->first;
}

void set_merge(GArray *set, GArray *other, bool is_negated)
{
    if (!is_negated) {
        g_array_append_vals(set, other->data, other->len);
        return;
    }
    g_array_sort(other, compare_ranges);
    int32_t next = 0;
    for (guint i = 0; i < other->len; i++) {
        const CharacterRange *range = &g_array_index(other, CharacterRange, i);
        if (next < range->first)
            set_add(set, next, range->first - 1);
        next = MAX(next, range->last + 1);
    }
    if (next <= LAST_CHARACTER)
        set_add(set, next, LAST_CHARACTER);
}

/* Turkish has an I with a dot and an i without one, and Unicode folds neither. */
static int32_t folded(int32_t point)
{
    bool is_turkish = point == 0x130 || point == 0x131;
    return is_turkish ? point : (int32_t)g_unichar_tolower(g_unichar_toupper(point));
}

void set_fold_case(GArray *set)
{
    for (int pass = 0; pass < 2; pass++) {
        for (int32_t point = 1; point <= LAST_CASED_CHARACTER; point++) {
            int32_t other = folded(point), from = pass ? other : point, to = pass ? point : other;
            if (from != to && set_holds(set, from) && !set_holds(set, to))
                set_add(set, to, to);
        }
    }
}

void character_map_add(GArray *map, int32_t first, int32_t value)
{
    if (first < ASCII_CHARACTERS || value != g_array_index(map, int32_t, map->len - 1))
        g_array_append_vals(map, ((int32_t[]){ first, value }), 2);
}

bool set_add_ascii_class(GArray *set, const char *name)
{
    /* Pairs of a first and a last character. No string holds a NUL. */
    static const char *const classes[][2] = {
        { "alnum", "09AZaz" },
        { "alpha", "AZaz" },
        { "ascii", "\1\177" },
        { "blank", "\t\t  " },
        { "cntrl", "\1\37\177\177" },
        { "digit", "09" },
        { "graph", "!~" },
        { "lower", "az" },
        { "print", " ~" },
        { "punct", "!/:@[`{~" },
        { "space", "\t\r  " },
        { "upper", "AZ" },
        { "word", "09AZaz__" },
        { "xdigit", "09AFaf" },
        { "\\d", "09" },
        { "\\s", "\t\n\f\r  " },
        { "\\w", "09AZaz__" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(classes); i++) {
        if (strcmp(name, classes[i][0]) != 0)
            continue;
        for (const char *pair = classes[i][1]; *pair; pair += 2)
            set_add(set, pair[0], pair[1]);
        return true;
    }
    return false;
}

/* GRegex knows the names. It is asked once for each run of characters that are alike. */
bool set_add_unicode_class(GArray *set, const char *name)
{
    bool is_script = (strlen(name) > 2 && strcmp(name, "Any") != 0) || strcmp(name, "Yi") == 0;
    g_autofree char *pattern = g_strdup_printf("\\p{%s%s}", is_script ? "sc:" : "", name);
    g_autoptr(GRegex) regex = g_ascii_isupper(*name) ? g_regex_new(pattern, 0, 0, NULL) : NULL;
    bool is_member = false;
    for (int32_t point = 1, previous = -1; regex && point <= LAST_CHARACTER; point++) {
        GUnicodeType type = g_unichar_type(point);
        bool has_script = type != G_UNICODE_UNASSIGNED && type != G_UNICODE_PRIVATE_USE;
        int32_t traits = (int32_t)type + (has_script ? g_unichar_get_script(point) << 8 : 0);
        if (traits != previous) {
            char text[8] = { 0 };
            g_unichar_to_utf8(point, text);
            /* RE2 does not count what is unassigned among the "other" characters. */
            is_member = type != G_UNICODE_SURROGATE && g_regex_match(regex, text, 0, NULL) &&
                        (type != G_UNICODE_UNASSIGNED || strcmp(name, "Any") == 0);
        }
        previous = traits;
        if (is_member)
            set_add(set, point, point);
    }
    return regex != NULL;
}
