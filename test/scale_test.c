/* Models that are very deep, wide or large, or that would take for ever to fold. */
#include "om2.h"
#include "test/support/shell.h"
#include "test/support/suite.h"

#include <sys/mman.h>

static ScratchFolder *folder;

static void set_up(void)
{
    folder = scratch_folder_new();
}

static void tear_down(void)
{
    scratch_folder_free(folder);
}

static void compile(const char *yaml)
{
    g_autofree char *script =
        g_strdup_printf("echo '%s' >m.yaml; atc --model=m.yaml --output=m", yaml);
    shell_succeeds(folder, script);
}

START_TEST(depth_takes_no_stack)
{
    shell_succeeds(folder, "{ echo 'inputs: {t0: {type: f32, shape: [4]}}\nnodes:'\n"
                           "seq 6000 | awk '{ print \"- {out: t\" $1 \", op: \" ($1 % 2 ? \"Neg\" "
                           ": \"Relu\") \", in: [t\" $1 - 1 \"]}\" }'\n"
                           "echo 'outputs: [t6000]'; } >m.yaml\n"
                           "printf '#!/bin/sh\\nulimit -Ss hard; exec cc \"$@\"' >cc.sh\n"
                           "ulimit -Ss 256; CC='bash '$PWD/cc.sh atc --model=m.yaml --output=m");
}
END_TEST

START_TEST(deep_indices_take_no_stack)
{
    shell_succeeds(folder,
                   "{ echo 'inputs: {t0: {type: i64, shape: [4]}, x: {type: f32, shape: [9]}}'\n"
                   "echo nodes:; seq 6000 |\n"
                   "awk '{ print \"- {out: t\" $1 \", op: Add, in: [t0, t\" $1 - 1 \"]}\" }'\n"
                   "echo '- {out: y, op: Gather, in: [x, t6000]}\noutputs: [y]'; } >m.yaml\n"
                   "printf '#!/bin/sh\\nulimit -Ss hard; exec cc \"$@\"' >cc.sh\n"
                   "ulimit -Ss 256; CC='bash '$PWD/cc.sh atc --model=m.yaml --output=m");
}
END_TEST

START_TEST(the_parts_of_a_concat_share_their_kernel)
{
    shell_succeeds(folder, "{ echo 'inputs: {x: {type: f32, shape: [n, 8]}}\nconstants:'\n"
                           "seq 200 | sed 's/.*/  w&: [&.5, 1, 2, 3, 4, 5, 6, 7]/'; echo nodes:\n"
                           "seq 200 | sed 's/.*/- {out: t&, op: Mul, in: [x, w&]}/'\n"
                           "echo \"- {out: y, op: Concat, axis: 0, in: [$(seq -s, -f t%g 200)]}\"\n"
                           "echo 'outputs: [y]'; } >m.yaml; atc --model=m.yaml --output=m");
    ck_assert_str_eq(shell_succeeds(folder, "unzip -p m.om '*/src/*.c' | grep -c '^void k'"),
                     "1\n");
}
END_TEST

START_TEST(kernels_that_differ_only_in_their_symbols_are_shared)
{
    scratch_write(folder, "m.yaml",
                  "inputs: {a: {type: f32, shape: [p, q]}, b: {type: f32, shape: [r, s]}}\n"
                  "nodes:\n"
                  "- {out: c, op: Softmax, in: [a]}\n"
                  "- {out: d, op: Softmax, in: [b]}\n"
                  "outputs: [c, d]\n",
                  -1);
    shell_succeeds(folder, "atc --model=m.yaml --output=m --verify");
    ck_assert_str_eq(shell_succeeds(folder, "unzip -p m.om '*/src/*.c' | grep -c '^void k'"),
                     "1\n");
}
END_TEST

/* `nodes` is a script that prints those that make y from $n inputs, x1 and so on. */
static void compile_with_inputs(int count, const char *nodes)
{
    g_autofree char *script = g_strdup_printf(
        "n=%d; { echo inputs:; seq $n | sed 's/.*/  x&: {type: f32, shape: [n&, 1]}/'\n"
        "echo nodes:; %s; echo 'outputs: [y]'; } >m.yaml; atc --model=m.yaml --output=m",
        count, nodes);
    shell_succeeds(folder, script);
}

static long source_bytes(void)
{
    return strtol(shell_succeeds(folder, "unzip -p m.om '*/src/*.c' | wc -c"), NULL, 10);
}

#define SUM_OF_INPUTS "echo \"- {out: y, op: Sum, in: [$(seq -s, -f x%g $n)]}\""
#define CONCAT_OF_INPUTS "echo \"- {out: y, op: Concat, axis: 0, in: [$(seq -s, -f x%g $n)]}\""

START_TEST(code_grows_no_faster_than_the_open_sizes)
{
    compile_with_inputs(12, _i ? CONCAT_OF_INPUTS : SUM_OF_INPUTS);
    long few = source_bytes();
    compile_with_inputs(96, _i ? CONCAT_OF_INPUTS : SUM_OF_INPUTS);
    ck_assert_int_lt(source_bytes(), 8 * few);
}
END_TEST

enum { MANY = 11, MOST_ROWS = 3 };

/* Element k of input i is 2^i * (k + 1). The `length` of the result is found before the run. */
static Om2Status run_with_rows(Om2Model *model, const int64_t *rows, float *y, int64_t *length)
{
    float data[MANY][MOST_ROWS];
    Om2Tensor inputs[MANY];
    for (int i = 0; i < MANY; i++) {
        for (int k = 0; k < MOST_ROWS; k++)
            data[i][k] = (float)((k + 1) << i);
        inputs[i] = om2_shaped_tensor(om2_input(model, i), (int64_t[]){ rows[i], 1 }, data[i]);
    }
    Om2Context *context;
    ck_assert_int_eq(om2_context_create(model, 1, &context), OM2_OK);
    Om2Tensor output = { 0 };
    Om2Status status = om2_output_shapes(context, inputs, &output);
    *length = output.shape[0];
    output = om2_shaped_tensor(om2_output(model, 0), output.shape, y);
    status = status == OM2_OK ? om2_run(context, inputs, &output) : status;
    om2_context_destroy(context);
    return status;
}

static Om2Model *load_compiled(void)
{
    Om2Model *model;
    ck_assert_int_eq(om2_load_file(scratch_path(folder, "m.om"), &model), OM2_OK);
    return model;
}

START_TEST(any_of_many_open_sizes_may_be_a_one_that_repeats)
{
    compile_with_inputs(MANY, SUM_OF_INPUTS);
    Om2Model *model = load_compiled();
    float y[MOST_ROWS];
    for (int repeated = 0; repeated < 1 << MANY; repeated++) {
        int64_t rows[MANY], size = repeated % 3 ? MOST_ROWS : 0;
        for (int i = 0; i < MANY; i++)
            rows[i] = repeated >> i & 1 ? 1 : size;
        int whole = (1 << MANY) - 1 - repeated;
        int64_t length;
        ck_assert_int_eq(run_with_rows(model, rows, y, &length), OM2_OK);
        ck_assert_int_eq(length, whole ? size : 1);
        for (int k = 0; k < length; k++)
            ck_assert_float_eq(y[k], repeated + whole * (k + 1));

        rows[repeated % MANY] = 2;
        bool clashes = whole & ~(1 << repeated % MANY);
        ck_assert_int_eq(run_with_rows(model, rows, y, &length), clashes ? OM2_BAD_SHAPE : OM2_OK);
    }
    om2_unload(model);
}
END_TEST

START_TEST(many_parts_of_open_lengths_are_joined_in_order)
{
    compile_with_inputs(MANY, CONCAT_OF_INPUTS);
    Om2Model *model = load_compiled();
    const int64_t rows[MANY] = { 2, 0, 1, 1, 0, 0, 3, 0, 1, 0, 2 };
    const float expected[] = { 1, 2, 4, 8, 64, 128, 192, 256, 1024, 2048 };
    float y[G_N_ELEMENTS(expected)];
    int64_t length;
    ck_assert_int_eq(run_with_rows(model, rows, y, &length), OM2_OK);
    ck_assert_int_eq(length, G_N_ELEMENTS(expected));
    ck_assert_mem_eq(y, expected, sizeof y);
    om2_unload(model);
}
END_TEST

/* Six branches of different inputs, whose constants all start with `digits`. */
static const char *source_with_constants(const char *type, const char *function, const char *digits)
{
    g_autofree char *script = g_strdup_printf(
        "{ echo inputs:; seq 6 | sed 's/.*/  x&: {type: %s, shape: [37]}/'; echo constants:\n"
        "seq 6 | sed 's/.*/  c&: {type: %s, data: %s&}/'; echo nodes:\n"
        "seq 6 | sed 's/.*/- {out: y&, op: %s, in: [x&, c&]}/'\n"
        "echo \"outputs: [$(seq -s, -f y%%g 6)]\"; } >m.yaml\n"
        "atc --model=m.yaml --output=m --verify >/dev/null && unzip -p m.om '*/src/*.c'",
        type, type, digits, function);
    return shell_succeeds(folder, script);
}

static const char *const scalar_cases[][4] = {
    /* Type, operator, first digits, and the number of kernels. */
    { "f32", "Max", "0.1", "1\n" },
    { "f64", "Mul", "-1.", "1\n" },
    { "i8", "Add", "-2", "1\n" },
    { "i32", "Div", "2", "6\n" },
};

START_TEST(constants_are_in_the_code_only_if_they_select_it)
{
    const char *const *c = scalar_cases[_i];
    source_with_constants(c[0], c[1], c[2]);
    ck_assert_str_eq(shell_succeeds(folder, "unzip -p m.om '*/src/*.c' | grep -c '^void k'"), c[3]);
}
END_TEST

START_TEST(other_constants_give_the_same_source)
{
    g_autofree char *first = g_strdup(source_with_constants("f32", "Mul", "0.2"));
    ck_assert(g_str_equal(source_with_constants("f32", "Mul", "31."), first));
}
END_TEST

START_TEST(endless_work_is_left_to_the_run)
{
    static const char *const makers[] = {
        "- {out: ones, op: Expand, in: [one, square]}\n"
        "- {out: c, op: MatMul, in: [ones, ones]}\n",
        "- {out: c, op: Range, in: [one, many, one]}\n",
        "- {out: c, op: Loop, in: [~, go, one], body: {inputs: [i, more, v], outputs: [more, w], "
        "nodes: [{out: w, op: Add, in: [v, v]}]}}\n",
    };
    g_autofree char *yaml = g_strconcat("inputs: {x: {type: f32, shape: []}}\n"
                                        "constants: {one: 1.0, many: 1.0e+12, go: {type: bool, "
                                        "data: true}, square: [100000, 100000]}\nnodes:\n",
                                        makers[_i],
                                        "- {out: sum, op: ReduceSum, in: [c], keepdims: 0}\n"
                                        "- {out: y, op: Add, in: [x, sum]}\noutputs: [y]",
                                        NULL);
    compile(yaml);
    shell_succeeds(folder, "test $(wc -c <m.om) -lt 1000000");
}
END_TEST

/* Pages that are only read take no memory. */
START_TEST(indices_reach_beyond_32_bits)
{
    compile("inputs: {x: {type: u8, shape: [70000, 70000]}, at: {type: i64, shape: [2]}}\n"
            "constants: {flat: [-1]}\n"
            "nodes:\n"
            "- {out: line, op: Reshape, in: [x, flat]}\n"
            "- {out: y, op: Gather, in: [line, at]}\n"
            "outputs: [y]");
    const int64_t side = 70000;
    uint8_t *x = mmap(NULL, side * side, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0),
            y[2];
    ck_assert(x != MAP_FAILED);
    x[69999 * side + 69998] = 9;
    x[40000 * side + 3] = 7;
    int64_t at[] = { 69999 * side + 69998, 40000 * side + 3 };

    Om2Model *model = load_compiled();
    Om2Context *context;
    ck_assert_int_eq(om2_context_create(model, 1, &context), OM2_OK);
    Om2Tensor inputs[] = { om2_tensor(om2_input(model, 0), x),
                           om2_tensor(om2_input(model, 1), at) };
    Om2Tensor output = om2_tensor(om2_output(model, 0), y);
    ck_assert_int_eq(om2_run(context, inputs, &output), OM2_OK);
    ck_assert_mem_eq(y, "\x09\x07", sizeof y);
    om2_context_destroy(context);
    om2_unload(model);
    munmap(x, side * side);
}
END_TEST

/* AddressSanitizer cannot start under such a limit. */
#ifndef __SANITIZE_ADDRESS__
/* Each limit stops another allocation, and some leave no memory for a message. */
START_TEST(running_out_of_memory_is_said_plainly)
{
    shell_succeeds(
        folder,
        "{ echo nodes:; seq 300000 | sed 's/.*/- {out: t&, op: Relu, in: [x]}/'; } >m.yaml");
    for (int limit = 100000; limit < 102000; limit += 200) {
        g_autofree char *script =
            g_strdup_printf("ulimit -v %d; atc --model=m.yaml --output=m", limit);
        assert_contains(shell_fails(folder, script), "hint: raise `ulimit -v`");
    }
}
END_TEST

/* The command survives any allocation that fails, but libatc only those that name their node. */
START_TEST(a_small_file_cannot_ask_for_an_unchecked_allocation)
{
    scratch_write(
        folder, "m.yaml",
        "inputs: {x: {type: f32, shape: [1, 4]}}\n"
        "nodes: [{out: y, op: TreeEnsembleRegressor, domain: ai.onnx.ml, opset: 3, in: x,\n"
        "  nodes_treeids: [0], nodes_nodeids: [0], nodes_featureids: [0], nodes_modes: [LEAF],\n"
        "  nodes_truenodeids: [0], nodes_falsenodeids: [0], target_treeids: [0],\n"
        "  target_nodeids: [0], target_ids: [0], target_weights: [1.0],\n"
        "  nodes_values_as_tensor: {type: f32, shape: [200000000], data: 1}}]\n"
        "outputs: [y]\n",
        -1);
    assert_contains(shell_fails(folder, "ulimit -v 500000; atc --model=m.yaml --output=m"),
                    "not enough memory for attribute nodes_values_as_tensor");
}
END_TEST
#endif

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, depth_takes_no_stack);
    tcase_add_test(tests, deep_indices_take_no_stack);
    tcase_add_test(tests, the_parts_of_a_concat_share_their_kernel);
    tcase_add_test(tests, kernels_that_differ_only_in_their_symbols_are_shared);
    tcase_add_loop_test(tests, code_grows_no_faster_than_the_open_sizes, 0, 2);
    tcase_add_test(tests, any_of_many_open_sizes_may_be_a_one_that_repeats);
    tcase_add_test(tests, many_parts_of_open_lengths_are_joined_in_order);
    tcase_add_loop_test(tests, constants_are_in_the_code_only_if_they_select_it, 0,
                        G_N_ELEMENTS(scalar_cases));
    tcase_add_test(tests, other_constants_give_the_same_source);
    tcase_add_loop_test(tests, endless_work_is_left_to_the_run, 0, 3);
    tcase_add_test(tests, indices_reach_beyond_32_bits);
#ifndef __SANITIZE_ADDRESS__
    tcase_add_test(tests, running_out_of_memory_is_said_plainly);
    tcase_add_test(tests, a_small_file_cannot_ask_for_an_unchecked_allocation);
#endif
}
