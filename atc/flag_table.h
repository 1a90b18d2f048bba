/* Every flag, for the command line, job files, libatc's sessions, --help and docs/compiler.md.
 *
 * A row's `argument` is also its grammar:
 *
 *   a|b|c            one of these words, in any case
 *   0|1  true|false  a switch, which takes either spelling and may stand alone
 *   FILE  DIR  PATH  a path, which in a job file is relative to that file
 *   [DIR]            a path, or else a switch
 *   X,...  X;...     a list with that separator, which a job file may write as a YAML list
 *
 * After changing a row, run `make flag-docs`.
 */
#ifndef ATC_FLAG_TABLE_H
#define ATC_FLAG_TABLE_H

#include "atc.h"

typedef AtcOptionInfo Flag;

typedef enum FlagEffect {
    FLAG_HONOURED,
    FLAG_TUNING,  /* means something only on an NPU; has no `help` */
    FLAG_WARNED,  /* `help` says what the user will miss */
    FLAG_REFUSED, /* `help` says why, and then, after "; ", what to do */
} FlagEffect;

typedef struct FlagGroup {
    const char *title;
    FlagEffect effect;
    const Flag *flags; /* up to one with no name */
} FlagGroup;

/* Up to one with no title. */
extern const FlagGroup flag_groups[];

/* NULL if there is none of exactly that name. */
const Flag *flag_find(const char *name);
bool flag_is_switch(const Flag *flag);
bool flag_may_stand_alone(const Flag *flag);
bool flag_is_path(const Flag *flag);
/* '\0' unless it takes a list. */
char flag_separator(const Flag *flag);

#endif
