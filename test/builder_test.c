/* Shape rules and their messages, guards, the text form of primitives, sorting and verifying. */
#include "graph/primitives.h"
#include "test/support/suite.h"
#include "test/support/tensors.h"

static Builder builder;
static Builder *const b = &builder;

static void set_up(void)
{
    builder = (Builder){ .graph = graph_new("test"), .origin = { "here", "Test", 0, 0 } };
}

static void tear_down(void)
{
    ck_assert_msg(!b->error, "%s", b->error ? b->error->message : "");
    graph_unref(b->graph);
}

static Value *typed_input(Om2Type type, const char *dims)
{
    Shape shape = shape_from(dims);
    return graph_add_input(b->graph, "x", type, &shape);
}

static Value *input(const char *dims)
{
    return typed_input(OM2_F32, dims);
}

static void assert_shape(const Value *value, const char *expected)
{
    g_autofree char *found = shape_to_string(&value->shape);
    ck_assert_str_eq(found, expected);
}

static void assert_refused(const void *result G_GNUC_UNUSED, const char *cause)
{
    g_autoptr(GError) error = NULL;
    ck_assert_msg(!builder_finish(b, &error), "not refused: %s", cause);
    ck_assert_msg(g_str_has_prefix(error->message, "node \"here\" (Test): ") &&
                      strstr(error->message, cause) && strstr(error->message, "\n  hint: "),
                  "%s", error->message);
}

START_TEST(shapes_that_do_not_fit_are_refused_with_both)
{
    Value *x = input("2,3");
    Shape five = shape_from("5");
    assert_refused(ir_add(b, x, input("2")), "shapes [2,3] and [2] do not broadcast");
    assert_refused(ir_reshape(b, x, &five), "[2,3] (6 elements) to [5] (5 elements)");
    assert_refused(ir_broadcast(b, x, &five), "cannot broadcast [2,3] to [5]");
    assert_refused(ir_matmul(b, x, x), "cannot multiply [2,3] by [2,3]");
    assert_refused(ir_concat(b, 2, (Value *[]){ x, input("3,3") }, 1),
                   "[2,3] and [3,3] along axis 1");
    assert_refused(ir_slice(b, x, 1, dim_of(1), dim_of(2), 2), "no slice of axis 1 of [2,3]");
    assert_refused(ir_transpose(b, x, &(Perm){ 2, { 1, 1 } }), "perm [1,1]");
    assert_refused(ir_reduce(b, FN_ADD, x, AXIS_BIT(2)), "axis 2 is out of range");

    Window window = { 1, { { 3, 1, 1, dim_of(0), dim_of(0) } } };
    assert_refused(ir_conv(b, input("1,9,224"), input("3,3,8"), &window, 1),
                   "224 channels, but the weights need 3");
    assert_refused(ir_conv(b, input("1,2,3"), input("3,3,8"), &window, 1), "spans 3 elements");
    assert_refused(ir_conv(b, input("1,9,9"), input("3,3,8"), &window, 3),
                   "8 filters do not divide into 3");
}
END_TEST

START_TEST(types_that_do_not_fit_are_refused)
{
    assert_refused(ir_add(b, input("2"), typed_input(OM2_I64, "2")), "types f32 and i64");
    assert_refused(ir_unary(b, FN_EXP, typed_input(OM2_F16, "2")),
                   "exp is not implemented for type f16");
    assert_refused(ir_cast(b, input("2"), OM2_STRING), "type string");
    assert_refused(ir_gather(b, input("2"), typed_input(OM2_I32, "1"), 0), "must have type i64");
}
END_TEST

START_TEST(ranks_and_sizes_past_the_limits_are_refused)
{
    Value *indices = typed_input(OM2_I64, "1,1,1,1,1,1,1,1");
    assert_refused(ir_gather(b, input("1,1,1,1,1,1"), indices, 0), "rank 13, and the limit is 12");
    assert_refused(ir_add(b, input("4294967296,1"), input("4294967296")), "too large");
    assert_refused(ir_pad(b, input("2"), input(""), 0, dim_of(INT64_MAX), dim_of(INT64_MAX)),
                   "too large");
    assert_refused(ir_iota(b, dim_of(-1)), "negative");
}
END_TEST

START_TEST(the_first_failure_sticks)
{
    Value *failed = ir_add(b, input("2"), input("3"));
    assert_shape(ir_matmul(b, failed, ir_scalar(b, OM2_I64, 1)), "[]");
    assert_refused(ir_slice(b, failed, 3, dim_of(0), dim_of(1), 1), "[2] and [3]");
}
END_TEST

START_TEST(what_depends_on_symbols_becomes_a_guard)
{
    assert_shape(ir_add(b, input("n,1"), input("n,4")), "[n,4]");
    ck_assert_uint_eq(b->graph->guards->len, 0);
    assert_shape(ir_add(b, input("n"), input("4")), "[4]");
    assert_shape(ir_matmul(b, input("m,4"), input("n,2")), "[m,2]");
    ck_assert_uint_eq(b->graph->guards->len, 1);
    ck_assert(!ir_require_equal(b, dim_add(dim_symbol("n"), dim_of(1)), dim_of(0)));
}
END_TEST

START_TEST(primitives_survive_their_text_form)
{
    Value *x = input("2,n,4"), *rows = typed_input(OM2_I64, "2");
    Shape flat = shape_from("8*n");
    Window window = { 1, { { 3, 2, 5, dim_symbol("p"), dim_of(1) } } };
    const Value *values[] = {
        ir_scalar(b, OM2_F32, 2),
        ir_dims(b, &flat),
        ir_iota(b, dim_symbol("n")),
        ir_cast(b, x, OM2_U8),
        ir_cast(b, x, OM2_I8),
        ir_add(b, x, x),
        ir_mul(b, x, x),
        ir_reshape(b, x, &flat),
        ir_transpose(b, x, &(Perm){ 3, { 1, 2, 0 } }),
        ir_slice(b, x, 2, dim_of(3), dim_of(2), -2),
        ir_pad(b, x, input(""), 1, dim_of(1), dim_symbol("p")),
        ir_concat(b, 2, (Value *[]){ x, x }, 1),
        ir_gather(b, x, rows, 2),
        ir_scatter(b, FN_MAX, input("5,3"), rows, input("2,3")),
        ir_reduce(b, FN_MIN, x, 5),
        ir_reduce(b, FN_MIN, x, 4),
        ir_scan(b, FN_MUL, x, 1),
        ir_sort(b, x, 1, true),
        ir_pool(b, FN_MAX, x, &window),
        ir_conv(b, x, input("3,2,6"), &window, 2),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        const Node *node = values[i]->node;
        g_autoptr(GPtrArray) attrs = primitive_attrs(node);
        const Node *copy =
            ir_named_node(b, primitive_name(node), attrs, node->input_count, node->in);
        ck_assert_msg(copy && primitive_hash(copy) == primitive_hash(node), "%s",
                      primitive_name(node));
        for (size_t j = 0; j < G_N_ELEMENTS(values); j++)
            ck_assert(primitive_equal(copy, values[j]->node) == (i == j));
    }
}
END_TEST

START_TEST(bad_attributes_of_primitives_are_refused)
{
    Value *x = input("2,3");
    g_autoptr(GPtrArray) attrs = attrs_new();
    assert_refused(ir_named_node(b, "transpose", attrs, 1, &x), "\"perm\" is missing");
    assert_refused(ir_named_node(b, "add", attrs, 1, &x), "takes 2 operands, but has 1");
    attrs_add_float(attrs, "axis", 0.5);
    assert_refused(ir_named_node(b, "concat", attrs, 1, &x), "\"axis\" is not valid");
    assert_refused(ir_named_node(b, "transpose", attrs, 1, &x), "no attribute \"axis\"");
}
END_TEST

static Node *add_operator(Graph *graph, const char *name)
{
    Node *node = graph_add_node(graph, IR_OPERATOR, (Origin){ name, "Relu", 0, 0 }, 1, 1);
    graph_add_result(graph, node, 0, name);
    return node;
}

START_TEST(sorting_counts_what_subgraphs_read)
{
    Graph *graph = b->graph;
    Node *outer = add_operator(graph, "outer"), *dead = add_operator(graph, "dead"),
         *read = add_operator(graph, "read");
    g_autoptr(Graph) branch = graph_new("branch");
    graph_add_output(branch, "y", read->out[0]);
    attrs_add_graph(outer->attrs, "then", branch);
    read->in[0] = input("1");
    dead->in[0] = read->out[0];
    graph_add_output(graph, "y", outer->out[0]);

    ck_assert(graph_sort(graph, NULL));
    ck_assert(graph->nodes->len == 2 && graph_node(graph, 0) == read &&
              graph_node(graph, 1) == outer);
    ck_assert_int_eq(read->out[0]->uses, 1);
}
END_TEST

START_TEST(a_cycle_names_its_nodes)
{
    Node *after = add_operator(b->graph, "after"), *one = add_operator(b->graph, "one"),
         *two = add_operator(b->graph, "two");
    after->in[0] = two->in[0] = one->out[0];
    one->in[0] = two->out[0];
    g_autoptr(GError) error = NULL;
    ck_assert(!graph_sort(b->graph, &error));
    ck_assert(g_str_has_prefix(error->message, "node \"one\" (Relu): the graph has a cycle"));
    ck_assert(strstr(error->message, "\"two\"") && !strstr(error->message, "\"after\""));
}
END_TEST

START_TEST(the_verifier_finds_wrong_shapes_and_order)
{
    Value *x = input("2"), *first = ir_add(b, x, x), *second = ir_add(b, first, x);
    graph_add_output(b->graph, "y", second);
    ck_assert(graph_verify(b->graph, NULL));
    second->shape = shape_from("3");
    ck_assert(!graph_verify(b->graph, NULL));
    second->shape = x->shape;
    first->node->in[0] = second;
    ck_assert(!graph_verify(b->graph, NULL));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, shapes_that_do_not_fit_are_refused_with_both);
    tcase_add_test(tests, types_that_do_not_fit_are_refused);
    tcase_add_test(tests, ranks_and_sizes_past_the_limits_are_refused);
    tcase_add_test(tests, the_first_failure_sticks);
    tcase_add_test(tests, what_depends_on_symbols_becomes_a_guard);
    tcase_add_test(tests, primitives_survive_their_text_form);
    tcase_add_test(tests, bad_attributes_of_primitives_are_refused);
    tcase_add_test(tests, sorting_counts_what_subgraphs_read);
    tcase_add_test(tests, a_cycle_names_its_nodes);
    tcase_add_test(tests, the_verifier_finds_wrong_shapes_and_order);
}
