/* Cancelling a run, and resuming its context. */
#include "test/support/dynamic_session.h"
#include "test/support/suite.h"

#include <pthread.h>

static void *cancel_soon(void *context)
{
    g_usleep(20000);
    om2_cancel(context);
    return NULL;
}

START_TEST(another_thread_cancels_a_loop_that_never_ends)
{
    g_autoptr(Session) session = session_new("endless", "");
    bool goes_on = true;
    session->in[0] = om2_tensor(om2_input(session->model, 0), &goes_on);
    set_input(session, 1, SHAPE(2), 3);
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, cancel_soon, session->context), 0);
    assert_refused(session, OM2_CANCELLED, "the run was cancelled");
    pthread_join(thread, NULL);

    goes_on = false;
    assert_refused(session, OM2_CANCELLED, "om2_resume()");
    om2_resume(session->context);
    assert_runs(session);
    ck_assert_float_eq(((float *)session->out[0].data)[1], -4);
}
END_TEST

typedef struct Countdown {
    Om2Context *context;
    int tasks_left;
} Countdown;

static void count_down(void *argument, G_GNUC_UNUSED size_t task,
                       G_GNUC_UNUSED const int64_t *sizes)
{
    Countdown *countdown = argument;
    if (--countdown->tasks_left == 0)
        om2_cancel(countdown->context);
}

START_TEST(a_cancelled_run_starts_no_further_task)
{
    g_autoptr(Session) session = session_new("count", "");
    session->in[0] = om2_tensor(om2_input(session->model, 0), &(int64_t){ 100 });
    for (int tasks = 1; tasks < 12; tasks++) {
        Countdown countdown = { session->context, tasks };
        om2_observe(session->context, count_down, &countdown);
        assert_refused(session, OM2_CANCELLED, "cancelled");
        ck_assert_int_eq(countdown.tasks_left, 0);
        om2_resume(session->context);
    }
    om2_observe(session->context, NULL, NULL);
    assert_runs(session);
    ck_assert_int_eq(((int64_t *)session->out[1].data)[99], 99 * 100 / 2);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, another_thread_cancels_a_loop_that_never_ends);
    tcase_add_test(tests, a_cancelled_run_starts_no_further_task);
}
