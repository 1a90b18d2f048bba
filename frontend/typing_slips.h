/* Characters that look right in a text file and are not, as editors and web pages put them in. */
#ifndef FRONTEND_TYPING_SLIPS_H
#define FRONTEND_TYPING_SLIPS_H

#include <glib.h>

/* The first in `text` but a tab, as "curly quotes; type straight ones", or NULL. */
const char *typing_slip_in(const char *text);
/* Adds a hint to an error that starts with "line:", if that line or the one before has one. */
void hint_at_typing_slip(const char *text, size_t size, GError **error);

#endif
