/* Each thread has a share: one cache line with the task, the units still unclaimed and the count
 * still unfinished. Handing out work, claiming it and reporting it done all go through that line,
 * so a task that needs no stealing moves little else between cores.
 *
 * A claim need not check which task it is for. A thread reads the task only after its claim has
 * succeeded, and the caller cannot move on while claimed units are unfinished. So however long a
 * thread was held up before claiming, it runs the task that its units belong to.
 */
#include "runtime/pool.h"

#include "runtime/cpus.h"
#include "runtime/threads.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Two cache lines, because CPUs fetch them in pairs. */
    ISOLATED = 128,
    /* A claim takes half of what is left, but at least this fraction of the share. */
    SMALLEST_CLAIM_DIVISOR = 16,
    /* Workers help only their next few neighbours, or large pools would thrash every line. */
    MAX_VICTIMS = 4,
    /* Bridges the serial tasks within a run, and the gap between back-to-back runs. */
    SLEEP_AFTER_NS = 1000 * 1000,
};

/* The bits of Pool.signals. */
enum { SOMEONE_ASLEEP = 1, STOPPING = 2 };

/* Counted from Share.first. Small enough to change with one compare-and-swap. */
typedef struct Range {
    alignas(8) uint32_t begin;
    uint32_t end;
} Range;

typedef struct Share {
    alignas(ISOLATED) _Atomic Range unclaimed;
    _Atomic uint32_t unfinished;
    /* Atomic only because they are read before a claim, when a stale value does no harm. */
    _Atomic uint32_t smallest_claim;
    _Atomic uint32_t task_number;
    const void *_Atomic arguments;
    Om2Work *work;
    int64_t first;
} Share;

typedef struct Thread {
    Share share;
    alignas(ISOLATED) Pool *pool;
    int index;
    void *scratch;
    pthread_t handle;
    int withheld_cpu;
} Thread;

struct Pool {
    int thread_count;
    int worker_count;                      /* those that did start */
    unsigned started_in;                   /* the process_epoch in which they did; 0 before that */
    alignas(ISOLATED) atomic_uint signals; /* also the futex that workers sleep on */
    uint32_t task_number;
    bool works_alone;
    int callers_cpu;
    alignas(ISOLATED) atomic_bool stopping; /* apart, since spinning workers poll it */
    Thread threads[];
};

static bool has_unclaimed(Share *share)
{
    Range range = atomic_load_explicit(&share->unclaimed, memory_order_relaxed);
    return range.begin < range.end;
}

/* Claims some of the share and does it: from the front for its owner, and from the back for anyone
 * else, so that both keep to contiguous units. False if there was none left. */
static bool work_on(Share *share, const Thread *self)
{
    Range left = atomic_load_explicit(&share->unclaimed, memory_order_relaxed);
    Range claim, rest;
    do {
        uint32_t available = left.end - left.begin;
        if (available == 0)
            return false;
        /* The caller has just written these; fetch them while the claim is under way. */
        __builtin_prefetch(atomic_load_explicit(&share->arguments, memory_order_relaxed));
        uint32_t smallest = atomic_load_explicit(&share->smallest_claim, memory_order_relaxed);
        uint32_t count = available / 2 < smallest ? available : available - available / 2;
        claim = rest = left;
        if (share == &self->share)
            claim.end = rest.begin = left.begin + count;
        else
            claim.begin = rest.end = left.end - count;
    } while (!atomic_compare_exchange_weak_explicit(&share->unclaimed, &left, rest,
                                                    memory_order_acquire, memory_order_relaxed));

    share->work(atomic_load_explicit(&share->arguments, memory_order_relaxed),
                share->first + claim.begin, share->first + claim.end, self->scratch);
    atomic_fetch_sub_explicit(&share->unfinished, claim.end - claim.begin, memory_order_release);
    return true;
}

/* Not once the next task is being shared out: a worker begins every task on its own share. */
static bool should_help(Share *own, Share *victim)
{
    return has_unclaimed(victim) &&
           atomic_load_explicit(&victim->task_number, memory_order_relaxed) ==
               atomic_load_explicit(&own->task_number, memory_order_relaxed) &&
           !has_unclaimed(own);
}

static void help_neighbours(Thread *self)
{
    Pool *pool = self->pool;
    for (int step = 1; step < pool->thread_count && step <= MAX_VICTIMS; step++) {
        Share *victim = &pool->threads[(self->index + step) % pool->thread_count].share;
        while (should_help(&self->share, victim))
            work_on(victim, self);
    }
}

/* Either the caller's update of `signals` comes later and sees the flag, or it came earlier and the
 * worker sees its share. */
static void sleep_until_woken(Thread *self)
{
    atomic_uint *signals = &self->pool->signals;
    unsigned before = atomic_fetch_or(signals, SOMEONE_ASLEEP);
    if (!(before & STOPPING) && !has_unclaimed(&self->share))
        futex_wait(signals, SOMEONE_ASLEEP);
}

static void *worker_main(void *argument)
{
    Thread *self = argument;
    Wait wait = { 0 };
    while (!atomic_load_explicit(&self->pool->stopping, memory_order_relaxed)) {
        if (work_on(&self->share, self)) {
            while (work_on(&self->share, self))
                continue;
            help_neighbours(self);
            wait = (Wait){ 0 };
        } else if (!spin(&wait, SLEEP_AFTER_NS)) {
            sleep_until_woken(self);
            wait = (Wait){ 0 };
        }
    }
    return NULL;
}

static void start_workers(Pool *pool)
{
    pool->started_in = process_epoch;
    pool->worker_count = 0;
    pool->callers_cpu = NO_CPU;
    for (int index = 1; index < pool->thread_count; index++) {
        Thread *worker = &pool->threads[index];
        worker->withheld_cpu = NO_CPU;
        if (!thread_start(&worker->handle, worker_main, worker))
            break;
        pool->worker_count++;
    }
}

/* Linux often wakes a worker on the caller's CPU although another is idle, and leaves it queued
 * there for longer than most runs take. */
static void keep_workers_off_callers_cpu(Pool *pool)
{
    int cpu = sched_getcpu();
    if (cpu == pool->callers_cpu)
        return;
    pool->callers_cpu = cpu;
    for (int index = 1; index <= pool->worker_count; index++) {
        Thread *worker = &pool->threads[index];
        worker->withheld_cpu = keep_off_cpu(worker->handle, cpu, worker->withheld_cpu);
    }
}

static void fill_share(Share *share, uint32_t task_number, Om2Work *work, const void *arguments,
                       int64_t first, uint32_t count)
{
    share->work = work;
    share->first = first;
    atomic_store_explicit(&share->task_number, task_number, memory_order_relaxed);
    atomic_store_explicit(&share->arguments, arguments, memory_order_relaxed);
    atomic_store_explicit(&share->smallest_claim, (count - 1) / SMALLEST_CLAIM_DIVISOR + 1,
                          memory_order_relaxed);
    atomic_store_explicit(&share->unfinished, count, memory_order_relaxed);
    atomic_store_explicit(&share->unclaimed, ((Range){ 0, count }), memory_order_release);
}

static void share_out(Pool *pool, Om2Work *work, const void *arguments, int64_t first,
                      uint32_t units)
{
    uint32_t shares = units < (uint32_t)pool->thread_count ? units : (uint32_t)pool->thread_count;
    uint32_t each = units / shares, larger = units % shares;
    pool->task_number++;
    /* The caller's own comes last: the others have further to travel. */
    for (uint32_t t = shares; t-- > 0;) {
        uint32_t begin = t * each + (t < larger ? t : larger);
        fill_share(&pool->threads[t].share, pool->task_number, work, arguments, first + begin,
                   each + (t < larger));
    }
    if (atomic_exchange(&pool->signals, 0) & SOMEONE_ASLEEP)
        futex_wake_all(&pool->signals);

    for (uint32_t t = 0; t < shares; t++) {
        while (work_on(&pool->threads[t].share, &pool->threads[0]))
            continue;
    }
    Wait wait = { 0 };
    for (uint32_t t = 0; t < shares; t++) {
        while (atomic_load_explicit(&pool->threads[t].share.unfinished, memory_order_acquire) != 0)
            spin(&wait, SLEEP_AFTER_NS);
    }
}

static void parallel(void *self, Om2Work *work, const void *arguments, int64_t units)
{
    Pool *pool = self;
    if (units <= 0)
        return;
    if (units == 1 || pool->thread_count == 1 || pool->works_alone) {
        work(arguments, 0, units, pool->threads[0].scratch);
        return;
    }
    if (pool->started_in != process_epoch)
        start_workers(pool);
    keep_workers_off_callers_cpu(pool);
    for (int64_t first = 0; first < units; first += UINT32_MAX) {
        int64_t left = units - first;
        share_out(pool, work, arguments, first, left < UINT32_MAX ? (uint32_t)left : UINT32_MAX);
    }
}

Om2Services pool_services(Pool *pool)
{
    return (Om2Services){ .self = pool, .parallel = parallel };
}

Pool *pool_new(int threads)
{
    size_t size = sizeof(Pool) + (size_t)threads * sizeof(Thread);
    Pool *pool = aligned_alloc(alignof(Pool), size);
    if (!pool)
        return NULL;
    memset(pool, 0, size);
    pool->thread_count = threads;
    for (int index = 0; index < threads; index++) {
        Thread *thread = &pool->threads[index];
        thread->pool = pool;
        thread->index = index;
    }
    return pool;
}

/* A worker reads its scratch only after a claim, which orders that read after this. */
void pool_set_scratch(Pool *pool, char *scratch, size_t stride)
{
    for (int index = 0; index < pool->thread_count; index++)
        pool->threads[index].scratch = scratch + (size_t)index * stride;
}

void pool_work_alone(Pool *pool, bool alone)
{
    pool->works_alone = alone;
}

void pool_free(Pool *pool)
{
    if (pool && pool->started_in == process_epoch) {
        atomic_store(&pool->stopping, true);
        atomic_fetch_or(&pool->signals, STOPPING);
        futex_wake_all(&pool->signals);
        for (int index = 1; index <= pool->worker_count; index++)
            pthread_join(pool->threads[index].handle, NULL);
    }
    free(pool);
}
