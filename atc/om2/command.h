/* The subcommands of om2, and the command line that they share. */
#ifndef ATC_OM2_COMMAND_H
#define ATC_OM2_COMMAND_H

#include <glib.h>
#include <stdbool.h>

/* Each is given the arguments from its own name on. */
bool command_run(char **arguments, GError **error);
bool command_bench(char **arguments, GError **error);
bool command_inspect(char **arguments, GError **error);

typedef struct Usage {
    const char *summary;
    const char *details; /* follows the options in --help */
    const GOptionEntry *options;
} Usage;

/* Fills in the options' variables and returns the one operand, the package's path. Answers --help
 * itself, and exits. */
char *parse_command_line(char **arguments, const Usage *usage, GError **error);

/* A model's text with its control characters escaped, so that it cannot drive a terminal. */
char *printable(const char *text, bool keep_newlines);

#endif
