/* Streams and events. */
#include "runtime/stream.h"
#include "test/support/suite.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STEPS = 2000, SUBMITTERS = 4 };

/* Waits for `turn` to reach `number`, if there is one; notes the number; and passes the turn on. */
typedef struct Step {
    StreamWork work;
    Event *turn;
    int number;
    int *log, *length;
} Step;

static void take_step(StreamWork *work)
{
    Step *step = (Step *)work;
    if (step->turn)
        event_wait(step->turn, step->number);
    step->log[(*step->length)++] = step->number;
    if (step->turn)
        event_signal(step->turn, step->number + 1);
}

START_TEST(events_interleave_two_streams_whichever_is_filled_first)
{
    static Step steps[STEPS];
    int log[STEPS], length = 0;
    Event turn = { 0 };
    Stream *streams[] = { stream_new(), stream_new() };
    for (int side = 1; side >= 0; side--) {
        for (int i = side; i < STEPS; i += 2) {
            steps[i] = (Step){ { take_step, NULL }, &turn, i, log, &length };
            stream_submit(streams[side], &steps[i].work);
        }
        ck_assert(side == 0 || !stream_synchronize_for(streams[1], 0));
    }
    stream_synchronize(streams[1]);
    ck_assert(stream_synchronize_for(streams[1], 0));
    ck_assert_int_eq(length, STEPS);
    for (int i = 0; i < STEPS; i++)
        ck_assert_int_eq(log[i], i);
    stream_free(streams[0]);
    stream_free(streams[1]);
}
END_TEST

START_TEST(only_an_idle_stream_leaves_work_to_the_caller)
{
    int log[2], length = 0;
    Event turn = { 0 };
    Step held = { { take_step, NULL }, &turn, 1, log, &length };
    Step brief = { { take_step, NULL }, NULL, 2, log, &length };
    Stream *stream = stream_new();
    stream_submit(stream, &held.work);
    ck_assert(!stream_run_if_idle(stream, &brief.work));
    event_signal(&turn, 1);
    stream_synchronize(stream);
    ck_assert_int_eq(length, 1);
    ck_assert(stream_run_if_idle(stream, &brief.work));
    ck_assert_int_eq(length, 2);
    stream_free(stream);
}
END_TEST

typedef struct Submitter {
    Stream *stream;
    Step steps[STEPS];
} Submitter;

static void *submit_steps(void *argument)
{
    Submitter *submitter = argument;
    for (int i = 0; i < STEPS; i++)
        stream_submit(submitter->stream, &submitter->steps[i].work);
    return NULL;
}

START_TEST(each_threads_work_keeps_its_order_and_freeing_finishes_it)
{
    static Submitter submitters[SUBMITTERS];
    static int log[SUBMITTERS * STEPS];
    int length = 0, next[SUBMITTERS] = { 0 };
    pthread_t threads[SUBMITTERS];
    Stream *stream = stream_new();
    for (int t = 0; t < SUBMITTERS; t++) {
        submitters[t].stream = stream;
        for (int i = 0; i < STEPS; i++)
            submitters[t].steps[i] =
                (Step){ { take_step, NULL }, NULL, t * STEPS + i, log, &length };
        ck_assert_int_eq(pthread_create(&threads[t], NULL, submit_steps, &submitters[t]), 0);
    }
    for (int t = 0; t < SUBMITTERS; t++)
        pthread_join(threads[t], NULL);
    stream_free(stream);
    ck_assert_int_eq(length, SUBMITTERS * STEPS);
    for (int i = 0; i < length; i++)
        ck_assert_int_eq(log[i] % STEPS, next[log[i] / STEPS]++);
}
END_TEST

START_TEST(an_event_never_goes_back_and_survives_wrapping)
{
    Event event = { 0 };
    for (uint32_t value = 1 << 29, turns = 0; turns < 20; value += 1 << 29, turns++) {
        ck_assert(!event_has_reached(&event, value));
        event_signal(&event, value);
        event_signal(&event, value - 1);
        ck_assert(event_has_reached(&event, value));
    }
}
END_TEST

START_TEST(the_child_of_a_fork_can_free_a_stream)
{
    Stream *stream = stream_new();
    pid_t child = fork();
    stream_free(stream);
    if (child == 0)
        _exit(EXIT_SUCCESS);
    int status = -1;
    waitpid(child, &status, 0);
    ck_assert_int_eq(status, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, events_interleave_two_streams_whichever_is_filled_first);
    tcase_add_test(tests, only_an_idle_stream_leaves_work_to_the_caller);
    tcase_add_test(tests, each_threads_work_keeps_its_order_and_freeing_finishes_it);
    tcase_add_test(tests, an_event_never_goes_back_and_survives_wrapping);
    tcase_add_test(tests, the_child_of_a_fork_can_free_a_stream);
}
