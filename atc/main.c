/* The atc command: flags, progress and signals around libatc. */
#include "atc.h"

#include <glib.h>
#include <locale.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static volatile sig_atomic_t caught_signal;
static sem_t woken;

static void note_signal(int number)
{
    caught_signal = number;
    sem_post(&woken);
}

/* A handler may not call atc_cancel() itself. */
static gpointer cancel_when_woken(gpointer session)
{
    while (sem_wait(&woken) != 0) {
    }
    atc_cancel(session);
    return NULL;
}

/* Until there are files to remove, a signal may as well end the process at once. */
static void catch_signals(void)
{
    static const int signals[] = { SIGINT, SIGTERM, SIGHUP };
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        struct sigaction action = { .sa_handler = note_signal, .sa_flags = SA_RESTART }, before;
        if (sigaction(signals[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
    }
}

static void show_status(const char *status)
{
    if (isatty(STDERR_FILENO))
        (void)fprintf(stderr, "\r\033[K%s", status);
}

static void on_progress(AtcPhase phase, void *context)
{
    static const char *const statuses[] = {
        [ATC_PHASE_READ] = "[1/5] Reading the model",
        [ATC_PHASE_OPTIMISE] = "[2/5] Optimising the graph",
        [ATC_PHASE_PLAN] = "[3/5] Planning kernels",
        [ATC_PHASE_CC] = "[4/5] Compiling C",
        [ATC_PHASE_PACKAGE] = "[5/5] Packing weights",
    };
    (void)context;
    if (phase == ATC_PHASE_CC)
        catch_signals();
    show_status(statuses[phase]);
}

static int compile(AtcSession *session)
{
    /* A file-size limit should fail the write, and so be cleaned up like a full disk. */
    (void)signal(SIGXFSZ, SIG_IGN);
    sem_init(&woken, 0, 0);
    GThread *canceller = g_thread_new("cancel", cancel_when_woken, session);
    atc_set_progress(session, on_progress, NULL);
    bool compiled = atc_compile(session);
    sem_post(&woken);
    g_thread_join(canceller);
    show_status("");

    if (caught_signal) {
        (void)signal(caught_signal, SIG_DFL);
        (void)raise(caught_signal);
    }
    if (!compiled) {
        (void)fprintf(stderr, "%s\n", atc_error(session));
        return EXIT_FAILURE;
    }
    (void)fputs(atc_summary(session), stdout);
    return EXIT_SUCCESS;
}

static gboolean set_option(const char *flag, const char *value, gpointer session, GError **error)
{
    (void)error;
    return atc_set_option(session, flag + strlen("--"), value);
}

static GOptionContext *command_line(AtcSession *session, gboolean *wants_version)
{
    GOptionContext *context = g_option_context_new("--model=FILE --output=NAME");
    g_option_context_set_summary(context, "Compiles a model to an OM2 package that runs on CPUs.");
    g_option_context_set_description(
        context, "The C compiler is $CC, which may have arguments, or else cc.\n\n"
                 "Example:\n"
                 "  atc --model=resnet.onnx --output=resnet.om2\n"
                 "  om2 run resnet.om2 --input=picture.npy --output-dir=out\n");
    GOptionGroup *group = g_option_group_new("atc", "", "", session, NULL);
    g_option_context_set_main_group(context, group);
    const AtcOptionInfo *info = NULL;
    for (int i = 0; (info = atc_option_info(i)); i++) {
        /* As file names, values pass through as bytes, whatever the locale. */
        GOptionEntry entries[] = {
            { info->name, 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, set_option, info->help,
              info->argument },
            G_OPTION_ENTRY_NULL,
        };
        g_option_group_add_entries(group, entries);
    }
    GOptionEntry version[] = {
        { "version", 0, 0, G_OPTION_ARG_NONE, wants_version, "Print the version", NULL },
        G_OPTION_ENTRY_NULL,
    };
    g_option_group_add_entries(group, version);
    return context;
}

static int run(AtcSession *session, int argc, char **argv)
{
    gboolean wants_version = FALSE;
    g_autoptr(GOptionContext) context = command_line(session, &wants_version);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &error) || argc > 1) {
        g_autofree char *stray = error ? NULL : g_strdup_printf("Unexpected argument %s", argv[1]);
        (void)fprintf(stderr,
                      "%s\n  hint: atc --model=FILE --output=NAME; atc --help lists the options\n",
                      error ? error->message : stray);
        return EXIT_FAILURE;
    }
    if (wants_version) {
        puts("atc " ATC_VERSION);
        return EXIT_SUCCESS;
    }
    return compile(session);
}

int main(int argc, char **argv)
{
    (void)setlocale(LC_CTYPE, "");
    AtcSession *session = atc_session_new();
    int status = run(session, argc, argv);
    atc_session_free(session);
    return status;
}
