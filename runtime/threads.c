#include "runtime/threads.h"

#include <signal.h>

unsigned process_epoch = 1;

static void note_fork(void)
{
    process_epoch++;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, note_fork);
}

bool thread_start(pthread_t *handle, void *(*main)(void *), void *argument)
{
    /* The program's signals belong on its own threads. Faults are raised where they happen. */
    sigset_t blocked, previous;
    sigfillset(&blocked);
    static const int faults[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGPROF };
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    bool started = pthread_create(handle, NULL, main, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return started;
}
