/* What the YAML writer gives, and that it reads back. */
#include "frontend/onnx.h"
#include "frontend/yaml.h"
#include "graph/builder.h"
#include "graph/evaluate.h"
#include "passes/pipeline.h"
#include "test/support/graphs.h"
#include "test/support/scratch.h"
#include "test/support/suite.h"

#include <glob.h>

static Graph *write_and_read(const Graph *graph, const ScratchFolder *scratch)
{
    g_autoptr(GError) error = NULL;
    const char *path = scratch_path(scratch, "a dump.yaml");
    Graph *read = yaml_write(graph, path, &error) ? yaml_read(path, &error) : NULL;
    ck_assert_msg(read, "%s", error ? error->message : "");
    return read;
}

static void assert_same_text(const Graph *a, const Graph *b)
{
    g_autofree char *a_text = yaml_to_string(a), *b_text = yaml_to_string(b);
    ck_assert_msg(strcmp(a_text, b_text) == 0, "%.1500s\nbecame\n%.1500s", a_text, b_text);
}

/* These are as the writer would put them. */
static const char *const texts[] = {
    "version: 1\n"
    "opset: 13\n"
    "producer: pytorch\n"
    "name: \"two\\nlines\"\n"
    "inputs:\n"
    "  \"null\": {type: f32, shape: [2*n + 1, \"'batch size'\"]}\n"
    "  \"<<\": {kind: sequence, type: i64}\n"
    "constants:\n"
    "  a: {type: f32, shape: [6], data: [0.1, -0.0, .inf, -.inf, .nan, -.nan]}\n"
    "  b: {type: u64, shape: [], data: 18446744073709551615}\n"
    "  c: {type: i64, shape: [2], data: [-9223372036854775808, 9007199254740993]}\n"
    "  d: {type: f64, shape: [100000, 100000], data: 0.30000000000000004}\n"
    "  e: {type: string, shape: [3], data: [a, \"\", \"b: c\"]}\n"
    "nodes:\n"
    "- {out: [~, t, u], op: Split, in: [\"null\", ~, a, b, c, d, e], i: 2, f: 2.0, none: []}\n"
    "- {out: v, op: Relu, in: [t], opset: 14, s: !!str 1, l: [!!str nan], m: [1, a], e: \"\"}\n"
    "- {out: w, op: add, in: [u, v]}\n"
    "- {out: 7, op: mine, in: [w], domain: \"\", type: !other \"\", attrs: {op: 1, name: x}}\n"
    "- out: y\n"
    "  op: loop\n"
    "  domain: com.example\n"
    "  opset: 2\n"
    "  body:\n"
    "    inputs:\n"
    "      i: {}\n"
    "    nodes:\n"
    "    - {out: j, op: Constant, value: {type: bool, shape: [1], data: [true]}}\n"
    "    outputs: [j, 7]\n"
    "outputs: [y, {again: y}, \"<<\"]\n",

    "version: 1\n"
    "inputs:\n"
    "  h: {type: f32, shape: [4]}\n"
    "  xs: {type: f32, shape: [n, 4]}\n"
    "nodes:\n"
    "- out: hs\n"
    "  op: recurrence\n"
    "  in: [h, xs]\n"
    "  states: 1\n"
    "  sequences: 1\n"
    "  body:\n"
    "    inputs:\n"
    "      state: {type: f32, shape: [4]}\n"
    "      x: {type: f32, shape: [4]}\n"
    "    nodes:\n"
    "    - {out: next, op: add, in: [state, x]}\n"
    "    outputs: [next]\n"
    "- {out: tail, op: slice, in: [hs], axis: 0, start: 1, size: n, step: 1}\n"
    "- {out: flat, op: reshape, in: [tail], shape: [2*n, 2]}\n"
    "- {out: y, op: cast, in: [flat], to: f16}\n"
    "outputs: [y]\n"
    "guards:\n"
    "- n - 5\n",

    "version: 1\n"
    "symbols:\n"
    "  n: [1, 8]\n"
    "  k: [~, 100]\n"
    "inputs:\n"
    "  x: {type: f32, shape: [n]}\n"
    "  count: {type: i64, shape: []}\n"
    "  go: {type: bool, shape: []}\n"
    "nodes:\n"
    "- {out: seen, op: measure, in: [count], symbol: k}\n"
    "- out: chosen\n"
    "  op: if\n"
    "  in: [go, x]\n"
    "  symbol: c\n"
    "  then:\n"
    "    inputs:\n"
    "      a: {type: f32, shape: [n]}\n"
    "    nodes:\n"
    "    - {out: pair, op: reshape, in: [a], shape: [2]}\n"
    "    outputs: [pair]\n"
    "    guards:\n"
    "    - {zero: n - 2, reason: it must be a pair}\n"
    "  else:\n"
    "    inputs:\n"
    "      b: {type: f32, shape: [n]}\n"
    "    nodes: []\n"
    "    outputs: [b]\n"
    "- out: y\n"
    "  op: while\n"
    "  in: [go, chosen, go]\n"
    "  symbol: turns\n"
    "  carried: 1\n"
    "  body:\n"
    "    inputs:\n"
    "      state: {type: f32, shape: [length]}\n"
    "      again: {type: bool, shape: []}\n"
    "    nodes:\n"
    "    - {out: stop, op: not, in: [again]}\n"
    "    - {out: twice, op: concat, in: [state, state], axis: 0}\n"
    "    outputs: [stop, twice]\n"
    "outputs: [y]\n"
    "guards:\n"
    "- {zero: \"'c.0.0' - k\", reason: they broadcast, assumed: true}\n",
};

START_TEST(text_survives_reading_and_writing)
{
    g_autoptr(Graph) graph = parse_or_fail(texts[_i]);
    g_autofree char *text = yaml_to_string(graph);
    ck_assert_str_eq(text, texts[_i]);

    g_autoptr(ScratchFolder) scratch = scratch_folder_new();
    g_autoptr(Graph) read = write_and_read(graph, scratch);
    assert_same_text(graph, read);
    ck_assert(!g_file_test(scratch_path(scratch, "a dump.yaml.bin"), G_FILE_TEST_EXISTS));
}
END_TEST

START_TEST(the_model_cases_survive_a_dump)
{
    g_autoptr(ScratchFolder) scratch = scratch_folder_new();
    glob_t found;
    ck_assert_int_eq(glob("test/cases/{untidy,field}/*/model.onnx", GLOB_BRACE, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        g_autoptr(Graph) graph = onnx_read(found.gl_pathv[i], NULL);
        ck_assert_ptr_nonnull(graph);
        g_autoptr(Graph) read = write_and_read(graph, scratch);
        assert_same_text(graph, read);
        guint last = graph->nodes->len - 1;
        ck_assert_str_eq(graph_node(read, last)->origin.name, graph_node(graph, last)->origin.name);
    }
    globfree(&found);
}
END_TEST

static bool dump_gives_the_same_bits(const char *pass, const Graph *graph, void *folder,
                                     GError **error)
{
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func((GDestroyNotify)tensor_unref);
    for (guint i = 0; i < graph->inputs->len; i++) {
        g_autofree char *path =
            g_strdup_printf("%s/test_data_set_0/input_%u.pb", (char *)folder, i);
        g_ptr_array_add(inputs, onnx_read_tensor(path, NULL, NULL));
    }
    g_autoptr(ScratchFolder) scratch = scratch_folder_new();
    g_autoptr(Graph) read = write_and_read(graph, scratch);
    const Tensor *const *in = (const Tensor *const *)inputs->pdata;
    g_autoptr(GPtrArray) expected = evaluate_graph(graph, in, error);
    g_autoptr(GPtrArray) found = expected ? evaluate_graph(read, in, error) : NULL;
    for (guint i = 0; expected && found && i < expected->len; i++)
        ck_assert_msg(tensor_equal(expected->pdata[i], found->pdata[i]), "%s after %s",
                      (char *)folder, pass);
    return found != NULL;
}

START_TEST(the_dump_after_each_pass_computes_the_same)
{
    glob_t found;
    ck_assert_int_eq(
        glob("test/cases/{untidy/*,field/{lstm,conv,resize,avgpool,slice}*}/model.onnx", GLOB_BRACE,
             NULL, &found),
        0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        g_autoptr(GError) error = NULL;
        g_autofree char *folder = g_path_get_dirname(found.gl_pathv[i]);
        g_autoptr(Graph) source = onnx_read(found.gl_pathv[i], &error);
        g_autoptr(Graph) graph =
            source ? run_passes(source, dump_gives_the_same_bits, folder, &error) : NULL;
        ck_assert_msg(graph, "%s: %s", folder, error ? error->message : "");
    }
    globfree(&found);
}
END_TEST

static const Om2Type types[] = { OM2_F32, OM2_F64, OM2_F16, OM2_BF16, OM2_I8, OM2_U32, OM2_U64 };

/* Random bits hold denormals and NaNs with payloads. The last tensor is too large for the text. */
START_TEST(any_bits_survive_a_dump)
{
    enum { COUNT = 300 };
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    g_autoptr(Graph) graph = graph_new("bits");
    for (int i = 1; i <= COUNT; i++) {
        int64_t size = i == COUNT ? 1001 : 15;
        g_autoptr(Tensor) tensor = tensor_new(types[_i], 1, &size, NULL);
        for (size_t byte = 0; byte < size * om2_type_size(tensor->type); byte++)
            ((uint8_t *)tensor->data)[byte] = (uint8_t)g_rand_int(random);
        graph_add_output(graph, "c", graph_add_constant(graph, NULL, tensor));
    }

    g_autoptr(ScratchFolder) scratch = scratch_folder_new();
    g_autoptr(Graph) first = write_and_read(graph, scratch);
    /* This replaces the side file that `first` has mapped. */
    g_autoptr(Graph) second = write_and_read(first, scratch);
    for (int i = 0; i < COUNT; i++) {
        const Tensor *tensor = graph_node(graph, i)->params.tensor;
        ck_assert(tensor_equal(tensor, graph_node(first, i)->params.tensor));
        ck_assert(tensor_equal(tensor, graph_node(second, i)->params.tensor));
    }
    ck_assert(g_file_test(scratch_path(scratch, "a dump.yaml.bin"), G_FILE_TEST_EXISTS));
}
END_TEST

START_TEST(missing_and_repeated_names_become_distinct)
{
    g_autoptr(Graph) graph = graph_new(NULL);
    Builder b = { .graph = graph };
    Value *value = graph_add_input(graph, "x", OM2_F32, &(Shape){ 0 });
    static const char *const names[] = { NULL, "x", "x_2", "y", "", "\xff", NULL };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        value = ir_unary(&b, FN_NEG, value);
        value->name = names[i];
    }
    graph_add_output(graph, "y", value);

    assert_nodes(graph, "- {out: _1, op: neg, in: [x]}\n"
                        "- {out: x_2, op: neg, in: [_1]}\n"
                        "- {out: x_2_2, op: neg, in: [x_2]}\n"
                        "- {out: y_2, op: neg, in: [x_2_2]}\n"
                        "- {out: _2, op: neg, in: [y_2]}\n"
                        "- {out: \uFFFD, op: neg, in: [_2]}\n"
                        "- {out: y, op: neg, in: [\uFFFD]}\n");
}
END_TEST

START_TEST(a_missing_folder_is_an_error)
{
    g_autoptr(ScratchFolder) scratch = scratch_folder_new();
    g_autoptr(Graph) graph = graph_new(NULL);
    g_autoptr(Tensor) tensor = tensor_new(OM2_F32, 1, (int64_t[]){ _i ? 1000 : 1 }, NULL);
    graph_add_output(graph, "c", graph_add_constant(graph, "c", tensor));
    g_autoptr(GError) error = NULL;
    ck_assert(!yaml_write(graph, scratch_path(scratch, "missing/g.yaml"), &error));
    ck_assert_ptr_nonnull(strstr(error->message, "No such file"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, text_survives_reading_and_writing, 0, G_N_ELEMENTS(texts));
    tcase_add_test(tests, the_model_cases_survive_a_dump);
    tcase_add_test(tests, the_dump_after_each_pass_computes_the_same);
    tcase_add_loop_test(tests, any_bits_survive_a_dump, 0, G_N_ELEMENTS(types));
    tcase_add_test(tests, missing_and_repeated_names_become_distinct);
    tcase_add_loop_test(tests, a_missing_folder_is_an_error, 0, 2);
}
