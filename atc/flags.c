#include "atc/flags.h"

#include "frontend/files.h"
#include "frontend/spelling.h"
#include "frontend/typing_slips.h"

Flags *flags_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

const Flag *flag_lookup(const char *written, GError **error)
{
    g_autofree char *name = g_strdelimit(g_strdup(written), "-", '_');
    /* Published scripts have this one. */
    const Flag *flag = flag_find(g_str_equal(name, "out_node") ? "out_nodes" : name);
    if (flag)
        return flag;
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    for (int i = 0; (flag = atc_option_info(i)); i++)
        g_ptr_array_add(names, (char *)flag->name);
    (void)flag_error(
        error, "there is no flag --%s\n  hint: %s", escaped_name(written),
        spelling_hint(name, (const char *const *)names->pdata, "atc --help lists the flags"));
    return NULL;
}

/* A script that keeps its command in a variable passes the quotes on. Those around a path keep its
 * blanks, so that any file can be named. */
static char *unquoted(const Flag *flag, const char *text)
{
    size_t length = strlen(text);
    bool is_quoted = length >= 2 && strchr("\"'", text[0]) && text[length - 1] == text[0];
    char *inner = is_quoted ? g_strndup(text + 1, length - 2) : g_strdup(text);
    return flag_is_path(flag) ? inner : g_strstrip(inner);
}

static char *expand_homes(const char *list, char separator)
{
    const char separators[] = { separator, '\0' };
    g_auto(GStrv) paths = g_strsplit_set(list, separators, -1);
    for (char **path = paths; *path; path++) {
        g_autofree char *written = *path;
        *path = expand_home(written);
    }
    return g_strjoinv(separators, paths);
}

static char *tidy_value(const Flag *flag, const char *value)
{
    g_autofree char *stripped = g_strstrip(g_strdup(value));
    g_autofree char *text = unquoted(flag, stripped);
    if (flag_is_path(flag))
        return expand_homes(text, flag_separator(flag));
    bool is_word = flag_is_switch(flag) || strchr(flag->argument, '|');
    return is_word ? g_ascii_strdown(text, -1) : g_steal_pointer(&text);
}

void flags_set(Flags *flags, const Flag *flag, const char *value)
{
    if (value)
        g_hash_table_insert(flags, (Flag *)flag, tidy_value(flag, value));
    else
        g_hash_table_remove(flags, flag);
}

void flags_override(Flags *flags, const Flags *others)
{
    GHashTableIter iterator;
    gpointer flag = NULL, value = NULL;
    g_hash_table_iter_init(&iterator, (Flags *)others);
    while (g_hash_table_iter_next(&iterator, &flag, &value))
        g_hash_table_insert(flags, flag, g_strdup(value));
}

static void set_argument(Flags *flags, const Flag *flag, const char *value)
{
    const char *earlier = flags_get(flags, flag->name);
    char separator = flag_separator(flag);
    g_autofree char *both = earlier && separator && flag_is_path(flag)
                                ? g_strdup_printf("%s%c%s", earlier, separator, value)
                                : NULL;
    flags_set(flags, flag, both ? both : value);
}

/* Not "-1". */
static bool looks_like_flag(const char *argument)
{
    return argument[0] == '-' && (argument[1] == '-' || g_ascii_isalpha(argument[1]));
}

bool flags_set_arguments(Flags *flags, int count, const char *const *arguments, GError **error)
{
    for (int i = 0; i < count; i++) {
        g_autofree char *argument = g_strstrip(g_strdup(arguments[i]));
        if (!*argument)
            continue;
        if (!looks_like_flag(argument) && typing_slip_in(argument))
            return flag_error(error, "\"%s\" is not a flag\n  hint: it has %s",
                              escaped_name(argument), typing_slip_in(argument));
        if (!looks_like_flag(argument))
            return flag_error(error,
                              "\"%s\" is neither a flag nor its value\n"
                              "  hint: write --model=FILE --output=NAME, and put quotes around a "
                              "value that has spaces",
                              escaped_name(argument));
        char *value = strchr(argument, '=');
        if (value)
            *value++ = '\0';
        const Flag *flag = flag_lookup(argument + (argument[1] == '-' ? 2 : 1), error);
        if (!flag)
            return false;
        bool takes_next = !value && i + 1 < count && !looks_like_flag(arguments[i + 1]);
        if (!value && !takes_next && !flag_may_stand_alone(flag))
            return flag_error(error, "--%s has no value\n  hint: write --%s=%s", flag->name,
                              flag->name, flag->argument);
        set_argument(flags, flag, takes_next ? arguments[++i] : value ? value : "1");
    }
    return true;
}

const char *flags_get(const Flags *flags, const char *name)
{
    const Flag *flag = flag_find(name);
    g_assert(flag);
    const char *value = g_hash_table_lookup((Flags *)flags, flag);
    return value && *value ? value : NULL;
}

static bool means_on(const char *word)
{
    return g_strv_contains((const char *const[]){ "1", "true", "yes", "on", NULL }, word);
}

static bool means_off(const char *word)
{
    return g_strv_contains((const char *const[]){ "0", "false", "no", "off", NULL }, word);
}

bool flags_is_on(const Flags *flags, const char *name)
{
    const char *value = flags_get(flags, name);
    g_autofree char *word = value ? g_ascii_strdown(value, -1) : NULL;
    return word && means_on(word);
}

const char *flags_get_path(const Flags *flags, const char *name)
{
    const char *value = flags_get(flags, name);
    g_autofree char *word = value ? g_ascii_strdown(value, -1) : NULL;
    bool is_switch =
        word && flag_may_stand_alone(flag_find(name)) && (means_on(word) || means_off(word));
    return is_switch ? NULL : value;
}

GStrv split_list(const char *text, const char *separators)
{
    GStrv items = g_strsplit_set(text ? text : "", separators, -1);
    for (char **item = items; *item; item++)
        g_strstrip(*item);
    for (guint count = g_strv_length(items); count > 0 && !*items[count - 1]; count--)
        g_clear_pointer(&items[count - 1], g_free);
    return items;
}

static bool is_all_off(const char *value)
{
    g_autofree char *lower = g_ascii_strdown(value, -1);
    g_auto(GStrv) items = split_list(lower, ",");
    bool is_off = true;
    for (char **item = items; *item; item++)
        is_off &= means_off(*item);
    return is_off;
}

static bool check_choice(const Flag *flag, const char *value, GError **error)
{
    g_auto(GStrv) choices = g_strsplit(flag->argument, "|", -1);
    if (!choices[1] || g_strv_contains((const char *const *)choices, value) ||
        (flag_is_switch(flag) && (means_on(value) || means_off(value))))
        return true;
    g_autofree char *list = g_strjoinv(", ", choices);
    return flag_error(error, "--%s=%s is not a value of this flag\n  hint: use one of %s",
                      flag->name, escaped_name(value), list);
}

static bool refuse(const Flag *flag, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(flag->help, "; ", 2);
    return flag_error(error, "--%s cannot be honoured. %s\n  hint: %s", flag->name, parts[0],
                      parts[1]);
}

bool flags_check(const Flags *flags, GString *notes, GError **error)
{
    g_autoptr(GString) idle = g_string_new(NULL);
    for (const FlagGroup *group = flag_groups; group->title; group++) {
        for (const Flag *flag = group->flags; flag->name; flag++) {
            const char *value = flags_get(flags, flag->name);
            if (!value)
                continue;
            if (group->effect == FLAG_HONOURED) {
                if (!check_choice(flag, value, error))
                    return false;
            } else if (group->effect == FLAG_TUNING || is_all_off(value)) {
                g_string_append_printf(idle, " --%s", flag->name);
            } else if (group->effect == FLAG_WARNED) {
                g_string_append_printf(notes, "Warning: --%s has no effect. %s.\n", flag->name,
                                       flag->help);
            } else {
                return refuse(flag, error);
            }
        }
    }
    if (idle->len)
        g_string_append_printf(notes, "Note: these have no effect on a CPU:%s\n", idle->str);
    return true;
}

void flags_hint_at_slip(const Flags *flags, GError *error)
{
    const Flag *flag = NULL;
    for (int i = 0; (flag = atc_option_info(i)); i++) {
        const char *value = flags_get(flags, flag->name);
        const char *slip = value ? typing_slip_in(value) : NULL;
        bool is_blamed = strstr(error->message, flag_is_path(flag) && value ? value : flag->name);
        if (!slip || !is_blamed)
            continue;
        g_autofree char *plain = error->message;
        error->message = g_strdup_printf("%s\n  hint: --%s has %s", plain, flag->name, slip);
    }
}
