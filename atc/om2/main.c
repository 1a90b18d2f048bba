/* om2: runs, times and describes the packages that atc writes. */
#include "atc/om2/command.h"
#include "graph/error.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

static const char help[] =
    "Usage: om2 COMMAND PACKAGE [OPTION...]\n"
    "\n"
    "Runs, times and describes the packages that atc compiles.\n"
    "\n"
    "Commands:\n"
    "  run      Run the model once on input files, and write its outputs\n"
    "  bench    Time the model, on input files or on random inputs\n"
    "  inspect  Check a package and describe it, without running its code\n"
    "\n"
    "Options:\n"
    "  -h, --help  Show this; `om2 COMMAND --help` shows a command's options\n"
    "  --version   Show the version\n"
    "\n"
    "Examples:\n"
    "  om2 run model.om2 --input=picture.npy --output-dir=out\n"
    "  om2 bench model.om2 --threads=2\n"
    "  om2 inspect model.om2\n"
    "\n"
    "A package holds native code: run and time only those that you trust.\n";

static const struct {
    const char *name;
    bool (*run)(char **arguments, GError **error);
} commands[] = {
    { "run", command_run },
    { "bench", command_bench },
    { "inspect", command_inspect },
};

static bool dispatch(char **arguments, GError **error)
{
    const char *name = arguments[0];
    if (g_str_equal(name, "--help") || g_str_equal(name, "-h") || g_str_equal(name, "help")) {
        fputs(help, stdout);
        return true;
    }
    if (g_strv_contains((const char *const *)arguments, "--version")) {
        puts("om2 " ATC_VERSION);
        return true;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (g_str_equal(name, commands[i].name))
            return commands[i].run(arguments, error);
    }
    return compile_error(error, COMPILE_ERROR_OPTION,
                         "\"%s\" is not a command\n  hint: begin with run, bench or inspect", name);
}

static bool flush_output(GError **error)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return true;
    return compile_error(error, COMPILE_ERROR_FILE, "cannot write to standard output: %s",
                         g_strerror(errno));
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs(help, stderr);
        return EXIT_FAILURE;
    }
    /* Only the character set: numbers are read and written the same way everywhere. */
    setlocale(LC_CTYPE, "");

    g_autoptr(GError) error = NULL;
    if (dispatch(argv + 1, &error) && flush_output(&error))
        return EXIT_SUCCESS;
    g_autofree char *message = printable(error->message, true);
    fprintf(stderr, "om2: %s\n", message);
    return EXIT_FAILURE;
}
