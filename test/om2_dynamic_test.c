/* The om2 command on models with open sizes. */
#include "frontend/onnx.h"
#include "test/support/dynamic_models.h"
#include "test/support/suite.h"

/* Writes `count` floats, each `value`. */
static void write_floats(const ScratchFolder *folder, const char *name, int count, float value)
{
    g_autofree float *data = g_new(float, count);
    for (int i = 0; i < count; i++)
        data[i] = value;
    scratch_write(folder, name, data, count * (gssize)sizeof(float));
}

START_TEST(a_raw_file_tells_one_open_size)
{
    g_autoptr(ScratchFolder) folder = compile_dynamic_model("rows", "");
    write_floats(folder, "x.bin", 2 * 64, 1);
    write_floats(folder, "column.bin", 2, 1);
    write_floats(folder, "three.bin", 3, 1);
    scratch_write(folder, "y.bin", (const float[]){ 128, 256, 384, 128, 256, 384 }, 24);
    assert_contains(shell_succeeds(folder, "om2 run model.om2 --input=x.bin --input=column.bin "
                                           "--output-dir=out --output-format=bin\n"
                                           "cmp out/output_0.bin y.bin"),
                    "\"y\" f32[2,3]");
    assert_contains(
        shell_fails(folder,
                    "om2 run model.om2 --input=three.bin --input=column.bin --output-dir=out"),
        "f32[batch,64], which is a multiple of 256");
    assert_contains(
        shell_fails(folder, "om2 run model.om2 --input=x.bin --input=three.bin --output-dir=out"),
        "input \"column\": three.bin: it has 12 bytes, but the model wants f32[2,1]");
}
END_TEST

START_TEST(shapes_come_from_the_option_or_from_the_files)
{
    g_autoptr(ScratchFolder) folder = compile_dynamic_model("decoder", "");
    write_floats(folder, "empty.bin", 0, 0);
    write_floats(folder, "fresh.bin", 3 * 2 * 5 * 4, 1);
    assert_contains(
        shell_fails(folder, "om2 run model.om2 --input=empty.bin --input=fresh.bin --output-dir=a"),
        "hint: add --input_shape=\"past:SIZES\"");
    assert_contains(shell_succeeds(folder, "om2 run model.om2 --input=empty.bin --input=fresh.bin "
                                           "--output-dir=a --input_shape=' past: 3, 2, 0, 4;'"),
                    "\"present\" f32[3,2,5,4]");
    assert_contains(
        shell_succeeds(
            folder,
            "om2 run model.om2 --input=fresh.bin --input=a/output_1.npy "
            "--output-dir=b --output-format=pb\n"
            "om2 run model.om2 --input=b/output_0.pb --input=a/output_0.npy --output-dir=c"),
        "c/output_0.npy: \"present\" f32[3,2,11,4]");
    assert_contains(shell_fails(folder,
                                "om2 run model.om2 --input=a/output_0.npy --input=a/output_0.npy "
                                "--output-dir=d --input_shape=past:3,2,6,4"),
                    "holds f32[3,2,5,4], but the model wants f32[3,2,6,4]");
}
END_TEST

START_TEST(bench_says_which_sizes_it_timed)
{
    g_autoptr(ScratchFolder) folder = compile_dynamic_model("rows", "");
    assert_contains(shell_succeeds(folder, "om2 bench model.om2 --seconds=0"),
                    "at --input_shape=\"x:1,64;column:1,1\" (chosen by default)");
    assert_contains(
        shell_succeeds(folder, "om2 bench model.om2 --seconds=0 --json --input_shape=x:9,64"),
        "\"input_shape\": \"x:9,64;column:9,1\"");

    static const char *const mistakes[][2] = {
        { "z:1,64", "\"z:1,64\" names no input" },
        { "x:9", "does not fit input \"x\", which is f32[batch,64]" },
        { "x:9,63", "does not fit input \"x\"" },
        { "x:-1,64", "does not fit input \"x\"" },
        { "x:1,64;x:1,64", "input \"x\" is given twice" },
        { "x:2,64;column:3,1", "must equal dimension 0 of input 0 \"x\", which is 2" },
        { "x:999999999999999999,64", "out of memory for \"x\"" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        g_autofree char *script =
            g_strdup_printf("om2 bench model.om2 --input_shape='%s'", mistakes[i][0]);
        assert_contains(shell_fails(folder, script), mistakes[i][1]);
    }
}
END_TEST

START_TEST(a_failed_broadcast_gives_sizes_and_no_formula)
{
    g_autoptr(ScratchFolder) folder = compile_dynamic_model("sum", "");
    shell_succeeds(folder, "om2 bench model.om2 --seconds=0 --input_shape='a:1;b:4'");
    const char *text = shell_fails(folder, "om2 bench model.om2 --input_shape='a:2;b:4'");
    assert_contains(text, "must be equal or 1\n");
    assert_contains(text, "n is 2: dimension 0 of input 0 \"a\"");
    assert_contains(text, "m is 4: dimension 0 of input 1 \"b\"");
}
END_TEST

START_TEST(a_size_that_no_input_gives_is_named_after_its_output)
{
    g_autoptr(ScratchFolder) folder =
        compile_dynamic_model("sum", "--input_shape='a:-1;b:-1' '--dynamic_dims=1,2;3,1'");
    assert_contains(shell_succeeds(folder, "om2 inspect model.om2"), "y: f32[y_0]");
}
END_TEST

START_TEST(gears_are_shown_and_the_largest_is_the_default)
{
    g_autoptr(ScratchFolder) folder = compile_dynamic_model(
        "rows", "--input_shape='x:-1,64;column:-1,1' --dynamic_batch_size=4,16");
    const char *text = shell_succeeds(folder, "om2 inspect model.om2");
    assert_contains(text, "gears      x: f32[16,64], column: f32[16,1]\n"
                          "           x: f32[4,64], column: f32[4,1]\n");
    assert_contains(text, "(gear ");
    assert_contains(text, "y: f32[batch,3]");
    assert_contains(shell_succeeds(folder, "om2 bench model.om2 --seconds=0"),
                    "x:16,64;column:16,1");
    assert_contains(shell_fails(folder, "om2 bench model.om2 --input_shape=x:5,64"),
                    "the gears are [16,64]");
}
END_TEST

START_TEST(inspect_shows_symbols_caches_and_sub_models)
{
    g_autoptr(ScratchFolder) folder =
        compile_dynamic_model("decoder", "--input_shape=past:1~8,2,-1,4");
    const char *text = shell_succeeds(folder, "om2 inspect model.om2");
    assert_contains(text, "past: f32[batch,2,length,4]");
    assert_contains(text, "batch: dimension 0 of past, 1 to 8\n");
    assert_contains(text, "tokens: dimension 2 of fresh");
    assert_contains(text, "caches     present extends past along axis 2\n");
    assert_contains(text, "sub-models main");
}
END_TEST

/* A .pb file's elements are on the heap, where discarding them too soon would leave zeros. */
START_TEST(an_input_lasts_until_its_last_reader)
{
    enum { COUNT = 64 * 256 };
    g_autoptr(ScratchFolder) folder = scratch_folder_new();
    scratch_write(folder, "m.yaml",
                  "inputs: {x: {type: f32, shape: [64, 256]}, y: {type: f32, shape: [64, 256]}}\n"
                  "nodes:\n"
                  "- {out: a, op: reduce, in: [x], function: max, axes: [0]}\n"
                  "- {out: b, op: Sub, in: [y, a]}\n"
                  "- {out: c, op: reduce, in: [b], function: max, axes: [0, 1]}\n"
                  "- {out: d, op: Sub, in: [y, c]}\n"
                  "outputs: [d]\n",
                  -1);
    g_autoptr(Tensor) x = tensor_new(OM2_F32, 2, (int64_t[]){ 64, 256 }, NULL);
    for (int i = 0; i < COUNT; i++)
        tensor_set_float(x, i, i);
    ck_assert(onnx_write_tensor(scratch_path(folder, "x.pb"), NULL, x, NULL));
    scratch_write(folder, "x.bin", x->data, COUNT * sizeof(float));
    assert_contains(shell_succeeds(folder, "atc --model=m.yaml --output=m.om2 && "
                                           "om2 run m.om2 --input=x.pb --input=x.pb --output-dir=. "
                                           "--output-format=bin && cmp x.bin output_0.bin && "
                                           "om2 inspect --json m.om2"),
                    "\"spent_after\": 1");
}
END_TEST

START_TEST(strings_may_be_saved_in_fortran_order)
{
    static const char file[] = "\x93NUMPY\1\0\x38\0"
                               "{'descr': '|S2', 'fortran_order': True, 'shape': (2, 2)}"
                               "a\0c\0bbdd";
    g_autoptr(ScratchFolder) folder = scratch_folder_new();
    scratch_write(folder, "s.npy", file, sizeof file - 1);
    scratch_write(folder, "m.yaml",
                  "inputs: {s: {type: string, shape: [n, 2]}}\n"
                  "nodes: [{out: y, op: Identity, in: [s]}]\noutputs: [y]\n",
                  -1);
    ck_assert_str_eq(shell_succeeds(folder,
                                    "{ atc --model=m.yaml --output=m && "
                                    "om2 run m.om --input=s.npy --output-dir=.; } >/dev/null && "
                                    "tail -c 32 output_0.npy | tr -d '\\0'"),
                     "abbcdd");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, strings_may_be_saved_in_fortran_order);
    tcase_add_test(tests, an_input_lasts_until_its_last_reader);
    tcase_add_test(tests, a_raw_file_tells_one_open_size);
    tcase_add_test(tests, shapes_come_from_the_option_or_from_the_files);
    tcase_add_test(tests, bench_says_which_sizes_it_timed);
    tcase_add_test(tests, a_failed_broadcast_gives_sizes_and_no_formula);
    tcase_add_test(tests, a_size_that_no_input_gives_is_named_after_its_output);
    tcase_add_test(tests, gears_are_shown_and_the_largest_is_the_default);
    tcase_add_test(tests, inspect_shows_symbols_caches_and_sub_models);
}
