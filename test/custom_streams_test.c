/* Device operators on streams: the framework's, attached ones, and their counts. */
#include "backend/custom.h"
#include "test/support/probes.h"
#include "test/support/suite.h"

#define BRANCHES                                                                       \
    "inputs: {x: {type: f32, shape: [2]}}\n"                                           \
    "nodes:\n"                                                                         \
    "- {out: a0, op: Softmax, in: [x]}\n"                                              \
    "- {out: a1, domain: test, op: Updated, in: [a0], meet: %d" PROBE "}\n"            \
    "- {out: a2, op: CumSum, in: [a1, zero]}\n"                                        \
    "- {out: a3, domain: test, op: Fixed, in: [a2]}\n"                                 \
    "- {out: b0, op: CumSum, in: [x, zero]}\n"                                         \
    "- {out: b1, domain: test, op: Fixed, in: [b0], meet: %d, sleep: 2000" PROBE "}\n" \
    "- {out: b2, domain: test, op: Annotated, in: [b1]}\n"                             \
    "- {out: c, domain: test, op: Updated, in: [a3, b2]}\n"                            \
    "- {out: y, op: Mul, in: [c, c]}\n"                                                \
    "constants: {zero: 0}\n"                                                           \
    "outputs: [y]"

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
    static const char *const types[] = { "domain: test, op: Updated", "domain: test, op: Fixed",
                                         "domain: test, op: Updated",
                                         "domain: test, op: Sum, bias: 1", "op: Sum" };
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

START_TEST(attached_streams_overlap_and_equal_keys_share_one)
{
    compile_graph(
        "",
        "inputs: {x: {type: f32, shape: [2]}}\n"
        "nodes:\n"
        "- {out: a, domain: test, op: Attached, in: [x], keys: [own, p, q], meet: 3" PROBE "}\n"
        "- {out: y, domain: test, op: Silent, in: [a], keys: [q, own, r, q], sleep: 500}\n"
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

#define TWO_NODES(first, second)                          \
    "nodes:\n"                                            \
    "- {out: a, domain: test, op: " first ", in: [x]}\n"  \
    "- {out: y, domain: test, op: " second ", in: [a]}\n" \
    "outputs: [y]"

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
      "inputs: {x: {type: f32, shape: [2]}}\n"
      "nodes: [{out: a, domain: test, op: Attached, in: [x], keys: [p]}, {out: b, domain: test, "
      "op: Attached, in: [x], keys: [p, p]}]\n"
      "outputs: [a, b]",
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
    compile_graph("", "inputs: {x: {type: f32, shape: [1]}}\n"
                      "constants: {zero: [0.], three: 3}\n"
                      "nodes:\n"
                      "- {out: a, domain: test, op: Attached, in: [x], keys: [p]}\n"
                      "- {out: c, op: Greater, in: [a, zero]}\n"
                      "- out: y\n"
                      "  op: If\n"
                      "  in: [c]\n"
                      "  then_branch: {nodes: [{out: t, domain: test, op: Attached, in: [a], keys: "
                      "[p, q]}], outputs: [t]}\n"
                      "  else_branch:\n"
                      "    outputs: [e]\n"
                      "    nodes:\n"
                      "    - out: e\n"
                      "      op: Loop\n"
                      "      in: [three, ~, a]\n"
                      "      body: {inputs: [i, go, v], outputs: [go, w], nodes: [{out: w, domain: "
                      "test, op: Updated, in: [v]}]}\n"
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

void add_tests(TCase *tests)
{
    add_plugin_fixtures(tests);
    tcase_add_test(tests, independent_branches_overlap_on_streams_of_their_own);
    tcase_add_test(tests, a_single_stream_gives_the_same_results);
    tcase_add_loop_test(tests, random_graphs_keep_their_order_and_memory_across_streams, 0, 4);
    tcase_add_test(tests, attached_streams_overlap_and_equal_keys_share_one);
    tcase_add_loop_test(tests, declared_streams_are_counted, 0, G_N_ELEMENTS(tallies));
    tcase_add_test(tests, each_sub_model_has_and_counts_its_own_attached_streams);
    tcase_add_test(tests, an_empty_key_fails_the_compilation_though_it_is_swallowed);
    tcase_add_test(tests, the_sum_over_sub_models_is_checked);
}
