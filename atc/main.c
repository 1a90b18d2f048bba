/* The atc command: flags, progress and signals around libatc. */
#include "atc.h"

#include <errno.h>
#include <glib.h>
#include <locale.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* As Ascend's atc has them, since scripts test them. */
enum { EXIT_BAD_COMMAND_LINE = 1, EXIT_RUN_FAILED = 255 };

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
    if (phase >= ATC_PHASE_CC)
        catch_signals();
    show_status(statuses[phase]);
}

static int compile(AtcSession *session)
{
    puts("ATC start working now, please wait for a moment.");
    (void)fflush(stdout);
    /* A file-size limit should fail the write, and so be cleaned up like a full disk. */
    (void)signal(SIGXFSZ, SIG_IGN);
    sem_init(&woken, 0, 0);
    /* The thread takes no signals, so that the compiler can hold them back while it writes. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    GThread *canceller = g_thread_new("cancel", cancel_when_woken, session);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    atc_set_progress(session, on_progress, NULL);
    bool compiled = atc_compile(session);
    sem_post(&woken);
    g_thread_join(canceller);
    show_status("");

    if (caught_signal) {
        (void)signal(caught_signal, SIG_DFL);
        (void)raise(caught_signal);
    }
    (void)fputs(atc_summary(session), stdout);
    (void)fflush(stdout);
    if (!compiled) {
        (void)fprintf(stderr, "%s\n", atc_error(session));
        puts("ATC run failed, Please check the detail log, Try 'atc --help' for more information");
        return EXIT_RUN_FAILED;
    }
    puts("ATC run success, welcome to the next use.");
    return EXIT_SUCCESS;
}

static void print_and_free(char *text)
{
    (void)fputs(text, stdout);
    free(text);
}

static void print_help(void)
{
    puts("Usage: atc --model=FILE --output=NAME [FLAG]...\n"
         "       atc --help | --help=markdown | --help=operators | --version\n\n"
         "Compiles a model to an OM2 package that runs on CPUs.");
    print_and_free(atc_describe_options(false));
    puts("\nThe C compiler is $CC, which may have arguments, or else cc.\n\n"
         "Example:\n"
         "  atc --model=resnet.onnx --output=resnet.om2\n"
         "  om2 run resnet.om2 --input=picture.npy --output-dir=out");
}

/* Returns false if the argument asks nothing about atc itself. */
static bool answer_question(const char *argument)
{
    const char *name = argument + strspn(argument, "-");
    if (name == argument)
        return false;
    if (g_str_equal(name, "h") || g_str_equal(name, "help"))
        print_help();
    else if (g_str_equal(name, "help=markdown"))
        print_and_free(atc_describe_options(true));
    else if (g_str_equal(name, "help=operators"))
        print_and_free(atc_describe_operators(false));
    else if (g_str_equal(name, "help=operators-markdown"))
        print_and_free(atc_describe_operators(true));
    else if (g_str_equal(name, "version"))
        puts("atc " ATC_VERSION);
    else
        return false;
    return true;
}

static int run(AtcSession *session, int count, const char *const *arguments)
{
    for (int i = 0; i < count; i++) {
        if (answer_question(arguments[i]))
            return EXIT_SUCCESS;
    }
    if (!atc_set_arguments(session, count, arguments)) {
        (void)fprintf(stderr, "%s\n", atc_error(session));
        return EXIT_BAD_COMMAND_LINE;
    }
    return compile(session);
}

/* GLib cannot go on without a small allocation, and would dump core. Nothing here may allocate. */
static void leave_for_want_of_memory(void)
{
    static const char message[] =
        "atc ran out of memory or threads\n"
        "  hint: raise `ulimit -v`, lower --jobs, or compile where there is more memory\n";
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(EXIT_RUN_FAILED);
}

static void on_log(const char *domain, GLogLevelFlags level, const char *message, void *context)
{
    if (level & G_LOG_LEVEL_ERROR)
        leave_for_want_of_memory();
    g_log_default_handler(domain, level, message, context);
}

static void on_crash(int number)
{
    if (errno == ENOMEM)
        leave_for_want_of_memory();
    (void)raise(number);
}

/* With no memory left even to log, GLib aborts, or logs that too until the stack overflows. */
static void catch_want_of_memory(void)
{
    static char spare_stack[64 << 10];
    const struct sigaction action = { .sa_handler = on_crash,
                                      .sa_flags = SA_ONSTACK | SA_RESETHAND };
    g_log_set_default_handler(on_log, NULL);
    sigaltstack(&(stack_t){ .ss_sp = spare_stack, .ss_size = sizeof spare_stack }, NULL);
    sigaction(SIGABRT, &action, NULL);
    sigaction(SIGSEGV, &action, NULL);
}

int main(int argc, char **argv)
{
    catch_want_of_memory();
    (void)setlocale(LC_CTYPE, "");
    AtcSession *session = atc_session_new();
    int status = run(session, argc - 1, (const char *const *)argv + 1);
    atc_session_free(session);
    return status;
}
