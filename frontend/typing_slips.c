#include "frontend/typing_slips.h"

#include <stdbool.h>

static const struct {
    gunichar first, last;
    const char *what;
} slips[] = {
    { '\t', '\t', "a tab; indent with spaces" },
    { '`', '`', "a backquote; remove the ``` lines of Markdown" },
    { 0xa0, 0xa0, "a no-break space; type an ordinary one" },
    { 0x2000, 0x200b, "an unusual or invisible space; type the line again" },
    { 0x2010, 0x2015, "a typographic dash; type -" },
    { 0x2018, 0x201d, "curly quotes; type straight ones" },
    { 0x2212, 0x2212, "a typographic minus; type -" },
    { 0x3000, 0x3000, "a full-width space; type an ordinary one" },
    { 0xff01, 0xff5e, "a full-width character; type it in ASCII" },
};

static const char *describe_slip(gunichar letter)
{
    for (size_t i = 0; i < G_N_ELEMENTS(slips); i++) {
        if (letter >= slips[i].first && letter <= slips[i].last)
            return slips[i].what;
    }
    return NULL;
}

const char *typing_slip_in(const char *text)
{
    const char *slip = NULL;
    for (bool is_valid = g_utf8_validate(text, -1, NULL); is_valid && *text && !slip;
         text = g_utf8_next_char(text))
        slip = *text == '\t' ? NULL : describe_slip(g_utf8_get_char(text));
    return slip;
}

void hint_at_typing_slip(const char *text, size_t size, GError **error)
{
    if (!error || !*error || !g_utf8_validate_len(text, size, NULL))
        return;
    gint64 blamed = g_ascii_strtoll((*error)->message, NULL, 10), line = 1;
    bool in_comment = false;
    for (const char *next = text; next < text + size && line <= blamed;
         next = g_utf8_next_char(next)) {
        line += *next == '\n';
        in_comment = *next == '#' || (in_comment && *next != '\n');
        const char *slip =
            line >= blamed - 1 && !in_comment ? describe_slip(g_utf8_get_char(next)) : NULL;
        if (!slip)
            continue;
        g_autoptr(GError) plain = g_steal_pointer(error);
        g_set_error(error, plain->domain, plain->code,
                    "%s\n  hint: line %" G_GINT64_FORMAT " has %s", plain->message, line, slip);
        return;
    }
}
