/* The thread pool. Work writes plain memory, so that ThreadSanitizer checks the pool's ordering. */
#include "runtime/pool.h"
#include "test/support/sample_package.h"
#include "test/support/suite.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/wait.h>

enum { MAX_UNITS = 300, MAX_THREADS = 8, STRIDE = 64 };

static char scratch_memory[MAX_THREADS * STRIDE];

static Pool *new_pool(int threads)
{
    Pool *pool = pool_new(threads);
    pool_set_scratch(pool, scratch_memory, STRIDE);
    return pool;
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pool, pool_free)

static int thread_of(const void *scratch)
{
    return (int)(((const char *)scratch - scratch_memory) / STRIDE);
}

static void parallel(Pool *pool, Om2Work *work, const void *arguments, int64_t units)
{
    Om2Services services = pool_services(pool);
    services.parallel(services.self, work, arguments, units);
}

typedef struct Tally {
    int *counts;
    int amount;
} Tally;

static void add(const void *arguments, int64_t begin, int64_t end, void *scratch)
{
    const Tally *tally = arguments;
    *(char *)scratch = 1;
    for (int64_t unit = begin; unit < end; unit++)
        tally->counts[unit] += tally->amount;
}

static void subtract(const void *arguments, int64_t begin, int64_t end, void *scratch)
{
    const Tally *tally = arguments;
    add(&(Tally){ tally->counts, -tally->amount }, begin, end, scratch);
}

/* Function, arguments and size all change from task to task, so that a stale one shows. */
static bool does_each_unit_once(Pool *pool, int tasks)
{
    for (int task = 1; task <= tasks; task++) {
        int counts[MAX_UNITS + 1] = { 0 };
        int units = task * 7 % (task % 3 ? 11 : MAX_UNITS);
        parallel(pool, task % 2 ? add : subtract, &(Tally){ counts, task }, units);
        for (int unit = 0; unit <= units; unit++) {
            if (counts[unit] != (unit == units ? 0 : task % 2 ? task : -task))
                return false;
        }
    }
    return true;
}

START_TEST(every_unit_is_done_exactly_once)
{
    g_autoptr(Pool) pool = new_pool(_i);
    ck_assert(does_each_unit_once(pool, 30000));
}
END_TEST

typedef struct Meeting {
    int threads;
    atomic_int arrived;
    int64_t first_unit[MAX_THREADS];
    cpu_set_t affinity[MAX_THREADS];
    bool seen[MAX_THREADS];
} Meeting;

/* Holds each thread in its first chunk until all have one, so it ends only if all take part. */
static void meet(const void *arguments, int64_t begin, G_GNUC_UNUSED int64_t end, void *scratch)
{
    Meeting *meeting = (Meeting *)arguments;
    int thread = thread_of(scratch);
    if (meeting->seen[thread])
        return;
    meeting->seen[thread] = true;
    meeting->first_unit[thread] = begin;
    sched_getaffinity(0, sizeof(cpu_set_t), &meeting->affinity[thread]);
    meeting->arrived++;
    while (meeting->arrived < meeting->threads)
        g_usleep(100);
}

static bool each_starts_on_its_share(Pool *pool, int threads)
{
    Meeting meeting = { .threads = threads };
    parallel(pool, meet, &meeting, threads * 10);
    for (int thread = 0; thread < threads; thread++) {
        if (meeting.first_unit[thread] != thread * 10)
            return false;
    }
    return true;
}

static int count_threads_in_state(char state)
{
    g_autoptr(GDir) tasks = g_dir_open("/proc/self/task", 0, NULL);
    int count = 0;
    for (const char *name; (name = g_dir_read_name(tasks));) {
        g_autofree char *path = g_strdup_printf("/proc/self/task/%s/stat", name);
        g_autofree char *status = NULL;
        if (g_file_get_contents(path, &status, NULL, NULL))
            count += strrchr(status, ')')[2] == state;
    }
    return count;
}

START_TEST(idle_workers_sleep_and_wake_onto_their_own_shares)
{
    g_autoptr(Pool) pool = new_pool(4);
    for (int round = 0; round < 20; round++) {
        ck_assert(each_starts_on_its_share(pool, 4));
        while (count_threads_in_state('R') > 1)
            g_usleep(500);
    }
}
END_TEST

START_TEST(workers_start_only_when_there_is_work_to_share)
{
    size_t before = count_folder_entries("/proc/self/task");
    g_autoptr(Pool) pool = new_pool(4);
    int count = 0;
    parallel(pool, add, &(Tally){ &count, 1 }, 1);
    ck_assert_int_eq(count, 1);
    ck_assert_uint_eq(count_folder_entries("/proc/self/task"), before);
}
END_TEST

/* The worker is held in its first chunk until the caller has done the last unit of its share. */
static void hold_up_worker(const void *arguments, int64_t begin, int64_t end, void *scratch)
{
    atomic_int *last_unit_done_by = (atomic_int *)arguments;
    if (begin < end && end == 100)
        *last_unit_done_by = thread_of(scratch);
    while (thread_of(scratch) != 0 && *last_unit_done_by < 0)
        g_usleep(100);
}

START_TEST(a_slow_threads_share_is_stolen_from_the_back)
{
    g_autoptr(Pool) pool = new_pool(2);
    ck_assert(each_starts_on_its_share(pool, 2));
    atomic_int last_unit_done_by = -1;
    parallel(pool, hold_up_worker, &last_unit_done_by, 100);
    ck_assert_int_eq(last_unit_done_by, 0);
}
END_TEST

START_TEST(the_caller_does_not_wait_for_workers_that_never_come)
{
    /* No address space has room for such a stack, so no worker starts. */
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)1 << 58);
    ck_assert_int_eq(pthread_setattr_default_np(&attributes), 0);
    g_autoptr(Pool) pool = new_pool(4);
    ck_assert(does_each_unit_once(pool, 100));
}
END_TEST

static void sum_ranges(const void *arguments, int64_t begin, int64_t end,
                       G_GNUC_UNUSED void *scratch)
{
    /* The squares telescope only if the ranges tile the whole. */
    *(_Atomic uint64_t *)arguments +=
        (uint64_t)end * (uint64_t)end - (uint64_t)begin * (uint64_t)begin;
}

START_TEST(units_beyond_32_bits_are_not_truncated)
{
    g_autoptr(Pool) pool = new_pool(3);
    const uint64_t units = ((uint64_t)5 << 32) + 17;
    _Atomic uint64_t sum = 0;
    parallel(pool, sum_ranges, &sum, (int64_t)units);
    ck_assert_uint_eq(sum, units * units);
}
END_TEST

#if defined(__SANITIZE_THREAD__)
#define UNDER_THREAD_SANITIZER 1
#elif defined(__has_feature)
#define UNDER_THREAD_SANITIZER __has_feature(thread_sanitizer)
#else
#define UNDER_THREAD_SANITIZER 0
#endif

START_TEST(a_forked_child_gets_workers_of_its_own)
{
    g_autoptr(Pool) pool = new_pool(3);
    g_autoptr(Pool) unused_by_child = new_pool(2);
    ck_assert(each_starts_on_its_share(pool, 3) && each_starts_on_its_share(unused_by_child, 2));
    pid_t child = fork();
    if (child == 0) {
        bool right = each_starts_on_its_share(pool, 3) && does_each_unit_once(pool, 1000);
        pool_free(pool);
        pool_free(unused_by_child);
        _exit(right ? 0 : 1);
    }
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
    ck_assert(each_starts_on_its_share(pool, 3));
}
END_TEST

static cpu_set_t affinity_of_worker(Pool *pool)
{
    Meeting meeting = { .threads = 2 };
    parallel(pool, meet, &meeting, 2);
    return meeting.affinity[1];
}

START_TEST(a_worker_may_use_every_cpu_but_the_callers)
{
    cpu_set_t all;
    ck_assert_int_eq(sched_getaffinity(0, sizeof all, &all), 0);
    g_autoptr(Pool) pool = new_pool(2);
    affinity_of_worker(pool);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, &all))
            continue;
        cpu_set_t callers = { 0 }, expected = all;
        CPU_SET(cpu, &callers);
        if (CPU_COUNT(&all) > 1)
            CPU_CLR(cpu, &expected);
        ck_assert_int_eq(sched_setaffinity(0, sizeof callers, &callers), 0);
        cpu_set_t workers = affinity_of_worker(pool);
        ck_assert(CPU_EQUAL(&workers, &expected));
    }
    ck_assert_int_eq(sched_setaffinity(0, sizeof all, &all), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_unit_is_done_exactly_once, 1, MAX_THREADS + 1);
    tcase_add_test(tests, idle_workers_sleep_and_wake_onto_their_own_shares);
    tcase_add_test(tests, workers_start_only_when_there_is_work_to_share);
    tcase_add_test(tests, a_slow_threads_share_is_stolen_from_the_back);
    tcase_add_test(tests, the_caller_does_not_wait_for_workers_that_never_come);
    tcase_add_test(tests, a_worker_may_use_every_cpu_but_the_callers);
    tcase_add_test(tests, units_beyond_32_bits_are_not_truncated);
    /* ThreadSanitizer does not let the child of a threaded process start threads. */
    if (!UNDER_THREAD_SANITIZER)
        tcase_add_test(tests, a_forked_child_gets_workers_of_its_own);
}
