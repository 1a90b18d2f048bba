/* Graphs and sessions, through include/atc.h. */
#include "atc.h"
#include "frontend/air.h"
#include "graph/air_names.h"
#include "test/support/shell.h"
#include "test/support/suite.h"

#include <stdlib.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AtcSession, atc_session_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AtcGraph, atc_graph_free)

#define NODE(graph, name, type, ...)                                                        \
    atc_add_node(graph, name, type, sizeof((AtcValue[]){ __VA_ARGS__ }) / sizeof(AtcValue), \
                 (AtcValue[]){ __VA_ARGS__ }, 1)
#define RESULT(...) atc_result(NODE(__VA_ARGS__), 0)
#define assert_done(session, call) ck_assert_msg(call, "%s", atc_error(session))

static AtcValue number(AtcGraph *graph, const char *name, float value)
{
    return atc_add_constant(graph, name, &(AtcArray){ OM2_F32, 0, NULL, &value });
}

static AtcValue vector_input(AtcGraph *graph, const char *name, int64_t size)
{
    return atc_add_input(graph, name, OM2_F32, 1, &size);
}

/* y = x + [1, 2], or for any other size x + 1. */
static AtcGraph *addition(int64_t size)
{
    AtcGraph *graph = atc_graph_new("addition");
    AtcArray addend = { OM2_F32, size == 2, &size, (float[]){ 1, 2 } };
    AtcValue x = vector_input(graph, "x", size);
    atc_add_output(graph, "y",
                   RESULT(graph, "sum", "Add", x, atc_add_constant(graph, "c", &addend)));
    return graph;
}

static Om2Tensor vector(int64_t size, float *data)
{
    return (Om2Tensor){
        .type = OM2_F32, .rank = 1, .shape = { size }, .data = data, .capacity = size * sizeof *data
    };
}

static void assert_pair(const Om2Tensor *tensor, float first, float second)
{
    ck_assert_int_eq(tensor->shape[tensor->rank - 1], 2);
    ck_assert_float_eq(((float *)tensor->data)[0], first);
    ck_assert_float_eq(((float *)tensor->data)[1], second);
}

static void assert_maps(AtcSession *session, AtcGraph *graph, float x0, float x1, float y0,
                        float y1)
{
    Om2Tensor input = vector(2, (float[]){ x0, x1 }), output = { 0 };
    assert_done(session, atc_run(session, graph, 1, &input, 1, &output));
    assert_pair(&output, y0, y1);
}

static void count_compilations(AtcPhase phase, void *count)
{
    *(int *)count += phase == ATC_PHASE_CC;
}

START_TEST(a_graph_is_compiled_again_only_after_a_change)
{
    g_autoptr(AtcSession) session = atc_session_new();
    g_autoptr(AtcGraph) graph = atc_graph_new("leaky");
    AtcNode *node = NODE(graph, "leak", "LeakyRelu", vector_input(graph, "x", 2));
    atc_add_output(graph, "y", atc_result(node, 0));
    int compilations = 0;
    atc_set_progress(session, count_compilations, &compilations);
    assert_maps(session, graph, -4, 3, 0, 3);
    assert_maps(session, graph, 5, -1, 5, 0);
    ck_assert_int_eq(compilations, 1);
    atc_set_float(node, "negative_slope", 0.5F);
    assert_maps(session, graph, -4, 3, -2, 3);
    atc_set_option(session, "jobs", "1");
    assert_maps(session, graph, -4, 3, -2, 3);
    ck_assert_int_eq(compilations, 3);
}
END_TEST

START_TEST(one_graph_can_feed_another)
{
    g_autoptr(AtcSession) session = atc_session_new();
    g_autoptr(AtcGraph) first = addition(2);
    g_autoptr(AtcGraph) second = addition(OM2_OPEN);
    Om2Tensor input = vector(2, (float[]){ 10, 20 }), middle = { 0 }, output = { 0 };
    assert_done(session, atc_run(session, first, 1, &input, 1, &middle));
    assert_done(session, atc_run(session, second, 1, &middle, 1, &output));
    assert_pair(&output, 12, 23);
    ck_assert(!atc_run(session, second, 0, NULL, 1, &output));
    assert_contains(atc_error(session), "has 1 inputs and 1 outputs, but 0 and 1 are given");
    input.type = OM2_I32;
    ck_assert(!atc_run(session, second, 1, &input, 1, &output));
    assert_contains(atc_error(session), "\"x\"");
}
END_TEST

START_TEST(memory_a_file_and_the_command_give_the_same_package)
{
    g_autoptr(ScratchFolder) folder = scratch_folder_new();
    g_autoptr(AtcSession) session = atc_session_new();
    g_autoptr(AtcGraph) graph = addition(2);
    size_t size = 0;
    void *package = atc_compile_to_memory(session, graph, &size);
    assert_done(session, package);
    ck_assert_uint_eq((uintptr_t)package % 64, 0);
    scratch_write(folder, "memory.om", package, (gssize)size);
    assert_done(session, atc_compile_graph(session, graph, scratch_path(folder, "file")));
    assert_done(session, atc_save_graph(session, graph, scratch_path(folder, "graph")));
    shell_succeeds(folder, "atc --model=graph --framework=1 --output=command && "
                           "cmp memory.om file.om && cmp file.om command.om");

    Om2Model *model = NULL;
    ck_assert_int_eq(om2_load_memory(package, size, &model), OM2_OK);
    ck_assert_str_eq(om2_output(model, 0)->name, "y");
    om2_unload(model);
    free(package);
}
END_TEST

START_TEST(the_summary_describes_the_latest_compilation)
{
    g_autoptr(ScratchFolder) folder = scratch_folder_new();
    g_autoptr(AtcSession) session = atc_session_new();
    g_autoptr(AtcGraph) graph = addition(OM2_OPEN);
    const char *output = scratch_path(folder, "out");
    ck_assert_ptr_null(atc_graph_summary(session));
    assert_done(session, atc_compile_graph(session, graph, output));
    const AtcGraphSummary *summary = atc_graph_summary(session);
    ck_assert(summary->is_dynamic && summary->input_count == 1 && summary->output_count == 1);
    ck_assert_int_eq(summary->outputs[0].shape[0], OM2_OPEN);

    atc_set_option(session, "input_shape", "x:5");
    assert_done(session, atc_compile_graph(session, graph, output));
    summary = atc_graph_summary(session);
    ck_assert(!summary->is_dynamic && summary->kernel_count == 1 && summary->stream_count == 1);
    ck_assert_str_eq(summary->inputs[0].name, "x");
    ck_assert_int_eq(summary->outputs[0].shape[0], 5);
    assert_contains(atc_summary(session), "y: f32[5]");

    atc_set_option(session, "input_shape", "x:-1");
    atc_set_option(session, "dynamic_batch_size", "1,4");
    assert_done(session, atc_compile_graph(session, graph, output));
    ck_assert_uint_eq(atc_graph_summary(session)->gear_count, 2);

    atc_set_option(session, "input_shape", "z:5");
    ck_assert(!atc_compile_graph(session, graph, output));
    ck_assert_ptr_null(atc_graph_summary(session));
}
END_TEST

static AtcValue any_input(AtcGraph *graph, const char *name)
{
    return atc_add_input(graph, name, OM2_NO_TYPE, ATC_ANY_RANK, NULL);
}

static AtcValue sum_is_below(AtcGraph *graph, AtcValue x, float limit)
{
    AtcNode *sum = NODE(graph, "sum", "ReduceSumD", x);
    atc_set_ints(sum, "axes", 1, (int64_t[]){ 0 });
    return RESULT(graph, "less", "Less", atc_result(sum, 0), number(graph, "limit", limit));
}

/* While the sum is below 100: x + 1 if it is below 0, and otherwise x * x. */
START_TEST(subgraphs_nest_and_survive_a_file)
{
    g_autoptr(AtcGraph) graph = atc_graph_new("main");
    AtcNode *loop = NODE(graph, "loop", "While", vector_input(graph, "x", 2));
    atc_add_output(graph, "y", atc_result(loop, 0));
    AtcGraph *test = atc_add_subgraph(loop, "test"), *body = atc_add_subgraph(loop, "body");
    atc_add_output(test, "goes_on", sum_is_below(test, any_input(test, "x"), 100));
    AtcValue x = any_input(body, "x");
    AtcNode *choice = NODE(body, "choice", "If", sum_is_below(body, x, 0), x);
    atc_add_output(body, "next", atc_result(choice, 0));
    AtcGraph *low = atc_add_subgraph(choice, "low"), *high = atc_add_subgraph(choice, "high");
    atc_add_output(low, "y", RESULT(low, "add", "Add", any_input(low, "x"), number(low, "one", 1)));
    atc_add_output(high, "y", RESULT(high, "square", "Square", any_input(high, "x")));

    g_autoptr(ScratchFolder) folder = scratch_folder_new();
    g_autoptr(AtcSession) session = atc_session_new();
    ck_assert(!atc_save_graph(session, body, scratch_path(folder, "g.air")));
    assert_done(session, atc_save_graph(session, graph, scratch_path(folder, "g.air")));
    g_autoptr(AtcGraph) copy = atc_read_graph(session, scratch_path(folder, "g.air"));
    assert_maps(session, copy, -4, 1, 256, 6561);
}
END_TEST

START_TEST(formats_and_operators_of_onnx_can_be_used)
{
    g_autoptr(AtcSession) session = atc_session_new();
    g_autoptr(AtcGraph) graph = atc_graph_new("mixed");
    AtcArray shape = { OM2_I64, 1, (int64_t[]){ 4 }, (int64_t[]){ 1, 1, 1, 2 } };
    AtcValue image = RESULT(graph, "image", "ai.onnx::17::Reshape", vector_input(graph, "x", 2),
                            atc_add_constant(graph, "shape", &shape));
    AtcArray weights = { OM2_F32, 4, (int64_t[]){ 2, 2, 1, 1 }, (float[]){ 1, 2, 3, 4 } };
    AtcValue filter = atc_add_constant(graph, "filter", &weights);
    AtcNode *conv = NODE(graph, "conv", "Conv2D", image, filter, (AtcValue){ 0 });
    atc_set_format(image, "NHWC");
    atc_set_format(filter, "NCHW");
    atc_set_ints(conv, "strides", 4, (int64_t[]){ 1, 1, 1, 1 });
    atc_set_ints(conv, "pads", 4, (int64_t[4]){ 0 });
    atc_add_output(graph, "y", atc_result(conv, 0));
    assert_maps(session, graph, 10, 1, 12, 34);
}
END_TEST

START_TEST(a_graph_from_any_file_can_be_extended)
{
    static const char *const paths[] = { "test/cases/air/transformer.onnx",
                                         "test/cases/air/transformer.air",
                                         "test/cases/air/wiring.air" };
    static const size_t output_counts[] = { 2, 2, 11 };
    g_autoptr(ScratchFolder) folder = scratch_folder_new();
    g_autoptr(AtcSession) session = atc_session_new();
    g_autoptr(AtcGraph) graph = atc_read_graph(session, paths[_i]);
    assert_done(session, graph);
    AtcNode *input = NULL;
    for (size_t i = 0; !input && atc_node_at(graph, i); i++)
        input = g_str_equal(atc_node_type(atc_node_at(graph, i)), "Data") ? atc_node_at(graph, i)
                                                                          : NULL;
    ck_assert_ptr_eq(atc_find_node(graph, atc_node_name(input)), input);
    atc_add_output(graph, "extra", RESULT(graph, "negated", "Neg", atc_result(input, 0)));
    assert_done(session, atc_compile_graph(session, graph, scratch_path(folder, "out")));
    const AtcGraphSummary *summary = atc_graph_summary(session);
    ck_assert_uint_eq(summary->output_count, output_counts[_i]);
    ck_assert_str_eq(summary->outputs[summary->output_count - 1].name, "extra");
}
END_TEST

/* Five samples from the first to the last of two: PyTorch's corners are those of the output. */
START_TEST(a_graph_from_pytorch_keeps_its_meaning)
{
    g_autoptr(ScratchFolder) folder = scratch_folder_new();
    const char *path = scratch_write(folder, "m.yaml",
                                     "producer: pytorch\ninputs: {x: {type: f32, shape: [2]}}\n"
                                     "constants: {scales: [2.75], ends: [0, 4]}\nnodes:\n"
                                     "- {out: wide, op: Resize, in: [x, ~, scales], mode: linear,\n"
                                     "   coordinate_transformation_mode: align_corners}\n"
                                     "- {out: y, op: Gather, in: [wide, ends]}\noutputs: [y]\n",
                                     -1);
    g_autoptr(AtcSession) session = atc_session_new();
    g_autoptr(AtcGraph) graph = atc_read_graph(session, path);
    assert_maps(session, graph, 0, 8, 0, 8);
}
END_TEST

static Graph *saved_and_read(AtcGraph *graph)
{
    g_autoptr(ScratchFolder) folder = scratch_folder_new();
    g_autoptr(AtcSession) session = atc_session_new();
    assert_done(session, atc_save_graph(session, graph, scratch_path(folder, "g.air")));
    return air_read(scratch_path(folder, "g.air"), NULL);
}

START_TEST(a_custom_node_keeps_attributes_of_every_kind)
{
    g_autoptr(AtcGraph) graph = atc_graph_new("custom");
    AtcValue x = vector_input(graph, "x", 2);
    AtcNode *node = atc_add_node(graph, "n", "Mine", 1, &x, 2);
    AtcArray table = { OM2_I64, 2, (int64_t[]){ 2, 1 }, (int64_t[]){ 5, 6 } };
    atc_add_output(graph, "y", atc_result(node, 0));
    atc_set_string(node, "int", "replaced");
    atc_set_int(node, "int", INT64_MIN);
    atc_set_float(node, "float", 0);
    atc_set_bool(node, "bool", true);
    atc_set_string(node, "string", "na\u00efve");
    atc_set_type(node, "type", OM2_F32);
    atc_set_tensor(node, "tensor", &table);
    atc_set_bytes(node, "bytes", 3, "a\0b");
    atc_set_ints(node, "ints", 0, NULL);
    atc_set_floats(node, "floats", 2, (float[]){ 1, 2.5F });
    atc_set_bools(node, "bools", 2, (bool[]){ false, true });
    atc_set_strings(node, "strings", 2, (const char *[]){ "", "b" });
    atc_set_types(node, "types", 1, (Om2Type[]){ OM2_BOOL });
    atc_set_tensors(node, "tensors", 1, &table);
    atc_set_rows(node, "rows", &table);
    atc_set_rows(node, "float_rows", &(AtcArray){ OM2_F32, 2, table.shape, (float[]){ 7, 8 } });
    AtcGraph *inner = atc_set_graph(node, "graph");
    atc_add_output(inner, "one", number(inner, "one", 1));

    g_autoptr(Graph) copy = saved_and_read(graph);
    const Node *read = graph_output(copy, 0)->node;
    ck_assert(node_is_air(read) && g_str_equal(read->origin.op_type, "Mine"));
    ck_assert_int_eq(read->output_count, 2);
    const GPtrArray *attrs = read->attrs;
    ck_assert_uint_eq(attrs->len, 16);
    ck_assert(attrs_find(attrs, "int")->ints[0] == INT64_MIN);
    ck_assert(attrs_find(attrs, "float")->kind == ATTR_FLOAT);
    ck_assert_int_eq(attrs_find(attrs, "bool")->ints[0], 1);
    ck_assert_str_eq(attrs_find(attrs, "string")->strings[0], "na\u00efve");
    ck_assert_str_eq(attrs_find(attrs, "type")->strings[0], "f32");
    ck_assert_int_eq(tensor_get_int(attrs_find(attrs, "tensor")->tensor, 1), 6);
    ck_assert_int_eq(tensor_get_int(attrs_find(attrs, "bytes")->tensor, 2), 'b');
    ck_assert(attrs_find(attrs, "ints")->is_list && attrs_find(attrs, "ints")->count == 0);
    ck_assert_double_eq(attrs_find(attrs, "floats")->floats[1], 2.5);
    ck_assert_int_eq(attrs_find(attrs, "bools")->ints[1], 1);
    ck_assert_str_eq(attrs_find(attrs, "strings")->strings[1], "b");
    ck_assert_str_eq(attrs_find(attrs, "types")->strings[0], "bool");
    ck_assert(attrs_find(attrs, "tensors")->kind == ATTR_OTHER);
    ck_assert(tensor_equal(attrs_find(attrs, "rows")->tensor, attrs_find(attrs, "tensor")->tensor));
    ck_assert_double_eq(tensor_get_float(attrs_find(attrs, "float_rows")->tensor, 1), 8);
    ck_assert_uint_eq(attrs_find(attrs, "graph")->graph->outputs->len, 1);
}
END_TEST

START_TEST(a_control_edge_orders_nodes)
{
    g_autoptr(AtcGraph) graph = atc_graph_new("ordered");
    AtcValue x = vector_input(graph, "x", 2);
    AtcNode *later = NODE(graph, "later", "Neg", x), *earlier = NODE(graph, "earlier", "Abs", x);
    atc_add_output(graph, "a", atc_result(later, 0));
    atc_add_output(graph, "b", atc_result(earlier, 0));
    ck_assert(atc_add_control_edge(earlier, later));
    g_autoptr(Graph) copy = saved_and_read(graph);
    ck_assert_str_eq(graph_node(copy, 0)->origin.name, "earlier");

    g_autoptr(ScratchFolder) folder = scratch_folder_new();
    g_autoptr(AtcSession) session = atc_session_new();
    atc_add_control_edge(later, earlier);
    ck_assert(!atc_save_graph(session, graph, scratch_path(folder, "g.air")));
    assert_contains(atc_error(session), "has a cycle");
    shell_succeeds(folder, "test ! -e g.air");
}
END_TEST

START_TEST(a_control_edge_keeps_a_node_that_nothing_reads)
{
    g_autoptr(AtcGraph) graph = atc_graph_new("effects");
    AtcValue x = vector_input(graph, "x", 2);
    AtcNode *last = NODE(graph, "last", "Neg", x), *check = NODE(graph, "check", "Assert", x);
    AtcNode *group = atc_add_node(graph, "group", "NoOp", 0, NULL, 0);
    atc_add_output(graph, "y", atc_result(last, 0));
    atc_add_control_edge(NODE(graph, "log", "Log", x), group);
    atc_add_control_edge(check, group);
    atc_add_control_edge(group, last);
    atc_add_control_edge(NODE(graph, "final", "Abs", x), atc_find_node(graph, "NetOutput"));
    atc_add_control_edge(NODE(graph, "idle", "Abs", x), NODE(graph, "unread", "Abs", x));
    g_autoptr(Graph) copy = saved_and_read(graph);
    ck_assert(graph_sort(copy, NULL));
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < copy->nodes->len; i++)
        g_string_append_printf(names, "%s ", graph_node(copy, i)->origin.name);
    ck_assert_str_eq(names->str, "log last final ");
}
END_TEST

static AtcSession *session_with_plugin(ScratchFolder *folder)
{
    shell_succeeds(folder,
                   "cc -shared -fPIC -I$ROOT/include $ROOT/test/data/custom/host.c -o p.so");
    AtcSession *session = atc_session_new();
    atc_set_option(session, "custom_op", scratch_path(folder, "p.so"));
    return session;
}

/* Count gives the number of times that it has been called. Runs with a fixed and an open size. */
START_TEST(control_edges_order_and_keep_impure_custom_nodes)
{
    g_autoptr(ScratchFolder) folder = scratch_folder_new();
    g_autoptr(AtcSession) session = session_with_plugin(folder);
    g_autoptr(AtcGraph) graph = atc_graph_new("counts");
    AtcNode *third = atc_add_node(graph, "third", "Count", 0, NULL, 1);
    AtcNode *second = atc_add_node(graph, "second", "Count", 0, NULL, 1);
    AtcNode *first = atc_add_node(graph, "first", "Count", 0, NULL, 1);
    atc_add_control_edge(first, second);
    atc_add_control_edge(second, third);
    AtcValue x = vector_input(graph, "x", _i ? OM2_OPEN : 2);
    AtcValue scaled = RESULT(graph, "scaled", "Mul", x, atc_result(third, 0));
    atc_add_output(graph, "y", RESULT(graph, "sum", "Add", scaled, atc_result(first, 0)));
    assert_maps(session, graph, 10, 100, 31, 301);
}
END_TEST

START_TEST(an_awaited_node_runs_before_a_branch)
{
    g_autoptr(ScratchFolder) folder = scratch_folder_new();
    g_autoptr(AtcSession) session = session_with_plugin(folder);
    g_autoptr(AtcGraph) graph = atc_graph_new("counts");
    AtcNode *choice = NODE(graph, "choice", "If", atc_add_input(graph, "c", OM2_BOOL, 0, NULL));
    atc_add_control_edge(atc_add_node(graph, "first", "Count", 0, NULL, 1), choice);
    AtcGraph *yes = atc_add_subgraph(choice, "yes"), *no = atc_add_subgraph(choice, "no");
    atc_add_output(yes, "y", atc_result(atc_add_node(yes, "second", "Count", 0, NULL, 1), 0));
    atc_add_output(no, "y", number(no, "zero", 0));
    atc_add_output(graph, "y", atc_result(choice, 0));
    Om2Tensor input = { .type = OM2_BOOL, .data = &(bool){ true }, .capacity = 1 }, output = { 0 };
    assert_done(session, atc_run(session, graph, 1, &input, 1, &output));
    ck_assert_float_eq(*(float *)output.data, 2);
}
END_TEST

/* Returns what the failure must say. */
static const char *make_mistake(int mistake, AtcGraph *graph, AtcGraph *other)
{
    AtcNode *sum = atc_find_node(graph, "sum");
    AtcValue foreign = atc_result(atc_find_node(other, "x"), 0);
    switch (mistake) {
    case 0:
        return vector_input(graph, "x", 1).node ? "?" : "there is a node \"x\" already";
    case 1:
        return vector_input(graph, "z", -2).node ? "?" : "\"z\" has no valid shape";
    case 2:
        return vector_input(graph, "\xff", 1).node ? "?" : "not UTF-8";
    case 3:
        return atc_add_input(graph, "z", OM2_STRING, 0, NULL).node ? "?" : "has type string";
    case 4:
        return atc_add_constant(graph, "z", NULL).node ? "?" : "its array is NULL";
    case 5:
        return atc_add_constant(graph, "z", &(AtcArray){ .type = OM2_F32 }).node ? "?"
                                                                                 : "data is NULL";
    case 6:
        return atc_add_node(graph, "z", "Neg", 1, NULL, 1) ? "?" : "its inputs are NULL";
    case 7:
        return atc_add_node(graph, "z", NULL, 0, NULL, 1) ? "?" : "atc_add_node: a name is NULL";
    case 8:
        return NODE(graph, "z", "Neg", foreign) ? "?" : "belongs to another graph";
    case 9:
        return atc_result(sum, 1).node ? "?" : "has no output 1";
    case 10:
        return atc_add_output(graph, "z", (AtcValue){ 0 }) ? "?" : "has no value";
    case 11:
        return atc_add_control_edge(NULL, sum) ? "?" : "a node is NULL";
    case 12:
        return atc_set_ints(sum, "a", 1, NULL) ? "?" : "attribute a is given NULL";
    case 13:
        return atc_set_strings(sum, "a", 1, (const char *[]){ NULL }) ? "?" : "is given NULL";
    case 14:
        return atc_set_format(atc_result(sum, 0), "nchw") ? "?" : "is not a format";
    default:
        return atc_add_subgraph(sum, "addition") ? "?" : "there is a graph \"addition\" already";
    }
}

START_TEST(the_first_mistake_sticks)
{
    g_autoptr(AtcSession) session = atc_session_new();
    g_autoptr(AtcGraph) graph = addition(2);
    g_autoptr(AtcGraph) other = addition(2);
    ck_assert_str_eq(atc_graph_error(graph), "");
    const char *expected = make_mistake(_i, graph, other);
    ck_assert_ptr_null(vector_input(graph, "fine", 1).node);
    assert_contains(atc_graph_error(graph), expected);
    size_t size = 1;
    ck_assert_ptr_null(atc_compile_to_memory(session, graph, &size));
    ck_assert_str_eq(atc_error(session), atc_graph_error(graph));
}
END_TEST

START_TEST(null_arguments_are_errors)
{
    g_autoptr(AtcSession) session = atc_session_new();
    g_autoptr(AtcGraph) graph = addition(2);
    ck_assert(!atc_graph_new(NULL) && !vector_input(NULL, "x", 1).node &&
              !number(NULL, "x", 1).node);
    ck_assert(!atc_add_node(NULL, "n", "Neg", 0, NULL, 1) && !atc_result(NULL, 0).node);
    ck_assert(!atc_add_control_edge(NULL, NULL) && !atc_add_subgraph(NULL, "g"));
    ck_assert(!atc_set_int(NULL, "a", 1) && !atc_set_rows(NULL, "a", NULL));
    ck_assert(!atc_find_node(NULL, "x") && !atc_find_node(graph, NULL) && !atc_node_at(NULL, 0));
    ck_assert(!atc_node_name(NULL) && !atc_node_type(NULL) && *atc_graph_error(NULL));
    ck_assert(!atc_compile(NULL) && !atc_set_option(NULL, "jobs", "1") && *atc_error(NULL));
    ck_assert(!atc_graph_summary(NULL) && !*atc_summary(NULL) && !atc_read_graph(NULL, "a.air"));
    ck_assert(!atc_set_option(session, NULL, "1") && !atc_set_arguments(session, 1, NULL));
    ck_assert(!atc_read_graph(session, NULL) && !atc_save_graph(session, graph, NULL));
    ck_assert(!atc_compile_graph(session, NULL, "out") && !atc_compile_graph(session, graph, NULL));
    ck_assert(!atc_compile_to_memory(session, graph, NULL));
    ck_assert(!atc_run(session, graph, 1, NULL, 1, &(Om2Tensor){ 0 }));
    ck_assert_str_eq(atc_error(session), "atc_run: an argument is NULL");
    atc_set_progress(NULL, NULL, NULL);
    atc_cancel(NULL);
    atc_graph_free(NULL);
    atc_session_free(NULL);
}
END_TEST

START_TEST(files_that_cannot_be_read_or_written_are_named)
{
    g_autoptr(ScratchFolder) folder = scratch_folder_new();
    g_autoptr(AtcSession) session = atc_session_new();
    g_autoptr(AtcGraph) graph = addition(2);
    ck_assert_ptr_null(atc_read_graph(session, scratch_path(folder, "absent.air")));
    assert_contains(atc_error(session), "absent.air: cannot open");
    ck_assert(!atc_save_graph(session, graph, scratch_path(folder, "absent/g.air")));
    assert_contains(atc_error(session), "absent/g.air");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_graph_is_compiled_again_only_after_a_change);
    tcase_add_test(tests, one_graph_can_feed_another);
    tcase_add_test(tests, memory_a_file_and_the_command_give_the_same_package);
    tcase_add_test(tests, the_summary_describes_the_latest_compilation);
    tcase_add_test(tests, subgraphs_nest_and_survive_a_file);
    tcase_add_test(tests, formats_and_operators_of_onnx_can_be_used);
    tcase_add_loop_test(tests, a_graph_from_any_file_can_be_extended, 0, 3);
    tcase_add_test(tests, a_graph_from_pytorch_keeps_its_meaning);
    tcase_add_test(tests, a_custom_node_keeps_attributes_of_every_kind);
    tcase_add_test(tests, a_control_edge_orders_nodes);
    tcase_add_test(tests, a_control_edge_keeps_a_node_that_nothing_reads);
    tcase_add_loop_test(tests, control_edges_order_and_keep_impure_custom_nodes, 0, 2);
    tcase_add_test(tests, an_awaited_node_runs_before_a_branch);
    tcase_add_loop_test(tests, the_first_mistake_sticks, 0, 16);
    tcase_add_test(tests, null_arguments_are_errors);
    tcase_add_test(tests, files_that_cannot_be_read_or_written_are_named);
}
