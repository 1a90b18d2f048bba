/* Device operators: recording, argument refresh, streams and their counts. */
#include "backend/custom.h"
#include "test/support/plugins.h"
#include "test/support/suite.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

/* As in test/data/custom/device.c. */
typedef struct Probe {
    atomic_int launches, updates, arrivals;
    const void *_Atomic seen_input, *_Atomic seen_block;
} Probe;

static Probe probes[2];

#define PROBE ", probe: %" G_GINTPTR_FORMAT
#define ADDRESS(number) ((gintptr)(probes + (number)))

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
    compile_graph(
        "",
        INPUT_X("[4]") "nodes:\n"
                       "- {out: a, " TEST_OP(
                           "Updated") ", in: [x], parts: 3" PROBE "}\n"
                                      "- {out: b, " TEST_OP(
                                          "Updated") ", in: [a]" PROBE "}\n"
                                                     "- {out: y, " TEST_OP(
                                                         "Updated") ", in: [b]}\noutputs: [y]",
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
                  INPUT_X("[4]") "nodes: [{out: y, " TEST_OP("Annotated") ", in: [x]" PROBE
                                                                          "}]\noutputs: [y]",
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
                  INPUT_X("[4]") "nodes: [{out: y, " TEST_OP("Fixed") ", in: [x]" PROBE
                                                                      "}]\noutputs: [y]",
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
                  INPUT_X("[4]") "nodes: [{out: y, " TEST_OP(
                      "Updated") ", in: [x], blocks: [%s]" PROBE "}]\noutputs: [y]",
                  spills[_i].blocks, ADDRESS(0));
    ck_assert_uint_eq(run_with_moving_buffers(1, true).extra_pools, spills[_i].pools);
    ck_assert_int_eq(probes[0].updates, 2);
}
END_TEST

START_TEST(the_device_copy_is_read_only)
{
    compile_graph("",
                  INPUT_X("[1]") "nodes: [{out: y, " TEST_OP("Updated") ", in: [x]" PROBE
                                                                        "}]\noutputs: [y]",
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
                  INPUT_X("[n]") "nodes:\n- {out: a, op: Abs, in: [x]}\n"
                                 "- {out: y, " TEST_OP("%s") ", in: [a]}\noutputs: [y]",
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
#define BRANCHES                                                                                  \
    INPUT_X("[2]")                                                                                \
    "nodes:\n"                                                                                    \
    "- {out: a0, op: Softmax, in: [x]}\n"                                                         \
    "- {out: a1, " TEST_OP(                                                                       \
        "Updated") ", in: [a0], meet: %d" PROBE "}\n"                                             \
                   "- {out: a2, op: CumSum, in: [a1, zero]}\n"                                    \
                   "- {out: a3, " TEST_OP(                                                        \
                       "Fixed") ", in: [a2]}\n"                                                   \
                                "- {out: b0, op: CumSum, in: [x, zero]}\n"                        \
                                "- {out: b1, " TEST_OP(                                           \
                                    "Fixed") ", in: [b0], meet: %d, sleep: 2000" PROBE "}\n"      \
                                             "- {out: b2, " TEST_OP(                              \
                                                 "Annotated") ", in: [b1]}\n"                     \
                                                              "- {out: c, " TEST_OP(              \
                                                                  "Updated") ", in: [a3, b2]}\n"  \
                                                                             "- {out: y, op: "    \
                                                                             "Mul, in: [c, c]}\n" \
                                                                             "constants: {zero: " \
                                                                             "0}\noutputs: [y]"

START_TEST(independent_branches_overlap_on_streams_of_their_own)
{
    assert_contains(compile_graph("", BRANCHES, 2, ADDRESS(0), 2, ADDRESS(0)), "streams  3\n");
    g_auto(Running) running = start_package("m.om", 1);
    for (int run = 0; run < 5; run++) {
        ck_assert_str_eq(run_numbers(&running, "1 1"), "42.25 81");
        ck_assert_str_eq(run_numbers(&running, "0 0"), "30.25 49");
    }
    ck_assert_uint_eq(om2_custom_counts(running.context).framework_streams, 3);
}
END_TEST

START_TEST(a_single_stream_gives_the_same_results)
{
    compile_graph("--enable_single_stream", BRANCHES, 0, ADDRESS(0), 0, ADDRESS(0));
    assert_contains(inspect_package(), "streams    1: stream_num 1\n");
    g_auto(Running) running = start_package("m.om", 1);
    ck_assert_str_eq(run_numbers(&running, "1 1"), "42.25 81");
    ck_assert_uint_eq(om2_custom_counts(running.context).framework_streams, 1);
}
END_TEST

/* Each node adds one or two earlier values and 1, so its result can be worked out here. */
START_TEST(random_graphs_keep_their_order_and_memory_across_streams)
{
    enum { NODES = 40 };
    static const char *const types[] = { TEST_OP("Updated"), TEST_OP("Fixed"), TEST_OP("Updated"),
                                         TEST_OP("Sum") ", bias: 1", "op: Sum" };
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    g_autoptr(GString) nodes = g_string_new(NULL), unread = g_string_new(NULL);
    float values[NODES + 1] = { 1 }, total = 0;
    bool is_read[NODES + 1] = { false };
    for (int i = 1; i <= NODES; i++) {
        int a = g_rand_int_range(random, MAX(i - 12, 0), i), b = g_rand_int_range(random, 0, i);
        int type = g_rand_int_range(random, 0, G_N_ELEMENTS(types));
        g_string_append_printf(nodes, "- {out: v%d, %s, in: [v%d, v%d]", i, types[type], a, b);
        g_string_append_printf(nodes, type < 3 ? ", sleep: %d}\n" : "}\n",
                               g_rand_int_range(random, 0, 300));
        values[i] = values[a] + values[b] + (type < 4);
        is_read[a] = is_read[b] = true;
    }
    for (int i = 1; i <= NODES; i++) {
        if (!is_read[i])
            g_string_append_printf(unread, "v%d, ", i);
        total += is_read[i] ? 0 : values[i];
    }
    compile_graph("",
                  "inputs: {v0: {type: f32, shape: [%s]}}\nnodes:\n%s"
                  "- {out: y, op: Sum, in: [%s]}\noutputs: [y]",
                  _i % 2 ? "n" : "1", nodes->str, unread->str);
    g_auto(Running) running = start_package("m.om", 2);
    for (int run = 0; run < 5; run++)
        ck_assert_float_eq(g_ascii_strtod(run_numbers(&running, "1"), NULL), total);
    ck_assert_uint_gt(om2_custom_counts(running.context).framework_streams, 2);
}
END_TEST

START_TEST(a_failing_kernel_or_updater_names_its_node_and_the_context_recovers)
{
    compile_graph(
        _i ? "--enable_single_stream" : "",
        "inputs: {x: {type: f32, shape: [1]}, i: {type: f32, shape: [1]}}\nnodes:\n"
        "- {out: a, " TEST_OP(
            "Updated") ", in: [x]}\n"
                       "- {out: b, " TEST_OP(
                           "Attached") ", in: [i], keys: [p, q], sleep: 3000}\n"
                                       "- {out: index, op: Cast, in: [i], to: i64}\n"
                                       "- {out: g, op: Gather, in: [x, index]}\n"
                                       "- {out: y, op: Sum, in: [a, b]}\noutputs: [y, g]");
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
    compile_graph("", INPUT_X("[1]") "nodes: [{out: y, " TEST_OP("%s") ", in: [x]}]\noutputs: [y]",
                  misdeeds[_i].node);
    g_auto(Running) running = start_package("m.om", 1);
    for (int run = 0; run < 2; run++) {
        assert_contains(run_numbers(&running, "1"), "node \"y\"");
        assert_contains(om2_last_error(), misdeeds[_i].message);
    }
}
END_TEST

START_TEST(attached_streams_overlap_and_equal_keys_share_one)
{
    compile_graph(
        "",
        INPUT_X(
            "[2]") "nodes:\n"
                   "- {out: a, " TEST_OP(
                       "Attached") ", in: [x], keys: [own, p, q], meet: 3" PROBE "}\n"
                                   "- {out: y, " TEST_OP(
                                       "Silent") ", in: [a], keys: [q, own, r, q], sleep: 500}\n"
                                                 "outputs: [y]",
        ADDRESS(0));
    for (int context = 0; context < 2; context++) {
        g_auto(Running) running = start_package("m.om", 1);
        ck_assert_str_eq(run_numbers(&running, "1 2"), "6 7");
        ck_assert_str_eq(run_numbers(&running, "3 4"), "8 9");
        ck_assert_uint_eq(om2_custom_counts(running.context).attached_streams, 3);
    }
}
END_TEST

#define TWO_NODES(first, second)                                        \
    "nodes: [{out: a, " TEST_OP(first) ", in: [x]}, {out: y, " TEST_OP( \
        second) ", in: [a]}]\noutputs: [y]"

static const struct {
    const char *flags, *graph, *streams;
} tallies[] = {
    { "", INPUT_X("[2]") TWO_NODES("Attached, keys: [p, q]", "Attached, keys: [q, r]"),
      "4: stream_num 1 + eager_custom_op_stream_num 3\n" },
    { "", INPUT_X("[101]") TWO_NODES("Attached, keys: [p]", "Silent, keys: [q]"),
      "3: stream_num 1 + eager_custom_op_stream_num 2\n" },
    { "", INPUT_X("[2]") TWO_NODES("Attached, keys: []", "Fixed"),
      "1: stream_num 1 + eager_custom_op_stream_num 0\n" },
    { "", INPUT_X("[2]") TWO_NODES("Annotated, keys: [p]", "HostReporter, keys: [q]"),
      "1: stream_num 1\n" },
    { "", INPUT_X("[n]") TWO_NODES("Silent, keys: [p]", "Fixed"), "1: stream_num 1\n" },
    { "--input_shape=x:-1 --dynamic_batch_size=1,2,200",
      INPUT_X("[n]") TWO_NODES("Attached, keys: [p, q]", "Attached, keys: [q]"),
      "8: stream_num 1 + eager_custom_op_stream_num 7\n" },
    { "",
      INPUT_X("[2]") "nodes: [{out: a, " TEST_OP(
          "Attached") ", in: [x], keys: [p]},"
                      " {out: b, " TEST_OP("Attached") ", in: [x], keys: [p, p]}]\noutputs: [a, b]",
      "4: stream_num 3 + eager_custom_op_stream_num 1\n" },
};

START_TEST(declared_streams_are_counted)
{
    g_autofree char *total = g_strdup_printf("streams  %c\n", tallies[_i].streams[0]);
    assert_contains(compile_graph(tallies[_i].flags, "%s", tallies[_i].graph), total);
    assert_contains(inspect_package(), tallies[_i].streams);
    const char *meta = shell_succeeds(folder, "unzip -p m.om data/model_0/meta.json");
    ck_assert(!strstr(meta, "eager_custom") == !strstr(tallies[_i].streams, "eager_custom"));
}
END_TEST

START_TEST(each_sub_model_has_and_counts_its_own_attached_streams)
{
    compile_graph(
        "",
        INPUT_X(
            "[1]") "constants: {zero: [0.], three: 3}\nnodes:\n"
                   "- {out: a, " TEST_OP(
                       "Attached") ", in: [x], keys: [p]}\n"
                                   "- {out: c, op: Greater, in: [a, zero]}\n"
                                   "- out: y\n  op: If\n  in: [c]\n"
                                   "  then_branch: {nodes: [{out: t, " TEST_OP(
                                       "Attached") ", in: [a], keys: [p, q]}], outputs: [t]}\n"
                                                   "  else_branch:\n    outputs: [e]\n    nodes:\n"
                                                   "    - out: e\n      op: Loop\n      in: "
                                                   "[three, ~, a]\n"
                                                   "      body: {inputs: [i, go, v], outputs: [go, "
                                                   "w],"
                                                   " nodes: [{out: w, " TEST_OP(
                                                       "Updated") ", in: [v]}]}\n"
                                                                  "outputs: [y]");
    assert_contains(inspect_package(), "4: stream_num 1 + eager_custom_op_stream_num 3\n");
    assert_contains(inspect_package(), "test.Updated on the device");
    g_auto(Running) running = start_package("m.om", 1);
    ck_assert_str_eq(run_numbers(&running, "-10"), "-6");
    ck_assert_uint_eq(om2_custom_counts(running.context).attached_streams, 1);
    ck_assert_str_eq(run_numbers(&running, "10"), "13");
    ck_assert_uint_eq(om2_custom_counts(running.context).attached_streams, 3);
}
END_TEST

START_TEST(an_empty_key_fails_the_compilation_though_it_is_swallowed)
{
    assert_contains(refuse_graph("", INPUT_X("[2]") TWO_NODES("Fixed", "Attached, keys: ['', p]")),
                    "node \"y\" (Attached): the key of an attached stream is empty");
}
END_TEST

START_TEST(the_sum_over_sub_models_is_checked)
{
    Submodel parts[] = { { .reports_streams = true, .attached_stream_count = UINT32_MAX },
                         { .stream_count = 3 },
                         { .reports_streams = true, .attached_stream_count = 1 } };
    g_autoptr(GPtrArray) list = g_ptr_array_new();
    StreamCounts counts;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        ck_assert(count_streams(list, &counts, NULL));
        g_ptr_array_add(list, &parts[i]);
    }
    ck_assert_uint_eq(total_streams(&counts), UINT32_MAX + UINT64_C(3));
    ck_assert(!count_streams(list, &counts, NULL));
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
    compile_graph(
        "", INPUT_X("[1]") "nodes:\n"
                           "- {out: a, " TEST_OP(
                               "Updated") ", in: [x]}\n"
                                          "- {out: b, " TEST_OP(
                                              "Attached") ", in: [x], keys: [p, q]}\n"
                                                          "- {out: y, " TEST_OP(
                                                              "Sum") ", in: [a, b]}\noutputs: [y]");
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
    compile_graph("",
                  INPUT_X("[1]") "nodes:\n- {out: a, " TEST_OP(
                      "Updated") ", in: [x]}\n"
                                 "- {out: b, " TEST_OP(
                                     "Attached") ", in: [x], keys: [p]}\n"
                                                 "- {out: y, op: Mul, in: [a, b]}\noutputs: [y]");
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
    tcase_add_test(tests, independent_branches_overlap_on_streams_of_their_own);
    tcase_add_test(tests, a_single_stream_gives_the_same_results);
    tcase_add_loop_test(tests, random_graphs_keep_their_order_and_memory_across_streams, 0, 4);
    tcase_add_loop_test(tests, a_failing_kernel_or_updater_names_its_node_and_the_context_recovers,
                        0, 2);
    tcase_add_loop_test(tests, a_misuse_sticks_even_if_the_operator_swallows_it, 0,
                        G_N_ELEMENTS(misdeeds));
    tcase_add_test(tests, attached_streams_overlap_and_equal_keys_share_one);
    tcase_add_loop_test(tests, declared_streams_are_counted, 0, G_N_ELEMENTS(tallies));
    tcase_add_test(tests, each_sub_model_has_and_counts_its_own_attached_streams);
    tcase_add_test(tests, an_empty_key_fails_the_compilation_though_it_is_swallowed);
    tcase_add_test(tests, the_sum_over_sub_models_is_checked);
    tcase_add_test(tests, contexts_of_one_model_run_at_once);
#ifndef __SANITIZE_THREAD__
    tcase_add_test(tests, a_forked_child_shares_no_blocks_or_streams_with_its_parent);
#endif
}
