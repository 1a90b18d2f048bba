/* The om2 command, run as users run it, in the sample package's folder. */
#include "frontend/onnx.h"
#include "test/support/sample_package.h"
#include "test/support/suite.h"

#include <jansson.h>

static Sample *sample;
static char *output; /* of the latest command: standard output if it succeeded, else its errors */

static const float x_values[] = { 10, 20, 30, 40, 50, 60 };
static const float y_values[] = { 10, 40, 90, 160, 250, 360 };

static char *in_folder(const char *name)
{
    return g_build_filename(sample->folder, name, NULL);
}

static void put(const char *name, const void *data, size_t size)
{
    g_autofree char *path = in_folder(name);
    ck_assert(g_file_set_contents(path, data, (gssize)size, NULL));
}

static void put_npy(const char *name, int version, const char *header, const void *data,
                    size_t size)
{
    g_autoptr(GString) file = g_string_new("\x93NUMPY");
    const char numbers[] = { (char)version, 0, (char)strlen(header), 0, 0, 0 };
    g_string_append_len(file, numbers, version == 1 ? 4 : 6);
    g_string_append(file, header);
    g_string_append_len(file, data, (gssize)size);
    put(name, file->str, file->len);
}

#define HEADER(type, order, shape) \
    "{'descr': '" type "', 'fortran_order': " order ", 'shape': (" shape "), }\n"

static void set_up(void)
{
    sample = sample_new("");
    put_npy("x.npy", 1, HEADER("<f4", "False", "2, 3"), x_values, sizeof x_values);
    put_npy("index.npy", 1, HEADER("<i8", "False", ""), &(int64_t){ 4 }, 8);
    put_npy("nothing.npy", 1, HEADER("|u1", "False", "0, 2"), "", 0);
}

static void tear_down(void)
{
    g_clear_pointer(&sample, sample_free);
    g_clear_pointer(&output, g_free);
}

/* `arguments` are separated by single spaces. */
static bool om2(const char *arguments)
{
    const char *build = g_getenv("ATC_BUILD");
    g_autofree char *relative = g_build_filename(build ? build : "build", "bin", "om2", NULL);
    g_autofree char *line = g_strconcat("om2 ", arguments, NULL);
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    g_free(words[0]);
    words[0] = g_canonicalize_filename(relative, NULL);

    g_autofree char *printed = NULL;
    g_autofree char *errors = NULL;
    int status;
    ck_assert(g_spawn_sync(sample->folder, words, NULL, G_SPAWN_DEFAULT, NULL, NULL, &printed,
                           &errors, &status, NULL));
    bool refused = g_str_has_prefix(errors, "om2: ") && !strstr(errors, "Sanitizer");
    ck_assert_msg(status == 0 ? !errors[0] : refused, "status %d: %s", status, errors);
    g_free(output);
    output = g_strdup(status == 0 ? printed : errors);
    return status == 0;
}

static void assert_succeeds(const char *arguments)
{
    ck_assert_msg(om2(arguments), "%s", output);
}

static void assert_fails(const char *arguments, const char *message)
{
    ck_assert(!om2(arguments));
    assert_contains(output, message);
}

static void assert_file(const char *name, const char *header, const void *data, size_t size)
{
    g_autofree char *path = in_folder(name);
    g_autofree char *contents = NULL;
    size_t length;
    ck_assert(g_file_get_contents(path, &contents, &length, NULL));
    size_t offset = header ? 10 + (size_t)(unsigned char)contents[8] : 0;
    if (header) {
        ck_assert_mem_eq(contents, "\x93NUMPY\1\0", 8);
        ck_assert_mem_eq(contents + 10, header, strlen(header) - 1);
        ck_assert(offset % 64 == 0 && contents[offset - 1] == '\n');
    }
    ck_assert_uint_eq(length - offset, size);
    ck_assert(memcmp(contents + offset, data, size) == 0);
    remove(path);
}

#define RUN "run sample.om2 --output-dir=out "
#define OTHER_INPUTS " --input=index.npy --input=nothing.npy"

static void assert_gives_y(const char *arguments)
{
    assert_succeeds(arguments);
    assert_file("out/output_0.npy", HEADER("<f4", "False", "2, 3"), y_values, sizeof y_values);
}

START_TEST(run_writes_every_output_into_a_new_folder)
{
    assert_succeeds("run sample.om2 --output-dir=a/b --threads=2 --input=x.npy" OTHER_INPUTS);
    assert_contains(output, "a/b/output_1.npy: \"picked\" f32[]");
    assert_file("a/b/output_0.npy", HEADER("<f4", "False", "2, 3"), y_values, sizeof y_values);
    assert_file("a/b/output_1.npy", HEADER("<f4", "False", ""), &y_values[4], sizeof(float));
    assert_file("a/b/output_2.npy", HEADER("|u1", "False", "0,"), "", 0);
}
END_TEST

START_TEST(flags_are_read_as_atc_reads_them)
{
    g_setenv("HOME", sample->folder, TRUE);
    assert_gives_y("run sample.om2 --output_dir=~/out --input-shape=x:2,3 --input=x=~/x.npy"
                   " --input=~/index.npy --input=nothing.npy");
}
END_TEST

START_TEST(inputs_go_by_name_and_then_by_position)
{
    assert_gives_y(RUN "--input=nothing=nothing.npy --input=x=\xff=index.npy --input=x=x.npy");
    assert_gives_y(RUN "--input=index.npy --input=x=x.npy --input=nothing.npy");
    assert_gives_y(RUN "--input x.npy --input=nothing.npy --input=x=\\xff=index.npy");

    put("x=1.bin", x_values, sizeof x_values);
    assert_gives_y(RUN "--input=x=1.bin" OTHER_INPUTS);
    assert_gives_y(RUN "--input=x=x=1.bin" OTHER_INPUTS);

    assert_fails(RUN "--input=z=x.npy", "the model's inputs are \"x\", \"x=\\xff\", \"nothing\"");
    assert_fails(RUN "--input=x=x.npy --input=x=x.npy", "already has a file");
    assert_fails(RUN "--input=x.npy --input=x.npy" OTHER_INPUTS, "more files than inputs");
    assert_fails(RUN "--input=x.npy", "input \"x=\\xff\" (i64[]) has no file");
}
END_TEST

START_TEST(npy_files_are_read_as_people_save_them)
{
    static const float column_major[] = { 10, 40, 20, 50, 30, 60 };
    guint32 big_endian[6];
    memcpy(big_endian, column_major, sizeof big_endian);
    for (int i = 0; i < 6; i++)
        big_endian[i] = GUINT32_TO_BE(big_endian[i]);

    put_npy("x.npy", 2, HEADER("<f4", "True", "2, 3"), column_major, sizeof column_major);
    assert_gives_y(RUN "--input=x.npy" OTHER_INPUTS);
    put_npy("x.npy", 3, HEADER(">f4", "True", "2L, 3L"), big_endian, sizeof big_endian);
    assert_gives_y(RUN "--input=x.npy" OTHER_INPUTS);
    put_npy("X.NPY", 1, "{\"shape\":(2,3,),\"fortran_order\":False,\"descr\":\"=f4\"}", x_values,
            sizeof x_values);
    assert_gives_y(RUN "--input=X.NPY" OTHER_INPUTS);
}
END_TEST

START_TEST(a_wrong_file_gets_what_was_given_and_what_is_wanted)
{
    static const struct {
        const char *header;
        size_t size;
        const char *message;
    } cases[] = {
        { HEADER("<f8", "False", "2, 3"), 48,
          "x.npy holds f64[2,3], but the model wants f32[2,3]" },
        { HEADER("<f4", "False", "3, 2"), 24, "holds f32[3,2], but" },
        { HEADER("<f4", "False", "2, 3"), 20, "20 bytes of data, but its header says f32[2,3]" },
        { HEADER("|O", "False", "2, 3"), 24, "'|O', but the model wants f32" },
        { HEADER("<f4", "False", "-2, 3"), 24, "not a list of sizes" },
        { HEADER("<f4", "False", "4611686018427387904, 4"), 0, "too large" },
        { HEADER("<f4", "False", "1,1,1,1,1,1,1,1,1,1,1,1,1"), 4, "more than 12 dimensions" },
        { "{'descr': [('a', '<f4')]}", 0, "does not describe a plain array" },
    };
    static const char zeros[48];
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        put_npy("x.npy", 1, cases[i].header, zeros, cases[i].size);
        assert_fails(RUN "--input=x.npy" OTHER_INPUTS, cases[i].message);
    }
    put("x.npy", "\x93NUMPY\1\0\xff\xff{}", 12);
    assert_fails(RUN "--input=x.npy" OTHER_INPUTS, "header is cut off");
    put("x.npy", "PK\3\4", 4);
    assert_fails(RUN "--input=x.npy" OTHER_INPUTS, "as numpy.savez()");
    put("x.npy", "", 0);
    assert_fails(RUN "--input=x.npy" OTHER_INPUTS, "x.npy: not a .npy file");
    put("x.bin", zeros, 25);
    assert_fails(RUN "--input=x.bin" OTHER_INPUTS, "25 bytes, but the model wants f32[2,3]");
    assert_fails(RUN "--input=x.csv" OTHER_INPUTS, "x.csv: the extension");
    assert_fails(RUN "--input=absent.pb" OTHER_INPUTS, "absent.pb");

    g_autofree char *folder = in_folder("out");
    ck_assert(!g_file_test(folder, G_FILE_TEST_EXISTS));
}
END_TEST

START_TEST(pb_and_bin_files_go_in_and_out)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(x_values, sizeof x_values);
    g_autoptr(Tensor) x = tensor_from_bytes(OM2_F32, 2, (const int64_t[]){ 2, 3 }, bytes);
    g_autofree char *x_path = in_folder("x.pb");
    /* The name inside the file does not decide where it goes. */
    ck_assert(onnx_write_tensor(x_path, "nothing", x, NULL));
    put("nothing.bin", "", 0);

    assert_succeeds(RUN "--output-format=bin --input=x.pb --input=index.npy --input=nothing.bin");
    assert_file("out/output_0.bin", NULL, y_values, sizeof y_values);
    assert_file("out/output_2.bin", NULL, "", 0);

    assert_succeeds(RUN "--output-format=pb --input=x.pb" OTHER_INPUTS);
    g_autofree char *y_path = in_folder("out/output_0.pb");
    g_autofree char *name = NULL;
    g_autoptr(Tensor) y = onnx_read_tensor(y_path, &name, NULL);
    ck_assert_str_eq(name, "y");
    ck_assert_mem_eq(y->data, y_values, sizeof y_values);
}
END_TEST

START_TEST(a_fault_fails_the_command)
{
    put("index.bin", &(int64_t){ -1 }, 8);
    assert_fails(RUN "--input=x.npy --input=index.bin --input=nothing.npy", "\"pick\" (Gather)");
}
END_TEST

START_TEST(bench_invents_inputs_and_prints_json)
{
    assert_succeeds("bench sample.om2 --seconds=0.01 --threads=1 --json");
    json_t *json = json_loads(output, 0, NULL);
    ck_assert(json_real_value(json_object_get(json, "median_us")) > 0);
    ck_assert_int_eq(json_integer_value(json_object_get(json, "threads")), 1);
    json_decref(json);

    assert_succeeds("bench sample.om2 --seconds=0 --input=x.npy");
    assert_contains(output, "with random inputs");
}
END_TEST

START_TEST(inspect_needs_neither_the_code_nor_its_cpu)
{
    g_bytes_unref(sample->contents.library);
    sample->contents.library = g_bytes_new_static("not a library", 13);
    sample_write(sample);
    assert_succeeds("inspect sample.om2 --tasks");
    assert_contains(output, "sample \"\\x1b\\xe9 模型");
    assert_contains(output, "x: f32[2,3]");
    assert_contains(output, "from flat (Reshape), pick (Gather)");

    sample->contents.target = target_native() >= TARGET_AARCH64 ? TARGET_X86_64 : TARGET_AARCH64;
    sample_write(sample);
    assert_succeeds("inspect sample.om2");
    assert_contains(output, "runs here  no");
    assert_succeeds("inspect --json sample.om2");
    json_t *json = json_loads(output, 0, NULL);
    const char *target, *kernel;
    int weight_bytes;
    ck_assert_int_eq(json_unpack(json, "{s[s] si s[{ss}]}", "targets", &target, "weight_bytes",
                                 &weight_bytes, "tasks", "kernel", &kernel),
                     0);
    ck_assert_str_eq(target, target_name(sample->contents.target));
    ck_assert_int_eq(weight_bytes, 24);
    ck_assert_str_eq(kernel, "scale");
    json_decref(json);

    assert_fails("inspect x.npy", "x.npy: not an OM2 package");
}
END_TEST

START_TEST(the_command_line_explains_itself)
{
    assert_succeeds("--version");
    ck_assert_str_eq(output, "om2 " ATC_VERSION "\n");
    assert_succeeds("--help");
    assert_contains(output, "inspect");
    assert_succeeds("run --help");
    assert_contains(output, "--input=[NAME=]FILE");

    assert_fails("walk", "\"walk\" is not a command");
    assert_fails("run", "no package is given");
    assert_fails("run sample.om2 x.npy", "\"x.npy\" follows it");
    assert_fails("run sample.om2", "--output-dir=DIR");
    assert_fails(RUN "--output-format=csv", "use npy, pb or bin");
    assert_fails(RUN "--threads=-2", "cannot use -2 threads");
    assert_fails(RUN "--colour", "see om2 run --help");
    assert_fails("bench sample.om2 --seconds=nan", "not a duration");
    assert_fails("run sample.om2 --output-dir=x.npy --input=x.npy" OTHER_INPUTS,
                 "cannot create the folder x.npy");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, run_writes_every_output_into_a_new_folder);
    tcase_add_test(tests, flags_are_read_as_atc_reads_them);
    tcase_add_test(tests, inputs_go_by_name_and_then_by_position);
    tcase_add_test(tests, npy_files_are_read_as_people_save_them);
    tcase_add_test(tests, a_wrong_file_gets_what_was_given_and_what_is_wanted);
    tcase_add_test(tests, pb_and_bin_files_go_in_and_out);
    tcase_add_test(tests, a_fault_fails_the_command);
    tcase_add_test(tests, bench_invents_inputs_and_prints_json);
    tcase_add_test(tests, inspect_needs_neither_the_code_nor_its_cpu);
    tcase_add_test(tests, the_command_line_explains_itself);
}
