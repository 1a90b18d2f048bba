/* The YAML form as people write it. */
#include "frontend/yaml.h"
#include "test/support/graphs.h"
#include "test/support/scratch.h"
#include "test/support/suite.h"

#define X "inputs: {x: {type: f32, shape: [2, 3]}}\n"
#define NODE(node) X "nodes:\n- " node "\noutputs: [y]\n"
#define CONSTANT(tensor) "constants:\n  c: " tensor "\noutputs: [c]\n"

static void assert_refused(const char *text, const char *pattern)
{
    g_autoptr(GError) error = NULL;
    ck_assert_msg(!yaml_parse(text, &error), "accepted: %.1000s", text);
    ck_assert_msg(g_regex_match_simple(pattern, error->message, G_REGEX_DOTALL, 0) &&
                      g_regex_match_simple("^\\d+:\\d+: .*\n  hint: ", error->message, 0, 0),
                  "\"%s\", the place or the hint is not in: %s", pattern, error->message);
}

static void assert_same(const Graph *graph, const char *clean)
{
    ck_assert_ptr_nonnull(graph);
    g_autoptr(Graph) expected = parse_or_fail(clean);
    g_autofree char *text = yaml_to_string(graph), *expected_text = yaml_to_string(expected);
    ck_assert_str_eq(text, expected_text);
}

static const char clean[] = "inputs:\n"
                            "  é: {type: f32, shape: [n, 2]}\n"
                            "  b: {type: f32, shape: [n, 2]}\n"
                            "constants: {c: {type: f32, shape: [2], data: [0.00001, 2]}}\n"
                            "nodes:\n"
                            "- {out: t, op: Sum, in: [é, b, c], flag: 1}\n"
                            "- {out: u, op: Cast, in: [t], to: 7}\n"
                            "- {out: y, op: Elu, in: [u], alpha: 0.00001}\n"
                            "outputs: [y]\n";

static const char *const spellings[] = {
    "\xef\xbb\xbf---\r\n# A comment.\r\ninputs:\r\n  é: &input\r\n    type: float32 # too\r\n"
    "    shape:\r\n    - n\r\n    - 2\r\n  b: *input\r\nconstants:\r\n  c: [1e-5, 2.]\r\n"
    "nodes:\r\n- out: y\r\n  op: Elu\r\n  in: u\r\n  alpha: 1E-5\r\n"
    "- {out: [u], op: Cast, in: t, to: int64}\r\n"
    "- {out: t, op: Sum, in: [é, b, c,], flag: true}\r\noutputs: y\r\n---\r\n",

    "{\"version\": \"1\", \"opset\": \"27\", \"outputs\": {\"y\": \"y\"}, \"inputs\": [\n"
    "\t{\"\\u00e9\": {\"type\": \"FLOAT\", \"shape\": [\"n\", \"2\"]}},\n"
    "\t{\"b\": {\"type\": \"fp32\", \"shape\": [\"n\", 2]}}],\n"
    " \"constants\": {\"c\": {\"data\": [\"1.0e-05\", \"+2\"]}}, \"nodes\": [\n"
    "{\"out\": \"t\", \"op\": \"Sum\", \"in\": [\"é\", \"b\", \"c\"], \"attrs\": {\"flag\": 1}},\n"
    "{\"out\": \"u\", \"op\": \"Cast\", \"in\": [\"t\"], \"to\": \"7\", \"domain\": \"ai.onnx\"},\n"
    "{\"out\": \"y\", \"op\": \"Elu\", \"in\": [\"u\"], \"alpha\": \"1e-5\"}]}",

    "inputs: {é: &x {type: f32, shape: [n, 0x2]}, b: {<<: *x}}\n"
    "constants: {c: {data: [.00001, 2], <<: [*x], shape: 2}}\n"
    "nodes: [{out: t, op: Sum, in: [é, b, c], flag: !!int 1}, {out: u, op: Cast, in: t, to: i64},\n"
    "        {out: y, op: Elu, in: u, alpha: 1e-5}]\n"
    "outputs: [y]",
};

START_TEST(other_spellings_give_the_same_graph)
{
    g_autoptr(Graph) graph = parse_or_fail(spellings[_i]);
    assert_same(graph, clean);
}
END_TEST

START_TEST(utf16_gives_the_same_graph)
{
    g_autoptr(ScratchFolder) scratch = scratch_folder_new();
    g_autofree char *marked = g_strconcat("\xef\xbb\xbf", clean, NULL);
    size_t size = 0;
    g_autofree char *bytes =
        g_convert(marked, -1, _i ? "UTF-16BE" : "UTF-16LE", "UTF-8", NULL, &size, NULL);
    g_autoptr(Graph) graph = yaml_read(scratch_write(scratch, "g.yaml", bytes, (gssize)size), NULL);
    assert_same(graph, clean);
}
END_TEST

static const char *const refusals[][2] = {
    { "# nothing\n", "^1:1: the file is empty" },
    { "- a\n", "^1:1: a list does not belong" },
    { X, "no outputs" },
    { X "outputs: [x]\n---\n" X, "^4:1: a second document" },
    { X "# caf\xe9\n", "^2:\\d+: this is not text in UTF-8" },
    { X "outputs: [x\n", "^3:1: this is not valid YAML.*from line 2" },
    { "inputs:\n\tx: {type: f32}\n", "^2:1: .*line 2 has a tab" },
    { "inputs:\n  x:\xc2\xa0{type: f32}\n", "line 2 has a no-break space" },
    { "```yaml\n" X, "Markdown" },
    { X "output: [x]\n", "^2:1: unknown key \"output\".*did you mean \"outputs\"" },
    { X X, "^2:1: the key \"inputs\" is given twice, first at 1:1" },
    { "version: 2\nnew: 1\n", "^1:10: .*version 1 .*not 2" },
    { "opset: 28\n", "^1:8: opset 28" },
    { "inputs: {x: {shape: [2]}}", "^1:10: input \"x\" has no type" },
    { "inputs: {x: {type: flaot32}}", "^1:20: .*did you mean \"float32\"" },
    { "inputs: {x: {type: f32, shpae: [2]}}", "^1:25: .*did you mean \"shape\"" },
    { "inputs: {x: {type: f32, shape: [2, -3]}}", "^1:36: the size -3 is negative" },
    { "inputs: {x: {type: f32, shape: [1.5]}}", "^1:33: \"1.5\" is not a dimension" },
    { "inputs: [{name: x, type: f32}]", "the name is the key" },
    { X "outputs: {x: {type: f32}}", "^2:14: an output takes its type" },
    { X "outputs: [*x]", "^2:11: there is no anchor" },
    { X "outputs: !!python/tuple [x]", "python/tuple" },
    { X "outputs: [x]\nsymbols: {n: [8, 1]}", "^3:11: the range of \"n\" is not valid" },
    { X "outputs: [x]\nsymbols: {n: 8}", "^3:11: the range of \"n\" is not valid" },
    { X "outputs: [x]\nguards: [{zero: n, why: so}]", "^3:20: unknown key \"why\"" },
    { X "outputs: [x]\nguards: [n + 1]", "^3:10: .*can never be 0" },
    { NODE("{out: y, op: Neg, in: [X]}"), "^3:26: nothing defines \"X\".*did you mean \"x\"" },
    { NODE("{out: y, op: Add, in: x, x}"), "^3:28: attribute \"x\" has no value" },
    { NODE("{out: y, op: Neg, inputs: [x]}"), "did you mean \"in\"" },
    { NODE("{otu: y, op: Neg, in: [x]}"), "^3:4: unknown key \"otu\".*\"out\"" },
    { NODE("{out: y, in: [x]}"), "^3:3: the node has no \"op\"" },
    { NODE("{out: x, op: Neg, in: [x]}"), "^3:9: \"x\" is defined twice, also at 1:10" },
    { NODE("{out: y, op: relu, in: [x]}"), "^3:16: there is no primitive \"relu\"" },
    { NODE("{out: y, op: Elu, in: [x], a: 1, attrs: {a: 2}}"), "\"a\" is given twice" },
    { NODE("{out: y, op: Elu, in: [x], a: [[1]]}"), "^3:34: a list does not belong" },
    { NODE("{out: y, op: Neg, in: [y]}"), "^3:3: .*cycle" },
    { NODE("{out: y, op: neg, in: [t]}\n- {out: t, op: abs, in: [y]}"), "^4:3: .*cycle" },
    { NODE("{out: [y, z], op: neg, in: [x]}"), "1 result.*lists 2" },
    { NODE("{out: y, op: add, in: [x, ~]}"), "operand 1" },
    { NODE("{out: y, op: matmul, in: [x, x]}"), "^3:3: node \"y\" \\(matmul\\): cannot multiply" },
    { NODE("{out: y, op: recurrence, in: [x], body: {outputs: x}}"), "nothing defines \"x\"" },
    { NODE("{out: y, op: recurrence, body: {nodes: {out: a, op: F}, outputs: a}}"), "only primit" },
    { CONSTANT("{type: u8, data: [255, 256]}"), "^2:29: 256 does not fit in u8" },
    { CONSTANT("{type: u64, data: -1}"), "does not fit in u64" },
    { CONSTANT("{type: i64, data: 9223372036854775808}"), "does not fit in i64" },
    { CONSTANT("{type: i32, data: 1.5}"), "does not fit in i32" },
    { CONSTANT("{type: bool, data: 2}"), "does not fit in bool" },
    { CONSTANT("{type: f16, data: 70000}"), "does not fit in f16" },
    { CONSTANT("{type: f64, data: 1e999}"), "does not fit in f64" },
    { CONSTANT("{type: f8e4m3fn, data: 1000}"), "does not fit in f8e4m3fn" },
    { CONSTANT("{type: f8e4m3fn, data: .inf}"), "does not fit in f8e4m3fn" },
    { CONSTANT("{type: f4e2m1, data: 8}"), "does not fit in f4e2m1" },
    { CONSTANT("{type: f4e2m1, data: .nan}"), "does not fit in f4e2m1" },
    { CONSTANT("{type: string, shape: [2], file: Makefile}"), "cannot hold strings" },
    { NODE("{out: y, op: Elu, in: [x], alpha: 1e999}"), "1e999 is too large" },
    { CONSTANT("[1 2]"), "\"1 2\" is not a number" },
    { CONSTANT("[[1, 2], [3]]"), "^2:15: this is not a list of 2" },
    { CONSTANT("{shape: [3, 2], data: [[1, 2, 3], [4, 5, 6]]}"), "does not fill" },
    { CONSTANT("{shape: [n], data: 1}"), "symbolic" },
    { CONSTANT("{shape: [4611686018427387905, 4], data: 1}"), "too large" },
    { CONSTANT("{type: f32, shape: [2]}"), "either data" },
    { CONSTANT("{type: u8, shape: [2], file: ../w.bin}"), "^2:35: .*outside" },
    { CONSTANT("{type: u8, shape: [2], file: Makefile}"), "but the tensor has 2" },
};

START_TEST(mistakes_are_named_with_their_place)
{
    assert_refused(refusals[_i][0], refusals[_i][1]);
}
END_TEST

START_TEST(nesting_and_aliases_are_bounded)
{
    g_autofree char *brackets = g_strnfill(100000, '[');
    assert_refused(brackets, "nested more than");

    g_autoptr(GString) wide = g_string_new("a0: &a0 [0, 0]\n");
    g_autoptr(GString) deep = g_string_new("a0: &a0 [0]\n");
    g_autoptr(GString) branches = g_string_new("{outputs: []}");
    for (int i = 1; i < 500; i++) {
        g_string_append_printf(wide, "a%d: &a%d [*a%d, *a%d]\n", i, i, i - 1, i - 1);
        g_string_append_printf(deep, "a%d: &a%d [*a%d]\n", i, i, i - 1);
    }
    for (int i = 0; i < 70; i++)
        g_string_append(g_string_prepend(branches, "{nodes: {out: y, op: If, g: "), "}}");
    assert_refused(wide->str, "aliases expand");
    assert_refused(deep->str, "nested more than");
    assert_refused(branches->str, "subgraphs are nested");
}
END_TEST

START_TEST(primitives_are_typed_unless_they_read_an_operator)
{
    g_autoptr(Graph) graph = parse_or_fail(X "nodes:\n"
                                             "- {out: y, op: add, in: [r, t]}\n"
                                             "-   {out: r, op: Relu, in: [t], name: act}\n"
                                             "- {out: t, op: transpose, in: [x], perm: [1, 0]}\n"
                                             "outputs: [y]\n");
    const Node *transpose = graph_node(graph, 0), *relu = graph_node(graph, 1);
    ck_assert_int_eq(transpose->op, IR_TRANSPOSE);
    ck_assert(dim_is(transpose->out[0]->shape.dims[0], 3));
    g_autofree char *origin = origin_to_string(&relu->origin);
    ck_assert_str_eq(origin, "4:5: node \"act\" (Relu)");
    ck_assert_int_eq(relu->out[0]->type, OM2_NO_TYPE);
    ck_assert_int_eq(graph_node(graph, 2)->op, IR_OPERATOR);
    ck_assert_str_eq(graph_node(graph, 2)->origin.op_type, "add");
}
END_TEST

START_TEST(a_branch_reads_outer_values_that_come_later)
{
    g_autoptr(Graph) graph = parse_or_fail(NODE(
        "{out: y, op: If, in: x, then_branch: {nodes: [{out: a, op: abs, in: t}], outputs: a}}\n"
        "- {out: t, op: neg, in: x}"));
    const Graph *branch = attrs_find(graph_node(graph, 1)->attrs, "then_branch")->graph;
    ck_assert_ptr_eq(graph_node(branch, 0)->in[0], graph_node(graph, 0)->out[0]);
}
END_TEST

START_TEST(unknown_sizes_are_not_taken_to_be_equal)
{
    g_autoptr(Graph) graph = parse_or_fail(
        "inputs: {x: {type: f32, shape: [-1, -1, '?', ~, None, Dynamic, Dynamic]}}\noutputs: x");
    const Dim *dims = graph_input(graph, 0)->shape.dims;
    for (int axis = 1; axis < 7; axis++)
        ck_assert(!dim_is_static(dims[axis]) && !dim_equal(dims[axis], dims[axis - 1]));
}
END_TEST

START_TEST(a_long_chain_may_be_written_backwards)
{
    enum { LENGTH = 50000 };
    g_autoptr(GString) text = g_string_new("inputs: {t0: {type: f32, shape: []}}\nnodes:\n");
    for (int i = LENGTH; i > 0; i--)
        g_string_append_printf(text, "- {out: t%d, op: neg, in: t%d}\n", i, i - 1);
    g_string_append_printf(text, "outputs: t%d\n", LENGTH);
    g_autoptr(Graph) graph = parse_or_fail(text->str);
    ck_assert_uint_eq(graph->nodes->len, LENGTH);
    ck_assert_str_eq(graph_node(graph, 0)->out[0]->name, "t1");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, other_spellings_give_the_same_graph, 0, G_N_ELEMENTS(spellings));
    tcase_add_loop_test(tests, utf16_gives_the_same_graph, 0, 2);
    tcase_add_loop_test(tests, mistakes_are_named_with_their_place, 0, G_N_ELEMENTS(refusals));
    tcase_add_test(tests, nesting_and_aliases_are_bounded);
    tcase_add_test(tests, primitives_are_typed_unless_they_read_an_operator);
    tcase_add_test(tests, a_branch_reads_outer_values_that_come_later);
    tcase_add_test(tests, unknown_sizes_are_not_taken_to_be_equal);
    tcase_add_test(tests, a_long_chain_may_be_written_backwards);
}
