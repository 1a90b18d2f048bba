/* The choice between one thread and several, from times that the test makes up. */
#include "runtime/pace.h"
#include "test/support/suite.h"

/* The first run of each kind is slow, as after a sleep. */
static int runs_alone_in_a_period(Pace *pace, int64_t shared_ns, int64_t alone_ns)
{
    int count = 0;
    bool was_alone = true;
    do {
        bool alone = pace->goes_alone;
        pace_count_run(pace, (alone ? alone_ns : shared_ns) * (alone == was_alone ? 1 : 100));
        count += was_alone = alone;
    } while (pace->run > 0);
    return count;
}

START_TEST(the_faster_way_is_taken_and_reconsidered)
{
    Pace pace = { 0 };
    ck_assert_int_eq(runs_alone_in_a_period(&pace, 30000, 50000), PACE_TRIAL_RUNS);
    ck_assert_int_eq(runs_alone_in_a_period(&pace, 60000, 50000),
                     PACE_PERIOD_RUNS - PACE_SETTLING_RUNS - PACE_TRIAL_RUNS);
    ck_assert_int_eq(runs_alone_in_a_period(&pace, 51000, 50000), PACE_TRIAL_RUNS);
    ck_assert_int_eq(runs_alone_in_a_period(&pace, 30000, 70000), 2);
}
END_TEST

START_TEST(long_runs_are_never_tried_alone)
{
    ck_assert_int_eq(runs_alone_in_a_period(&(Pace){ 0 }, 2000000, 1000000), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_faster_way_is_taken_and_reconsidered);
    tcase_add_test(tests, long_runs_are_never_tried_alone);
}
