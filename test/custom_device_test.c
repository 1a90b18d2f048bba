/* Device operators: recording, argument refresh, failures, and contexts side by side. */
#include "test/support/probes.h"
#include "test/support/suite.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static Om2Status run_on(const Running *running, float *x, float *y)
{
    Om2Tensor in = om2_tensor(om2_input(running->model, 0), x);
    Om2Tensor out = om2_tensor(om2_output(running->model, 0), y);
    return om2_run(running->context, &in, &out);
}

/* Runs with buffers a, a, b, b, a, for a model that adds `added`. */
static Om2CustomCounts run_with_moving_buffers(float added, bool reads_in_place)
{
    g_auto(Running) running = start_package("m.om", 2);
    static float x[2][4], y[2][4];
    for (int run = 0; run < 5; run++) {
        int side = run / 2 % 2;
        for (int i = 0; i < 4; i++)
            x[side][i] = (float)(10 * run + i);
        ck_assert_msg(run_on(&running, x[side], y[side]) == OM2_OK, "%s", om2_last_error());
        for (int i = 0; i < 4; i++)
            ck_assert_float_eq(y[side][i], x[side][i] + added);
        const float *seen = probes[0].seen_input;
        ck_assert((seen == x[side] || seen == x[side] + 2) == reads_in_place);
    }
    return om2_custom_counts(running.context);
}

START_TEST(an_updater_is_called_once_for_each_move_and_only_then)
{
    compile_graph("",
                  "inputs: {x: {type: f32, shape: [4]}}\n"
                  "nodes:\n"
                  "- {out: a, domain: test, op: Updated, in: [x], parts: 3" PROBE "}\n"
                  "- {out: b, domain: test, op: Updated, in: [a]" PROBE "}\n"
                  "- {out: y, domain: test, op: Updated, in: [b]}\n"
                  "outputs: [y]",
                  ADDRESS(0), ADDRESS(1));
    Om2CustomCounts counts = run_with_moving_buffers(3, true);
    ck_assert_int_eq(probes[0].launches, 1);
    ck_assert_int_eq(probes[0].updates, 2);
    ck_assert_int_eq(probes[1].updates, 0);
    ck_assert_uint_eq(counts.recordings, 3);
    ck_assert_uint_eq(counts.refreshes, 4);
    ck_assert_uint_eq(counts.copied_bytes + counts.extra_pools + counts.attached_streams, 0);
    ck_assert_uint_eq(counts.framework_streams, 1);
}
END_TEST

START_TEST(annotated_arguments_are_patched_without_a_copy)
{
    compile_graph("",
                  "inputs: {x: {type: f32, shape: [4]}}\n"
                  "nodes: [{out: y, domain: test, op: Annotated, in: [x]" PROBE "}]\noutputs: [y]",
                  ADDRESS(0));
    Om2CustomCounts counts = run_with_moving_buffers(1, true);
    ck_assert_uint_eq(counts.recordings, 1);
    ck_assert_uint_eq(counts.refreshes, 2);
    ck_assert_uint_eq(counts.copied_bytes, 0);
}
END_TEST

START_TEST(other_operators_get_fixed_buffers_and_copies)
{
    compile_graph("",
                  "inputs: {x: {type: f32, shape: [4]}}\n"
                  "nodes: [{out: y, domain: test, op: Fixed, in: [x]" PROBE "}]\noutputs: [y]",
                  ADDRESS(0));
    Om2CustomCounts counts = run_with_moving_buffers(1, false);
    ck_assert_int_eq(probes[0].launches, 1);
    ck_assert_uint_eq(counts.refreshes, 0);
    ck_assert_uint_eq(counts.copied_bytes, 5 * sizeof(float[2][4]));
}
END_TEST

/* After a first block of 64 bytes, in a reserved segment of 256 and pools of 65536. */
static const struct {
    const char *blocks;
    uint64_t pools;
} spills[] = {
    { "192", 0 }, { "200", 1 }, { "30000, 30000, 128", 1 }, { "60000, 70000, 5000", 2 }
};

START_TEST(blocks_spill_into_pools_and_the_node_is_still_updated_once)
{
    compile_graph("",
                  "inputs: {x: {type: f32, shape: [4]}}\n"
                  "nodes: [{out: y, domain: test, op: Updated, in: [x], blocks: [%s]" PROBE
                  "}]\noutputs: [y]",
                  spills[_i].blocks, ADDRESS(0));
    ck_assert_uint_eq(run_with_moving_buffers(1, true).extra_pools, spills[_i].pools);
    ck_assert_int_eq(probes[0].updates, 2);
}
END_TEST

START_TEST(the_device_copy_is_read_only)
{
    compile_graph("",
                  "inputs: {x: {type: f32, shape: [1]}}\n"
                  "nodes: [{out: y, domain: test, op: Updated, in: [x]" PROBE "}]\noutputs: [y]",
                  ADDRESS(0));
    g_auto(Running) running = start_package("m.om", 1);
    ck_assert_str_eq(run_numbers(&running, "1"), "2");
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    ck_assert_int_eq(write(ends[1], probes[0].seen_block, 1), 1);
    ck_assert_int_eq(read(ends[0], (void *)probes[0].seen_block, 1), -1);
    ck_assert_int_eq(errno, EFAULT);
}
END_TEST

START_TEST(a_dynamic_node_is_recorded_again_only_when_its_shape_changes)
{
    static const char *const types[] = { "Updated", "Fixed", "Annotated" };
    compile_graph("",
                  "inputs: {x: {type: f32, shape: [n]}}\n"
                  "nodes:\n"
                  "- {out: a, op: Abs, in: [x]}\n"
                  "- {out: y, domain: test, op: %s, in: [a]}\n"
                  "outputs: [y]",
                  types[_i]);
    g_auto(Running) running = start_package("m.om", 1);
    ck_assert_str_eq(run_numbers(&running, "1 -2"), "2 3");
    ck_assert_str_eq(run_numbers(&running, "3 -4"), "4 5");
    ck_assert_str_eq(run_numbers(&running, "5 6 7"), "6 7 8");
    ck_assert_str_eq(run_numbers(&running, ""), "");
    ck_assert_uint_eq(om2_custom_counts(running.context).recordings, 3);
    ck_assert_uint_eq(om2_custom_counts(running.context).extra_pools, 0);
}
END_TEST

/* Kernels with `meet` fail unless that many are running at once. Built-in kernels stand before,
 * between and after the custom nodes of each branch. */
START_TEST(a_failing_kernel_or_updater_names_its_node_and_the_context_recovers)
{
    compile_graph(_i ? "--enable_single_stream" : "",
                  "inputs: {x: {type: f32, shape: [1]}, i: {type: f32, shape: [1]}}\n"
                  "nodes:\n"
                  "- {out: a, domain: test, op: Updated, in: [x]}\n"
                  "- {out: b, domain: test, op: Attached, in: [i], keys: [p, q], sleep: 3000}\n"
                  "- {out: index, op: Cast, in: [i], to: i64}\n"
                  "- {out: g, op: Gather, in: [x, index]}\n"
                  "- {out: y, op: Sum, in: [a, b]}\n"
                  "outputs: [y, g]");
    g_auto(Running) running = start_package("m.om", 1);
    assert_contains(run_numbers(&running, "-666; 0"),
                    "node \"a\" (Updated): a kernel failed with code 13");
    ck_assert_str_eq(run_numbers(&running, "1; 0"), "4; 1");
    assert_contains(run_numbers(&running, "1; 5"), "an index is out of range");
    ck_assert_str_eq(run_numbers(&running, "2; 0"), "5; 2");

    float moved = -777, zero = 0;
    Om2Tensor in[] = { om2_tensor(om2_input(running.model, 0), &moved),
                       om2_tensor(om2_input(running.model, 1), &zero) },
              out[2] = { 0 };
    ck_assert_int_eq(om2_run(running.context, in, out), OM2_OPERATOR_FAILED);
    assert_contains(om2_last_error(), "node \"a\" (Updated): update failed");
    ck_assert_str_eq(run_numbers(&running, "3; 0"), "6; 3");
}
END_TEST

static const struct {
    const char *node, *message;
} misdeeds[] = {
    { "Mislaunch, how: kernel", "om2_op_launch() was given a null pointer" },
    { "Mislaunch, how: block", "om2_op_launch() was given a null pointer" },
    { "Mislaunch, how: key", "om2_op_attach_stream() was given a null pointer" },
    { "Mislaunch, how: foreign", "an address is not within one of the node's argument blocks" },
    { "Mislaunch, how: stream", "5 is not one of the node's streams" },
    { "Mislaunch, how: huge", "cannot make room for argument blocks" },
    { "Silent, keys: [a, '']", "the key of an attached stream is empty" },
};

START_TEST(a_misuse_sticks_even_if_the_operator_swallows_it)
{
    compile_graph("",
                  "inputs: {x: {type: f32, shape: [1]}}\n"
                  "nodes: [{out: y, domain: test, op: %s, in: [x]}]\n"
                  "outputs: [y]",
                  misdeeds[_i].node);
    g_auto(Running) running = start_package("m.om", 1);
    for (int run = 0; run < 2; run++) {
        assert_contains(run_numbers(&running, "1"), "node \"y\"");
        assert_contains(om2_last_error(), misdeeds[_i].message);
    }
}
END_TEST

/* Loads the package too, so that plugins come and go meanwhile. NULL if anything is wrong. */
static void *run_own_contexts(void *models)
{
    Om2Model *shared_model = ((Om2Model **)models)[0], *own_model = ((Om2Model **)models)[1];
    bool ok = true;
    for (int round = 0; round < 10; round++) {
        Running own = { own_model, NULL }, shared = { shared_model, NULL };
        ok &= om2_context_create(own_model, 2, &own.context) == OM2_OK;
        ok &= om2_context_create(shared_model, 2, &shared.context) == OM2_OK;
        for (int run = 0; run < 10; run++) {
            float x[] = { (float)run, 0 }, y = 0;
            x[run / 2 % 2] = (float)run;
            ok &= run_on(run % 2 ? &own : &shared, &x[run / 2 % 2], &y) == OM2_OK &&
                  y == (float)(2 * run + 3);
        }
        om2_context_destroy(own.context);
        om2_context_destroy(shared.context);
    }
    return ok ? shared_model : NULL;
}

START_TEST(contexts_of_one_model_run_at_once)
{
    compile_graph("", "inputs: {x: {type: f32, shape: [1]}}\n"
                      "nodes:\n"
                      "- {out: a, domain: test, op: Updated, in: [x]}\n"
                      "- {out: b, domain: test, op: Attached, in: [x], keys: [p, q]}\n"
                      "- {out: y, domain: test, op: Sum, in: [a, b]}\n"
                      "outputs: [y]");
    g_auto(Running) running = start_package("m.om", 1);
    pthread_t threads[3];
    /* Loaded beforehand: ThreadSanitizer does not see dlopen map a library where a freed pool was,
     * and would take the one for the other. */
    Om2Model *models[G_N_ELEMENTS(threads)][2];
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++) {
        g_autofree char *path = g_build_filename(folder, "m.om", NULL);
        models[i][0] = running.model;
        ck_assert_int_eq(om2_load_file(path, &models[i][1]), OM2_OK);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, run_own_contexts, models[i]), 0);
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++) {
        void *result = NULL;
        pthread_join(threads[i], &result);
        om2_unload(models[i][1]);
        ck_assert_ptr_nonnull(result);
    }
}
END_TEST

/* ThreadSanitizer cannot follow new threads in the child of a threaded process. */
#ifndef __SANITIZE_THREAD__
START_TEST(a_forked_child_shares_no_blocks_or_streams_with_its_parent)
{
    compile_graph("", "inputs: {x: {type: f32, shape: [1]}}\n"
                      "nodes:\n"
                      "- {out: a, domain: test, op: Updated, in: [x]}\n"
                      "- {out: b, domain: test, op: Attached, in: [x], keys: [p]}\n"
                      "- {out: y, op: Mul, in: [a, b]}\n"
                      "outputs: [y]");
    g_auto(Running) running = start_package("m.om", 1);
    float x[] = { 1, 2 }, y = 0;
    ck_assert_int_eq(run_on(&running, &x[0], &y), OM2_OK);
    pid_t child = fork();
    if (child == 0)
        _exit(run_on(&running, &x[1], &y) != OM2_OK || y != 9);
    int status = -1;
    waitpid(child, &status, 0);
    ck_assert_int_eq(status, 0);
    x[0] = 3;
    ck_assert_int_eq(run_on(&running, &x[0], &y), OM2_OK);
    ck_assert_float_eq(y, 16);
}
END_TEST
#endif

void add_tests(TCase *tests)
{
    add_plugin_fixtures(tests);
    tcase_add_test(tests, an_updater_is_called_once_for_each_move_and_only_then);
    tcase_add_test(tests, annotated_arguments_are_patched_without_a_copy);
    tcase_add_test(tests, other_operators_get_fixed_buffers_and_copies);
    tcase_add_loop_test(tests, blocks_spill_into_pools_and_the_node_is_still_updated_once, 0,
                        G_N_ELEMENTS(spills));
    tcase_add_test(tests, the_device_copy_is_read_only);
    tcase_add_loop_test(tests, a_dynamic_node_is_recorded_again_only_when_its_shape_changes, 0, 3);
    tcase_add_loop_test(tests, a_failing_kernel_or_updater_names_its_node_and_the_context_recovers,
                        0, 2);
    tcase_add_loop_test(tests, a_misuse_sticks_even_if_the_operator_swallows_it, 0,
                        G_N_ELEMENTS(misdeeds));
    tcase_add_test(tests, contexts_of_one_model_run_at_once);
#ifndef __SANITIZE_THREAD__
    tcase_add_test(tests, a_forked_child_shares_no_blocks_or_streams_with_its_parent);
#endif
}
