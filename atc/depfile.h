/* Dependencies in Make's syntax, which Ninja reads too. */
#ifndef ATC_DEPFILE_H
#define ATC_DEPFILE_H

#include "graph/error.h"

/* Appends the rule, and an empty one for each path so that deleting it does not stop Make. */
bool append_dependencies(GString *rules, const char *target, const GPtrArray *paths,
                         GError **error);

#endif
