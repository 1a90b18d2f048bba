/* The values of flags, as text, tidied of what shells and editors leave around them. */
#ifndef ATC_FLAGS_H
#define ATC_FLAGS_H

#include "atc/flag_table.h"
#include "graph/error.h"

/* From a Flag to its text. */
typedef GHashTable Flags;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Flags, g_hash_table_unref)

Flags *flags_new(void);
/* The flag as people write it, with dashes for underscores too. Fails with a suggestion. */
const Flag *flag_lookup(const char *written, GError **error);
/* NULL removes the value. "" stands for the default, and so overrides a job file. */
void flags_set(Flags *flags, const Flag *flag, const char *value);
/* Copies every value of `others`. */
void flags_override(Flags *flags, const Flags *others);
/* Takes --name=value, --name value, and both with one dash. The last value of a flag counts,
 * except that lists of paths add up. */
bool flags_set_arguments(Flags *flags, int count, const char *const *arguments, GError **error);

/* NULL if the flag, which must exist, has its default. */
const char *flags_get(const Flags *flags, const char *name);
bool flags_is_on(const Flags *flags, const char *name);
/* NULL also if a flag that may stand alone was given as a switch. */
const char *flags_get_path(const Flags *flags, const char *name);

/* Checks values against the table, and adds a line to `notes` for what will have no effect. */
bool flags_check(const Flags *flags, GString *notes, GError **error);

/* Adds a hint if `error` is about a flag whose value has a character that only looks right. */
void flags_hint_at_slip(const Flags *flags, GError *error);

/* The items of a list, without the blanks around each and without empty ones at the end. */
GStrv split_list(const char *text, const char *separators);

/* Sets an error about a flag, and yields false. */
#define flag_error(error, ...) compile_error(error, COMPILE_ERROR_OPTION, __VA_ARGS__)

#endif
