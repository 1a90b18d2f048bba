/* What the pool and the streams share: starting threads, waiting, and noticing a fork. */
#ifndef RUNTIME_THREADS_H
#define RUNTIME_THREADS_H

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Never 0. It changes in the child of a fork, which inherits memory but not threads. */
extern unsigned process_epoch;

/* The new thread takes none of the program's signals. */
bool thread_start(pthread_t *handle, void *(*main)(void *), void *argument);

static inline int64_t monotonic_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static inline struct timespec timespec_from_ns(int64_t ns)
{
    return (struct timespec){ ns / 1000000000, ns % 1000000000 };
}

typedef struct Wait {
    unsigned spins;
    int64_t start_ns;
} Wait;

/* One step of a busy wait. False once it has lasted `patience_ns`. */
static inline bool spin(Wait *wait, int64_t patience_ns)
{
    enum {
        SPINS_PER_CLOCK_READING = 128,
        /* A wait this long may be for a thread that needs our core, so we begin to offer it. */
        YIELD_AFTER_NS = 50 * 1000,
    };
#if defined(__x86_64__)
    __builtin_ia32_pause();
#else
    __asm__ volatile("isb");
#endif
    if (++wait->spins % SPINS_PER_CLOCK_READING != 0)
        return true;

    int64_t now_ns = monotonic_ns();
    if (wait->start_ns == 0)
        wait->start_ns = now_ns;
    if (now_ns - wait->start_ns > YIELD_AFTER_NS)
        sched_yield();
    return now_ns - wait->start_ns < patience_ns;
}

/* Sleeps if `word` still holds `expected`. It may return early. */
static inline void futex_wait(atomic_uint *word, unsigned expected)
{
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, expected, NULL, NULL, 0);
}

static inline void futex_wait_for(atomic_uint *word, unsigned expected, int64_t ns)
{
    struct timespec limit = timespec_from_ns(ns);
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, expected, &limit, NULL, 0);
}

static inline void futex_wake_all(atomic_uint *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

#endif
