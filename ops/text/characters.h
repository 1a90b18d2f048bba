/* Sets of Unicode characters: each a GArray of CharacterRange, in any order. */
#ifndef OPS_CHARACTERS_H
#define OPS_CHARACTERS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* No character after the second has a case. */
enum { LAST_CHARACTER = 0x10FFFF, LAST_CASED_CHARACTER = 0x1FFFF };

typedef struct CharacterRange {
    int32_t first, last;
} CharacterRange;

GArray *set_new(void);
bool set_holds(const GArray *set, int32_t point);
void set_add(GArray *set, int32_t first, int32_t last);
/* Adds the characters that are in `other`, or all those that are not. */
void set_merge(GArray *set, GArray *other, bool is_negated);
/* Adds those that differ from a member only in case. */
void set_fold_case(GArray *set);

/* Extends a map of characters (kernels/text.h), a GArray of int32_t, by a range from `first` on.
 * It must be given each ASCII character by itself. */
void character_map_add(GArray *map, int32_t first, int32_t value);

/* These are false for a name that they do not know. */
bool set_add_ascii_class(GArray *set, const char *name);
/* A general category such as "Lu", or a script such as "Greek". */
bool set_add_unicode_class(GArray *set, const char *name);

#endif
