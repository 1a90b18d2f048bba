/* The atc command, run as users run it. */
#include "test/support/shell.h"
#include "test/support/suite.h"

static ScratchFolder *folder;

/* Temporary files go to tmp/, where a test can see them. */
static void set_up(void)
{
    folder = scratch_folder_new();
    shell_succeeds(folder,
                   "mkdir tmp out; cp \"$ROOT\"/samples/digits/*.onnx digits.onnx\n"
                   "cat >open.yaml <<END\n"
                   "inputs: {a: {type: f32, shape: [n, 2]}, 'b:0': {type: f32, shape: [n, m]}}\n"
                   "nodes: [{out: y, op: Concat, in: [a, 'b:0'], axis: 1}]\n"
                   "outputs: [y]\nEND");
    g_autofree char *temporary = g_build_filename(folder, "tmp", NULL);
    g_setenv("TMPDIR", temporary, TRUE);
}

static void tear_down(void)
{
    g_unsetenv("TMPDIR");
    scratch_folder_free(folder);
}

static void assert_only_the_old_package_is_left(void)
{
    ck_assert_str_eq(shell_succeeds(folder, "ls -A out tmp; cat out/m.om"),
                     "out:\nm.om\n\ntmp:\nold\n");
}

START_TEST(the_summary_describes_the_package)
{
    const char *summary =
        shell_succeeds(folder, "atc --model digits.onnx --output=out/m --soc_version=x86-64");
    static const char *const parts[] = { "Wrote out/m.om\n", "inputs ", "outputs ", "kernels ",
                                         "weights ",         "arena ",  "x86-64\n", "time " };
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        assert_contains(summary, parts[i]);
    ck_assert_str_eq(shell_succeeds(folder, "unzip -tqq out/m.om; ls -A tmp"), "");
}
END_TEST

START_TEST(the_output_name_gets_an_extension_only_if_it_needs_one)
{
    ck_assert_str_eq(
        shell_succeeds(
            folder,
            "for name in a.om b.om2 c.v1 'd é'; do\n"
            "atc --model=open.yaml --input_shape=b:0:1,1 --output=\"out/$name\" >/dev/null\n"
            "done; ls out"),
        "a.om\nb.om2\nc.v1.om\nd é.om\n");
}
END_TEST

START_TEST(bytes_depend_on_neither_folder_nor_jobs_nor_time_zone)
{
    shell_succeeds(folder,
                   "atc --model=digits.onnx --output=a --jobs=1\n"
                   "cp digits.onnx out/; cd out\n"
                   "TZ=Asia/Tokyo TMPDIR=. atc --model=\"$PWD/digits.onnx\" --output=b --jobs=3\n"
                   "cmp ../a.om b.om");
}
END_TEST

START_TEST(the_sources_in_a_package_rebuild_its_library)
{
    shell_succeeds(folder, "atc --model=digits.onnx --output=m; unzip -q m.om; cd data/model_0\n"
                           "make -s -C src; nm -D src/libmodel.so | grep om2_model_run");
}
END_TEST

START_TEST(every_dump_compiles_to_the_same_answer)
{
    shell_succeeds(
        folder,
        "case=\"$ROOT\"/test/cases/field/lstm_activations\n"
        "run() { om2 run $1.om --output-dir=$1 --input=\"$case\"/test_data_set_0/input_0.pb"
        " --input=\"$case\"/test_data_set_0/input_1.pb "
        "--input=\"$case\"/test_data_set_0/input_2.pb; }\n"
        "atc --model=\"$case\"/model.onnx --output=a --dump_graph=dumps; run a\n"
        "for dump in dumps/00-source.yaml dumps/01-lower.yaml $(ls dumps/*.yaml | tail -1); do\n"
        "atc --model=$dump --output=b; run b; diff -r a b; done");
}
END_TEST

START_TEST(open_dimensions_are_fixed_by_input_shape)
{
    assert_contains(shell_succeeds(folder, "atc --model=open.yaml --output=m"), "y: f32[n,m + 2]");
    assert_contains(
        shell_succeeds(folder, "atc --model=open.yaml --output=m --input_shape=' b:0 : 5, 3;'"),
        "y: f32[5,5]");
}
END_TEST

START_TEST(bad_options_get_a_cause_and_a_hint)
{
    static const char *const cases[][2] = {
        { "--output=m", "--model is missing" },
        { "--model=digits.onnx", "--output is missing" },
        { "--model=absent.onnx --output=m", "absent.onnx" },
        { "--model=tmp --output=m", "extension" },
        { "--model=digits.onnx --output=m --framework=3", "--framework=3" },
        { "--model=digits.onnx --output=m --soc_version=z80", "x86-64-v3" },
        { "--model=digits.onnx --output=m --jobs=0", "--jobs=0" },
        { "--model=digits.onnx --output=out/", "folder" },
        { "--model=digits.onnx --output=open.yaml/m", "open.yaml is not a folder" },
        { "--model=digits.onnx --output=m --colour", "--colour" },
        { "digits.onnx", "neither a flag nor its value" },
        { "--model=open.yaml --output=m --input_shape=other:1", "its inputs are \"a\", \"b:0\"" },
        { "--model=open.yaml --output=m --input_shape=a:1", "1 sizes are given" },
        { "--model=open.yaml --output=m --input_shape=a:1.5,2", "is not a shape" },
        { "--model=open.yaml --output=m '--input_shape=a:1,2;a:1,2'", "twice" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *command = g_strconcat("atc ", cases[i][0], NULL);
        const char *message = shell_fails(folder, command);
        assert_contains(message, cases[i][1]);
        assert_contains(message, "hint: ");
    }
}
END_TEST

START_TEST(cc_takes_arguments)
{
    assert_contains(
        shell_succeeds(
            folder,
            "printf '#!/bin/sh\\necho \"$1\" >>'\"$PWD\"'/log; shift; exec cc \"$@\"' >'my cc'\n"
            "chmod +x 'my cc'; CC=\"'./my cc' 'two words'\" atc --model=digits.onnx --output=m\n"
            "cat log"),
        "two words\n");
}
END_TEST

START_TEST(a_failure_leaves_nothing_behind)
{
    static const char *const cases[][2] = {
        { "CC=absent-cc", "\"absent-cc\" was not found" },
        { "CC=false", "\"false\" failed" },
        { "CC=true", "wrote no library" },
        { "CC='cc -fno-such-flag'", "no-such-flag" },
        { "ulimit -f 2;", "cannot write the generated C" },
        /* Room for each file of the build, but not for the package. */
        { "ulimit -f 100;", "out/m.om" },
    };
    g_autofree char *script = g_strdup_printf(
        "echo old >out/m.om; %s atc --model=digits.onnx --output=out/m", cases[_i][0]);
    assert_contains(shell_fails(folder, script), cases[_i][1]);
    assert_only_the_old_package_is_left();
}
END_TEST

/* The compiler sends the signal, so that it arrives while there are files to remove. */
START_TEST(an_interruption_leaves_nothing_behind)
{
    assert_contains(shell_succeeds(folder, "echo old >out/m.om\n"
                                           "printf '#!/bin/sh\\ntouch $TMPDIR/litter; kill -INT "
                                           "$PPID; sleep 200' >cc; chmod +x cc\n"
                                           "CC=./cc env --default-signal=INT atc "
                                           "--model=digits.onnx --output=out/m || echo status $?"),
                    "status 130");
    assert_only_the_old_package_is_left();
}
END_TEST

START_TEST(an_older_cpu_refuses_the_package_by_name)
{
    const char *message =
        shell_fails(folder, "atc --model=digits.onnx --output=m --soc_version=x86-64-v4\n"
                            "qemu-x86_64 -cpu Nehalem \"$(command -v om2)\" bench m.om");
    assert_contains(message, "x86-64-v4");
    assert_contains(message, "avx512f");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, the_summary_describes_the_package);
    tcase_add_test(tests, the_output_name_gets_an_extension_only_if_it_needs_one);
    tcase_add_test(tests, bytes_depend_on_neither_folder_nor_jobs_nor_time_zone);
    tcase_add_test(tests, the_sources_in_a_package_rebuild_its_library);
    tcase_add_test(tests, every_dump_compiles_to_the_same_answer);
    tcase_add_test(tests, open_dimensions_are_fixed_by_input_shape);
    tcase_add_test(tests, bad_options_get_a_cause_and_a_hint);
    tcase_add_test(tests, cc_takes_arguments);
    tcase_add_loop_test(tests, a_failure_leaves_nothing_behind, 0, 6);
    tcase_add_test(tests, an_interruption_leaves_nothing_behind);
    /* qemu cannot hold ASan's shadow memory. */
#if defined(__x86_64__) && !defined(__SANITIZE_ADDRESS__)
    tcase_add_test(tests, an_older_cpu_refuses_the_package_by_name);
#else
    (void)an_older_cpu_refuses_the_package_by_name;
#endif
}
