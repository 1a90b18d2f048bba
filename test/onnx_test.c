/* The ONNX reader, on the model cases and on messages encoded without frontend/onnx.proto. */
#include "frontend/onnx.h"
#include "frontend/yaml.h"
#include "test/support/graphs.h"
#include "test/support/scratch.h"
#include "test/support/suite.h"

#include <glob.h>
#include <unistd.h>

/* Protobuf as text: N=integer, N'bytes' and N{fields}, for field number N. */
#define MODEL(graph, more) "1=8 7{" graph "} 8{2=17}" more
#define NODE(op, fields) "1{4'" op "'" fields "}"
#define FUNCTION(name, fields) "25{1'" name "' 10'local'" fields "}"
#define BODY_NODE(op, fields) "7{4'" op "'" fields "}"
#define LOCAL "7'local'"
#define IN(name) "1'" name "'"
#define OUT(name) "2'" name "'"
#define TAKES(name) "4'" name "'"
#define GIVES(name) "5'" name "'"
#define ATTR(name, fields) "5{1'" name "'" fields "}"
#define INT(value) "20=2 3=" #value
#define REFERENCE(name) "20=2 21'" name "'"
#define INPUT(name, dims) "11{1'" name "' 2{1{1=1 2{" dims "}}}}"
#define OUTPUT(name) "12{1'" name "'}"
#define WEIGHT(fields) "5{8'w'" fields "}" OUTPUT("w")
#define EXTERNAL(file, more) WEIGHT("1=4 2=2 14=1 13{1'location' 2'" file "'}" more)
#define X_TO_Y(nodes) INPUT("x", "") nodes OUTPUT("y")

static void append_varint(GString *bytes, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        g_string_append_c(bytes, (char)(value | 0x80));
    g_string_append_c(bytes, (char)value);
}

/* Escapes are three octal digits. */
static GString *encode_bytes(char **next)
{
    GString *bytes = g_string_new(NULL);
    for (const char *c = *next; *c != '\''; *next = (char *)++c) {
        bool is_escape = *c == '\\';
        g_string_append_c(bytes,
                          is_escape ? (c[1] - '0') * 64 + (c[2] - '0') * 8 + c[3] - '0' : *c);
        c += is_escape ? 3 : 0;
    }
    ++*next;
    return bytes;
}

static GString *encode_fields(char **next)
{
    GString *bytes = g_string_new(NULL);
    for (uint64_t field = 0; (field = g_ascii_strtoull(*next, next, 10)) != 0;) {
        char form = *(*next)++;
        append_varint(bytes, field * 8 + (form == '=' ? 0 : 2));
        if (form == '=') {
            append_varint(bytes, g_ascii_strtoll(*next, next, 10));
            continue;
        }
        g_autoptr(GString) inner = form == '{' ? encode_fields(next) : encode_bytes(next);
        append_varint(bytes, inner->len);
        g_string_append_len(bytes, inner->str, (gssize)inner->len);
    }
    *next += strspn(*next, " ");
    *next += **next == '}';
    return bytes;
}

static Graph *read_encoded(const ScratchFolder *scratch, const char *text, GError **error)
{
    char *next = (char *)text;
    g_autoptr(GString) bytes = encode_fields(&next);
    ck_assert_str_eq(next, "");
    return onnx_read(scratch_write(scratch, "model.onnx", bytes->str, (gssize)bytes->len), error);
}

static Graph *read_in(const ScratchFolder *scratch, const char *text)
{
    g_autoptr(GError) error = NULL;
    Graph *graph = read_encoded(scratch, text, &error);
    ck_assert_msg(graph, "%s", error ? error->message : "");
    return graph;
}

static Graph *read_or_fail(const char *text)
{
    g_autoptr(ScratchFolder) scratch = scratch_folder_new();
    return read_in(scratch, text);
}

static void assert_message(const GError *error, const char *pattern)
{
    ck_assert_msg(error, "accepted, where \"%s\" was expected", pattern);
    ck_assert_msg(g_regex_match_simple(pattern, error->message, G_REGEX_CASELESS, 0) &&
                      strstr(error->message, "\n  hint: "),
                  "\"%s\" or the hint is not in: %s", pattern, error->message);
}

static void assert_refused(const char *text, const char *pattern)
{
    g_autoptr(ScratchFolder) scratch = scratch_folder_new();
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(read_encoded(scratch, text, &error));
    assert_message(error, pattern);
}

static void assert_has(const Graph *graph, const char *part)
{
    g_autofree char *text = yaml_to_string(graph);
    ck_assert_msg(strstr(text, part), "\"%s\" is not in:\n%s", part, text);
}

/* Checks the count of files, and for inputs also their types and ranks. */
static void check_against_files(const char *folder, const char *role, const GPtrArray *values)
{
    for (guint i = 0; i <= values->len; i++) {
        g_autofree char *path = g_strdup_printf("%s/test_data_set_0/%s_%u.pb", folder, role, i);
        g_autoptr(Tensor) tensor = onnx_read_tensor(path, NULL, NULL);
        ck_assert_msg(!tensor == (i == values->len), "%s", path);
        const Value *value = tensor ? values->pdata[i] : NULL;
        if (value && !value->node)
            ck_assert_msg(value->type == tensor->type && value->shape.rank == tensor->rank, "%s",
                          path);
    }
}

START_TEST(valid_cases_have_the_inputs_and_outputs_of_their_data)
{
    glob_t found;
    ck_assert_int_eq(glob("test/cases/{untidy,field}/*/model.onnx", GLOB_BRACE, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Graph) graph = onnx_read(found.gl_pathv[i], &error);
        ck_assert_msg(graph, "%s: %s", found.gl_pathv[i], error ? error->message : "");
        g_autofree char *folder = g_path_get_dirname(found.gl_pathv[i]);
        check_against_files(folder, "input", graph->inputs);
        check_against_files(folder, "output", graph->outputs);
    }
    globfree(&found);
}
END_TEST

static const char *const refused_cases[][2] = {
    { "nothing-written", "empty" },
    { "half-downloaded", "truncated" },
    { "cloned-without-content", "Git LFS pointer" },
    { "renamed-state-dict", "ZIP archive" },
    { "side-file-half-copied", "proj_kernel.*layer_weights.bin.*too few" },
    { "side-file-next-door", "proj_kernel.*outside" },
    { "output-fed-back", "ring_.*cycle" },
    { "producer-deleted", "add_1.*nothing defines \"lost_bias\"" },
    { "half-the-bytes", "proj_kernel.*32 bytes.*64" },
    { "count-wraps-around", "embed_table.*too large" },
    { "from-the-future", "opset 99" },
    { "thousand-ifs", "^node [^:]*: attribute [^:]*: [^:]*nested" },
    { "function-never-ends", "EchoBlock\" calls itself" },
    { "no-such-case", "cannot open" },
};

START_TEST(bad_cases_are_refused_by_cause)
{
    g_autofree char *path =
        g_strdup_printf("test/cases/refuse/%s/model.onnx", refused_cases[_i][0]);
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(onnx_read(path, &error));
    assert_message(error, refused_cases[_i][1]);
}
END_TEST

/* clang-format off */
static const char *const refused_models[][2] = {
    { MODEL(INPUT("x", ""), ""), "no outputs" },
    { "1=8 7{" X_TO_Y(NODE("Relu", IN("x") OUT("y"))) "}", "which opset" },
    { MODEL(X_TO_Y(""), ""), "output 0.*nothing defines \"y\"" },
    { MODEL(X_TO_Y(NODE("", OUT("y"))), ""), "names no operator" },
    { MODEL(X_TO_Y(NODE("neg", IN("x") OUT("y"))), ""), "no such operator" },
    { MODEL(X_TO_Y(NODE("Neg", IN("x") OUT("x"))), ""), "\"x\" is defined twice" },
    { MODEL(X_TO_Y(NODE("Elu", OUT("y") ATTR("a", INT(1)) ATTR("a", INT(2)))), ""), "\"a\".*twice" },
    { MODEL(X_TO_Y(NODE("Elu", OUT("y") ATTR("a", REFERENCE("b")))), ""), "outside its body" },
    { MODEL(X_TO_Y(NODE("If", OUT("y") ATTR("a", "20=5 6'\\377'"))), ""), "subgraph cannot be read" },
    { MODEL("11{1'x'}" OUTPUT("x"), ""), "input \"x\".*no element type" },
    { MODEL("11{1'x' 2{5{1=7}}}" OUTPUT("x"), ""), "input \"x\".*map" },
    { MODEL(INPUT("x", "1{}1{}1{}1{}1{}1{}1{}1{}1{}1{}1{}1{}1{}") OUTPUT("x"), ""), "13 dimensions" },
    { MODEL(WEIGHT("2=99"), ""), "type 99 is unknown" },
    { MODEL(WEIGHT("1=-1 2=1"), ""), "negative" },
    { MODEL(WEIGHT("1=3 2=7 7=1"), ""), "int64_data has 1 elements" },
    { MODEL(WEIGHT("2=7 7=1") WEIGHT("2=7 7=2"), ""), "\"w\" is defined twice" },
    { MODEL(EXTERNAL("/w.bin", ""), ""), "outside" },
    { MODEL(EXTERNAL("a/../../w.bin", ""), ""), "outside" },
    { MODEL(EXTERNAL("w.bin", ""), ""), "\"w.bin\": cannot open" },
    { MODEL(EXTERNAL(".", ""), ""), "folder" },
    { MODEL(EXTERNAL("w.bin", "13{1'offset' 2'-4'}"), ""), "offset.*not a number" },
    { MODEL(EXTERNAL("w.bin", "13{1'length' 2'5'}"), ""), "5 bytes.*needs 4" },
    { MODEL("15{1{8'w' 1=1 2=7 7=5} 2{1=1 2=7 7=4} 3=4}" OUTPUT("w"), ""), "sparse indices" },
    { MODEL(X_TO_Y(NODE("F", LOCAL IN("x") OUT("y"))), FUNCTION("F", GIVES("a"))), "1 inputs" },
    { MODEL(X_TO_Y(NODE("F", LOCAL IN("y") OUT("y"))), FUNCTION("F", TAKES("a") GIVES("a"))), "cycle" },
    { MODEL(X_TO_Y(""), FUNCTION("F", "") FUNCTION("F", "")), "\"F\" is defined twice" },
    { MODEL(X_TO_Y(NODE("F", LOCAL)),
            FUNCTION("F", BODY_NODE("G", LOCAL)) FUNCTION("G", BODY_NODE("F", LOCAL))),
      "\"F\" calls itself" },
    { MODEL(X_TO_Y(NODE("F", LOCAL)), FUNCTION("F", "9{2=28}" BODY_NODE("Neg", ""))), "opset 28" },
};

static const char *const weights[][2] = {
    { WEIGHT("1=3 2=9 9'\\000\\001\\377'"), "data: [false, true, true]" },
    { WEIGHT("1=2 2=9 5=256 5=0"), "data: [true, false]" },
    { WEIGHT("1=2 2=3 5=-128 5=127"), "i8, shape: [2], data: [-128, 127]" },
    { WEIGHT("2=10 5=49152"), "f16, shape: [], data: -2.0" },
    { WEIGHT("2=12 11=4294967295"), "u32, shape: [], data: 4294967295" },
    { WEIGHT("1=0 1=2 2=1"), "shape: [0, 2], data: []" },
    { WEIGHT("1=1 2=8 6'text'"), "w: {type: string, shape: [1], data: [text]}" },
    { WEIGHT("2=7 7=1") WEIGHT("2=7 7=1"), "outputs: [w, w]" },
    { "15{1{8'w' 1=2 2=7 7=5 7=6} 2{1=2 1=2 2=7 7=0 7=2 7=1 7=0} 3=2 3=3}" OUTPUT("w"),
      "data: [0, 0, 5, 6, 0, 0]" },
    { NODE("Constant", OUT("w") ATTR("v", "20=11 22{1{1=1 2=7 7=5} 2{1=1 2=7 7=1} 3=2}")) OUTPUT("w"),
      "v: {type: i64, shape: [2], data: [0, 5]}" },
};

/* Outer hands its `a` on to Inner, whose own default is 7. It also returns its input as it is. */
static const char nested_functions[] = MODEL(
    X_TO_Y(NODE("Outer", LOCAL "3'first'" IN("x") OUT("t") OUT("same") ATTR("a", INT(3)))
           NODE("Outer", LOCAL "3'second'" IN("t") OUT("u"))
           NODE("Inner", LOCAL "8'other'" IN("u") IN("same") OUT("y"))),
    FUNCTION("Outer", TAKES("x") GIVES("y") GIVES("x")
             BODY_NODE("Inner", LOCAL IN("x") OUT("y") ATTR("b", REFERENCE("a"))))
    FUNCTION("Inner", TAKES("p") TAKES("q") GIVES("r") "9{2=13} 11{1'b'" INT(7) "}"
             BODY_NODE("Op", IN("p") IN("q") OUT("r") ATTR("k", REFERENCE("b"))
                       ATTR("absent", REFERENCE("c"))))
    FUNCTION("Inner", "13'other'" TAKES("p") TAKES("q") GIVES("s")
             BODY_NODE("Add", IN("p") IN("q") OUT("s"))));

/* The branch is written in the model's graph, so its x is not the function's. */
static const char graph_given_to_function[] = MODEL(
    X_TO_Y(NODE("F", LOCAL IN("n") OUT("y")
                ATTR("g", "20=5 6{" NODE("Abs", IN("x") OUT("t")) OUTPUT("t") "}"))
           NODE("Neg", IN("x") OUT("n"))),
    FUNCTION("F", TAKES("x") GIVES("y")
             BODY_NODE("If", IN("x") OUT("y") ATTR("then_branch", "20=5 21'g'"))));

static const char odd_names[] = MODEL(
    INPUT("a\\000b", "") INPUT("a\\000c", "") INPUT("\\377", "")
    NODE("Sum", IN("\\377") IN("a\\000c") IN("a\\000b") OUT("y")) OUTPUT("y"), "");

static const char typed_inputs[] = MODEL(
    INPUT("x", "1{2'n'} 1{1=0} 1{} 1{1=-1} 1{2'?'}") OUTPUT("x")
    "11{1'any' 2{1{1=7}}} 11{1'list' 2{4{1{1{1=6}}}}} 11{1'maybe' 2{9{1{4{}}}}}", "");
/* clang-format on */

START_TEST(bad_models_are_refused_by_cause)
{
    assert_refused(refused_models[_i][0], refused_models[_i][1]);
}
END_TEST

START_TEST(weights_are_read_in_every_form)
{
    g_autofree char *text = g_strdup_printf(MODEL("%s", ""), weights[_i][0]);
    g_autoptr(Graph) graph = read_or_fail(text);
    assert_has(graph, weights[_i][1]);
}
END_TEST

START_TEST(functions_inline_with_references_defaults_overloads_and_opsets)
{
    g_autoptr(Graph) graph = read_or_fail(nested_functions);
    assert_nodes(graph, "- {out: r, op: Op, in: [x, ~], k: 3}\n"
                        "- {out: r_2, op: Op, in: [r, ~], k: 7}\n"
                        "- {out: s, op: Add, in: [r_2, x], opset: 17}\n");
    ck_assert_int_eq(graph_node(graph, 0)->opset, 13);
    ck_assert_str_eq(graph_node(graph, 1)->origin.name, "second/y/r");
    ck_assert_str_eq(graph->output_names->pdata[0], "y");
}
END_TEST

START_TEST(a_subgraph_reads_the_names_of_where_it_was_written)
{
    g_autoptr(Graph) graph = read_or_fail(graph_given_to_function);
    const Node *choice = graph_output(graph, 0)->node;
    ck_assert_str_eq(choice->in[0]->name, "n");
    const Graph *branch = attrs_find(choice->attrs, "then_branch")->graph;
    ck_assert_ptr_eq(graph_node(branch, 0)->in[0], graph_input(graph, 0));
}
END_TEST

START_TEST(functions_that_double_at_each_level_are_refused)
{
    g_autoptr(GString) text = g_string_new(MODEL(X_TO_Y(NODE("F0", LOCAL)), ""));
    for (int i = 0; i < 50; i++)
        g_string_append_printf(text,
                               FUNCTION("F%d", BODY_NODE("F%d", LOCAL) BODY_NODE("F%d", LOCAL)), i,
                               i + 1, i + 1);
    assert_refused(text->str, "functions expand");
}
END_TEST

START_TEST(names_are_compared_as_bytes)
{
    g_autoptr(Graph) graph = read_or_fail(odd_names);
    for (int i = 0; i < 3; i++)
        ck_assert_ptr_eq(graph_node(graph, 0)->in[i], graph_input(graph, 2 - i));
    ck_assert_str_eq(graph_input(graph, 0)->name, "a\\x00b");
    ck_assert_str_eq(graph_input(graph, 2)->name, "\\xff");
}
END_TEST

START_TEST(inputs_get_kinds_types_and_symbols)
{
    g_autoptr(Graph) graph = read_or_fail(typed_inputs);
    assert_has(graph, "  x: {type: f32, shape: [n, 0, \"'x[2]'\", \"'x[3]'\", \"'x[4]'\"]}\n"
                      "  any: {type: i64}\n"
                      "  list: {kind: sequence, type: i32}\n"
                      "  maybe: {kind: optional_sequence}\n");
}
END_TEST

#define BRANCH(name, reads) ATTR(name, "20=5 6{" NODE("Concat", reads OUT("r")) OUTPUT("r") "}")

START_TEST(a_name_that_only_joins_two_branches_is_split)
{
    /* clang-format off */
    g_autoptr(Graph) graph = read_or_fail(MODEL(
        INPUT("c", "") INPUT("both", "1{2'n'}") INPUT("past", "1{2'n'} 1{2'm'}")
        INPUT("first", "1{2'n'} 1{2'm'}") INPUT("second", "1{2'm'}")
        NODE("If", IN("c") OUT("y") BRANCH("then_branch", IN("both") IN("past"))
                   BRANCH("else_branch", IN("both") IN("first") IN("second")))
        OUTPUT("y"), ""));
    /* clang-format on */
    assert_has(graph, "  past: {type: f32, shape: [n, m]}\n"
                      "  first: {type: f32, shape: [n, \"'first[1]'\"]}\n"
                      "  second: {type: f32, shape: [\"'first[1]'\"]}\n");
}
END_TEST

START_TEST(external_data_is_mapped_through_a_symbolic_link)
{
    g_autoptr(ScratchFolder) blobs = scratch_folder_new();
    g_autoptr(ScratchFolder) snapshot = scratch_folder_new();
    const char *blob = scratch_write(blobs, "0a1b", "\1\2\3\4\5\6\7", -1);
    ck_assert_int_eq(symlink(blob, scratch_path(snapshot, "w.bin")), 0);
    g_autoptr(Graph) graph = read_in(snapshot, MODEL(EXTERNAL("w.bin", "13{1'offset' 2'2'}"), ""));
    assert_has(graph, "data: [3, 4, 5, 6]");

    g_autofree char *mappings = NULL;
    ck_assert(g_file_get_contents("/proc/self/maps", &mappings, NULL, NULL));
    ck_assert_ptr_nonnull(strstr(mappings, "/0a1b"));
    ck_assert_ptr_null(strstr(mappings, "/model.onnx"));
}
END_TEST

START_TEST(a_pointer_file_is_not_taken_for_small_weights)
{
    g_autoptr(ScratchFolder) scratch = scratch_folder_new();
    g_autoptr(GError) error = NULL;
    scratch_write(scratch, "w.bin", "version https://git-lfs.github.com/spec/v1\n", -1);
    ck_assert_ptr_null(read_encoded(scratch, MODEL(EXTERNAL("w.bin", ""), ""), &error));
    assert_message(error, "w.bin.*Git LFS");
}
END_TEST

static const char *const damaged_cases[] = {
    "field/local_functions",
    "field/if_outer_values",
    "untidy/sparse-initializer",
    "untidy/typed-data-fields",
};

START_TEST(a_damaged_file_is_read_or_refused)
{
    g_autoptr(ScratchFolder) scratch = scratch_folder_new();
    g_autofree char *path = g_strdup_printf("test/cases/%s/model.onnx", damaged_cases[_i]);
    g_autofree char *bytes = NULL;
    size_t size = 0;
    ck_assert(g_file_get_contents(path, &bytes, &size, NULL));
    for (size_t i = 0; i < 2 * size; i++) {
        size_t position = i / 2, kept = i % 2 ? size : position;
        bytes[position] ^= (char)(1 << position % 8);
        g_autoptr(GError) error = NULL;
        g_autoptr(Graph) graph =
            onnx_read(scratch_write(scratch, "model.onnx", bytes, (gssize)kept), &error);
        if (!graph)
            assert_message(error, ".");
        bytes[position] ^= (char)(1 << position % 8);
    }
}
END_TEST

START_TEST(a_tensor_file_reads_back)
{
    g_autoptr(ScratchFolder) scratch = scratch_folder_new();
    g_autoptr(Graph) graph = parse_or_fail("constants:\n"
                                           "  a: {type: f16, data: [[1, -0.0], [.nan, 4]]}\n"
                                           "  b: {type: i64, shape: [2, 3], data: -7}\n"
                                           "  c: {type: bool, shape: [0, 2], data: []}\n"
                                           "outputs: [a, b, c]");
    for (guint i = 0; i < graph->outputs->len; i++) {
        const Tensor *tensor = graph_output(graph, i)->node->params.tensor;
        ck_assert(onnx_write_tensor(scratch_path(scratch, "t.pb"), "größe", tensor, NULL));
        g_autofree char *name = NULL;
        g_autoptr(Tensor) read = onnx_read_tensor(scratch_path(scratch, "t.pb"), &name, NULL);
        ck_assert(read && tensor_equal(read, tensor));
        ck_assert_str_eq(name, "größe");
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, valid_cases_have_the_inputs_and_outputs_of_their_data);
    tcase_add_loop_test(tests, bad_cases_are_refused_by_cause, 0, G_N_ELEMENTS(refused_cases));
    tcase_add_loop_test(tests, bad_models_are_refused_by_cause, 0, G_N_ELEMENTS(refused_models));
    tcase_add_loop_test(tests, weights_are_read_in_every_form, 0, G_N_ELEMENTS(weights));
    tcase_add_test(tests, functions_inline_with_references_defaults_overloads_and_opsets);
    tcase_add_test(tests, a_subgraph_reads_the_names_of_where_it_was_written);
    tcase_add_test(tests, functions_that_double_at_each_level_are_refused);
    tcase_add_test(tests, names_are_compared_as_bytes);
    tcase_add_test(tests, inputs_get_kinds_types_and_symbols);
    tcase_add_test(tests, a_name_that_only_joins_two_branches_is_split);
    tcase_add_test(tests, external_data_is_mapped_through_a_symbolic_link);
    tcase_add_test(tests, a_pointer_file_is_not_taken_for_small_weights);
    tcase_add_loop_test(tests, a_damaged_file_is_read_or_refused, 0, G_N_ELEMENTS(damaged_cases));
    tcase_add_test(tests, a_tensor_file_reads_back);
}
