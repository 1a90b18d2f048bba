/* The flags of atc, as existing scripts write them. */
#include "test/support/shell.h"
#include "test/support/suite.h"

static ScratchFolder *folder;

static void set_up(void)
{
    folder = scratch_folder_new();
    shell_succeeds(folder, "cat >m.yaml <<END\n"
                           "inputs: {x: {type: f32, shape: [n, 2]}}\n"
                           "constants: {two: 2.0}\n"
                           "nodes:\n"
                           "- {name: scale, out: doubled, op: Mul, in: [x, two]}\n"
                           "- {name: relu, out: y, op: Relu, in: [doubled]}\n"
                           "- {out: unused, op: Neg, in: [x]}\n"
                           "outputs: [y]\nEND\n"
                           "cat >two.yaml <<END\n"
                           "inputs:\n"
                           "  a: {type: u8, shape: [n, 1, h, w]}\n"
                           "  b: {type: u8, shape: [n, k]}\n"
                           "nodes: [{out: sa, op: Shape, in: [a]}, {out: sb, op: Shape, in: [b]},\n"
                           "        {out: y, op: Concat, in: [sa, sb], axis: 0}]\n"
                           "outputs: [y]\nEND\n"
                           /* -1.5 and 200, in f32 and f16. */
                           "printf '\\0\\0\\300\\277\\0\\0\\110\\103' >x.bin\n"
                           "printf '\\0\\276\\100\\132' >half.bin");
}

static void tear_down(void)
{
    scratch_folder_free(folder);
}

START_TEST(the_manual_lists_the_flags_of_today)
{
    shell_succeeds(folder, "atc --help=markdown >now\n"
                           "sed '1,/^<!-- make flag-docs/d' \"$ROOT\"/docs/compiler.md | diff - now"
                           " || { echo 'run make flag-docs'; false; }");
}
END_TEST

START_TEST(the_manual_lists_the_operators_of_today)
{
    shell_succeeds(folder,
                   "atc --help=operators-markdown >now\n"
                   "sed '1,/^<!-- make operator-docs/d' \"$ROOT\"/docs/operators.md | diff - now"
                   " || { echo 'run make operator-docs'; false; }");
}
END_TEST

START_TEST(scripts_see_the_lines_and_statuses_that_they_know)
{
    assert_contains(shell_succeeds(folder, "atc --model=m.yaml --output=m 2>/dev/null | tail -1"),
                    "ATC run success, welcome to the next use.\n");
    assert_contains(shell_succeeds(folder, "atc --model=no.onnx --output=m 2>/dev/null || echo $?"),
                    "ATC run failed, Please check the detail log, Try 'atc --help' for more "
                    "information\n255\n");
    ck_assert_str_eq(shell_succeeds(folder, "atc --modle=m.yaml || echo $?"),
                     "there is no flag --modle\n  hint: did you mean \"model\"?\n1\n");
}
END_TEST

START_TEST(tuning_flags_are_named_in_one_line)
{
    const char *text = shell_succeeds(
        folder, "atc --model=m.yaml --output=m --soc_version=Ascend310P3 --enable_small_channel "
                "--buffer_optimize off_optimize --is_input_adjust_hw_layout=false,False "
                "--save_original_model=true");
    assert_contains(text, "no effect on a CPU: --buffer_optimize --enable_small_channel "
                          "--is_input_adjust_hw_layout\n");
    assert_contains(text, "Warning: --save_original_model has no effect");
    assert_contains(text, "the package is for this CPU");
}
END_TEST

START_TEST(flags_may_be_typed_in_many_ways)
{
    shell_succeeds(folder,
                   "atc --model=m.yaml --output=a --input_shape=x:1,2 --out_nodes=doubled\n"
                   "cp m.yaml 'm é.yaml'; cr=$(printf '\\r')\n"
                   "HOME=$PWD atc -model '~/m é.yaml' --output \"new/b$cr\" '' \"$cr\" \\\n"
                   "  --input-shape='\"x:1,2\"' --out_node=' doubled' --log=ERROR --output_type=\n"
                   "cmp a.om new/b.om");
}
END_TEST

#define RUN "om2 run m.om --output-dir=. --output-format=bin >/dev/null "
#define COMPILE "atc --model=m.yaml --output=m --input_shape=x:1,2 >/dev/null "

START_TEST(outputs_are_chosen_and_converted)
{
    ck_assert_str_eq(shell_succeeds(folder,
                                    COMPILE "'--out_nodes=unused; scale:0 ;y;' "
                                            "'--output_type=relu:0:UINT8;scale:0:fp16'\n" RUN
                                            "--input=x.bin\n"
                                            "{ od -An -f output_0.bin; od -An -tx2 output_1.bin\n"
                                            "od -An -tu1 output_2.bin; } | xargs"),
                     "1.5 -200 c200 5e40 0 255\n");
    ck_assert_str_eq(shell_succeeds(folder, COMPILE "--input_fp16_nodes=x --output_type=FP16\n" RUN
                                                    "--input=half.bin; od -An -tx2 output_0.bin"),
                     " 0000 5e40\n");
}
END_TEST

/* `run A B` passes zeros of those shapes, and prints the shapes that the model saw. */
#define DEFINE_RUN                                                                            \
    "npy() { { printf '\\223NUMPY\\1\\0\\166\\0%-117s\\n' \"{'descr': '|u1', "                \
    "'fortran_order': False, 'shape': ($2), }\"\n"                                            \
    "head -c $(($(echo $2 | tr , '*'))) /dev/zero; } >$1; }\n"                                \
    "run() { npy a.npy $1; npy b.npy $2; if " RUN "--input=a.npy --input=b.npy 2>/dev/null\n" \
    "then od -An -vtd8 output_0.bin | xargs; else echo refused; fi; }\n"

START_TEST(ranges_and_gears_admit_just_their_shapes)
{
    static const char *const cases[][4] = {
        /* Flags; shapes that fit; what the model sees; shapes that do not. */
        { "'--input_shape=a:1~4,1,2~3,-1;b:[-1,5]'", "4,1,2,9 4,5", "4 1 2 9 4 5", "5,1,2,9 5,5" },
        { "'--input_shape=a:-1,1,-1,-1' '--input_shape_range=a:[1~2,1,3,-1];'", "2,1,3,7 2,6",
          "2 1 3 7 2 6", "2,1,3,0 2,6" },
        { "'--input_shape_range=[1,1,2~4,4], [1,1~2]'", "1,1,3,4 1,2", "1 1 3 4 1 2",
          "1,1,3,4 1,3" },
        { "'--input_shape=a:-1,1,2,2;b:-1,3' '--dynamic_batch_size=1, 2,4,'", "2,1,2,2 2,3",
          "2 1 2 2 2 3", "3,1,2,2 3,3" },
        { "'--input_shape=a:1,1,-1,-1;b:1,3' '--dynamic_image_size=2,3;5,4;'", "1,1,2,3 1,3",
          "1 1 2 3 1 3", "1,1,2,4 1,3" },
        { "'--input_shape=b:1,-1;a:1,1,-1,2' '--dynamic_dims=3,4;5,6' --input_format=ND",
          "1,1,6,2 1,5", "1 1 6 2 1 5", "1,1,5,2 1,6" },
        { "'--input_shape=a:-1,1,2,2;b:2,3'", "3,1,2,2 2,3", "3 1 2 2 2 3", "3,1,2,2 3,3" },
        { "'--input_shape=b:2,3;a:-1,1,2,2'", "3,1,2,2 2,3", "3 1 2 2 2 3", "3,1,2,2 3,3" },
        { "--input_shape=b:2,3 --separate_dimensions", "3,1,2,2 2,3", "3 1 2 2 2 3",
          "3,1,2,2 3,3" },
        { "'--input_shape=a:-1,1,2,2;b:-1,3' '--dynamic_dims=1,1;2,3' --separate_dimensions",
          "2,1,2,2 3,3", "2 1 2 2 3 3", "2,1,2,2 2,3" },
    };
    const char *const *c = cases[_i];
    g_autofree char *script =
        g_strdup_printf("%s atc --model=two.yaml --output=m %s >/dev/null; run %s; run %s",
                        DEFINE_RUN, c[0], c[1], c[3]);
    g_autofree char *wanted = g_strconcat(c[2], "\nrefused\n", NULL);
    ck_assert_str_eq(shell_succeeds(folder, script), wanted);
}
END_TEST

#define GEARED "--model=two.yaml '--input_shape=a:-1,1,2,2;b:-1,3' "

START_TEST(mistakes_get_a_cause_and_a_hint)
{
    static const char *const cases[][2] = {
        { "--singleop=ops.json", "--singleop cannot be honoured" },
        { "--is_output_adjust_hw_layout=false,true", "NC1HWC0" },
        { "--mode=2", "0, 1, 3, 5, 6" },
        { "--mode=1", "--om is missing" },
        { "--precision_mode=force_f16", "did you mean \"force_fp16\"" },
        { "--host_env_os=windows", "use linux" },
        { "--soc_version=x86-64 --host_env_cpu=aarch64", "keep one" },
        { "--input_format=NC1HWC0", "NCHW" },
        { "--input_shape", "has no value" },
        { "--input_shape=x:1, 2", "quotes" },
        { "--input_shape=x:", "is not a shape" },
        { "--input_shape=x:1，2", "full-width" },
        { "--input_shape=x:1,2,y:3", "semicolons" },
        { "--input_shape=X:1,2", "did you mean \"x\"" },
        { "–log=info", "typographic dash" },
        { "--out_nodes=dubled", "did you mean \"doubled\"" },
        { "--out_nodes=scael:0", "did you mean \"scale\"" },
        { "--out_nodes=scale", "add :0" },
        { "--out_nodes=scale:1", "no output 1" },
        { "'--out_nodes=y;y'", "twice" },
        { "--output_type=doubled:FP16", "not an output" },
        { "--output_type=FP64", "not a type" },
        { "--model=two.yaml --input_fp16_nodes=a", "floats" },
        { "--report=./m.om", "is the output too" },
        { "--report=m.yaml", "is the file of --model" },
        { "--dynamic_batch_size=1,2", "does not fit --input_shape" },
        { GEARED "--dynamic_batch_size=2", "2 to 100" },
        { GEARED "--dynamic_batch_size=2,2", "all different" },
        { GEARED "--dynamic_batch_size=0,1", "positive" },
        { GEARED "--dynamic_batch_size=1,2 '--dynamic_dims=1,1;2,2'", "both given" },
        { GEARED "'--dynamic_image_size=1,1;2,2'", "height and width" },
        { GEARED "'--dynamic_dims=1;2'", "each gear is 2" },
        { GEARED "'--dynamic_dims=1,1;2,3'", "names alike" },
        { "--model=two.yaml --input_shape=a:-1,1,2,2 --dynamic_batch_size=1,2",
          "input \"b\" open" },
        { "--model=two.yaml --input_shape=a:1,1,-1,-1 '--dynamic_image_size=1,1;2,2' "
          "--input_format=NHWC",
          "--input_format" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *command = g_strconcat("atc --model=m.yaml --output=m ", cases[i][0], NULL);
        const char *message = shell_fails(folder, command);
        assert_contains(message, cases[i][1]);
        assert_contains(message, "hint: ");
    }
}
END_TEST

START_TEST(only_free_dimensions_for_ascend_get_a_second_name)
{
    ck_assert_str_eq(shell_succeeds(folder,
                                    "try() { atc --model=m.yaml \"$@\" >/dev/null; }\n"
                                    "try --output=a --soc_version=Ascend910B1\n"
                                    "try --output=a --soc_version=Ascend910B1 --output_type=FP16\n"
                                    "try --output=b --soc_version=Ascend310 --input_shape=x:-1,2 "
                                    "--dynamic_batch_size=1,2; try --output=c\n"
                                    "cmp a.om a_linux_$(uname -m).om; rm a_linux_*; echo *.om"),
                     "a.om b.om c.om\n");
}
END_TEST

#define SQUEEZED " >/dev/null; tr -d ' \\n' <"

START_TEST(inferred_types_are_the_models_own)
{
    const char *json = shell_succeeds(
        folder, "echo '{inputs: {x: {type: f32, shape: [4]}}, outputs: [parts, text], nodes: ["
                "{out: parts, op: SplitToSequence, in: x}, {out: text, op: Cast, in: x, to: string}"
                "]}' >s.yaml; atc --mode=1 --om=s.yaml --json=j --dump_mode=1" SQUEEZED "j");
    assert_contains(json, "{\"name\":\"parts\",\"type\":\"f32\",\"kind\":\"sequence\"}");
    assert_contains(json, "{\"name\":\"text\",\"type\":\"string\",\"shape\":[4]}");
}
END_TEST

START_TEST(models_and_packages_are_described)
{
    assert_contains(shell_succeeds(folder, "atc --mode=1 --om=m.yaml --json=j --dump_mode=1 "
                                           "--input_shape=x:3,2" SQUEEZED "j"),
                    "{\"name\":\"scale\",\"op\":\"Mul\",\"opset\":27,\"inputs\":[\"x\",\"two\"],"
                    "\"outputs\":[{\"name\":\"doubled\",\"type\":\"f32\",\"shape\":[3,2]}]");
    assert_contains(shell_succeeds(folder, "atc --model=m.yaml --output=m --display_model_info=1 "
                                           "--dump_graph=d --log=info"),
                    "Model information of m.om");
    assert_contains(shell_succeeds(folder, "atc --mode=6 --om=m.om"), "x: f32[n,2]");
    assert_contains(
        shell_succeeds(folder, "atc --mode=5 --om=d/01-lower.yaml --json=j" SQUEEZED "j"),
        "\"op\":\"mul\"");
    assert_contains(shell_succeeds(folder, "atc --mode=1 --om=m.om --json=j" SQUEEZED "j"),
                    "\"tasks\":[{");
    shell_succeeds(folder, "om2 inspect --json m.om | diff - j");
    assert_contains(shell_succeeds(folder, "atc --help=operators"), "ConvTranspose");
}
END_TEST

START_TEST(the_check_reports_every_unsupported_node)
{
    shell_succeeds(folder, "cat >bad.yaml <<END\n"
                           "inputs: {x: {type: f32, shape: [2]}}\n"
                           "nodes:\n"
                           "- {out: fine, op: Relu, in: [x]}\n"
                           "- {out: a, op: Softmax, in: [fine], colour: 1}\n"
                           "- {out: b, op: RELU, in: [a]}\n"
                           "- {out: c, op: Relu, in: [b]}\n"
                           "- {out: d, op: Not, in: [fine]}\n"
                           "outputs: [c, d]\nEND");
    assert_contains(shell_fails(folder, "atc --mode=3 --model=bad.yaml"), "did you mean \"Relu\"");
    ck_assert_str_eq(shell_succeeds(folder, "sed -n 's/.*\"result\": \"\\(.*\\)\".*/\\1/p' "
                                            "check_result.json | xargs"),
                     "failed success failed failed unchecked failed\n");
    shell_fails(folder, "atc --model=bad.yaml --output=m --check_report=r.json");
    shell_succeeds(folder, "cmp r.json check_result.json; grep -q colour r.json");
    assert_contains(shell_succeeds(folder, "atc --mode=3 --model=bad.yaml --out_nodes=fine" SQUEEZED
                                           "check_result.json; test ! -e m.om"),
                    "\"result\":\"success\",\"total\":1,\"pass\":1,\"fail\":0");
}
END_TEST

START_TEST(a_job_file_says_what_the_command_line_does)
{
    shell_succeeds(
        folder,
        "mkdir 'c i'; printf '\\357\\273\\277' >'c i/job.yaml'; sed 's/$/\\r/' >>'c i/job.yaml' "
        "<<END\n"
        "soc_version: z80  # overridden\n"
        "out_nodes: [y]\n"
        "models:\n"
        "- {model: ../m.yaml, output: out/a, out_nodes: [y, 'scale:0'], input-shape: 'x:1,2'}\n"
        "- model: ../two.yaml\n"
        "  output: b\n"
        "  input_shape: {a: [1, 1, -1, -1], b: [1, 3]}\n"
        "  dynamic_image_size: [[2, 3], [5, 4]]\nEND\n"
        "atc --config='c i/job.yaml' --soc_version=native\n"
        "atc --model=m.yaml --output=a '--out_nodes=y;scale:0' --input_shape=x:1,2\n"
        "atc --model=two.yaml --output=b --out_nodes=y '--input_shape=a:1,1,-1,-1;b:1,3' "
        "'--dynamic_image_size=2,3;5,4'\n"
        "cmp a.om 'c i/out/a.om'; cmp b.om 'c i/b.om'");
}
END_TEST

START_TEST(a_bad_job_file_gets_its_line)
{
    static const char *const cases[][2] = {
        { "model: m.yaml\\nouptut: m", "j.yaml:2:1: there is no flag --ouptut" },
        { "model: [a, b]", "j.yaml:1:8: a list does not belong" },
        { "out_nodes: a\\nout-nodes: b", "twice" },
        { "model=m.yaml", "flags as keys" },
        { "config: j.yaml", "cannot name another" },
        { "{model: m.yaml, mode: 0, output: m, models: [{}, {}]}", "model 2: two models" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *script =
            g_strdup_printf("printf '%s' >j.yaml; atc --config=j.yaml", cases[i][0]);
        assert_contains(shell_fails(folder, script), cases[i][1]);
    }
}
END_TEST

START_TEST(a_report_has_each_models_summary_or_error)
{
    shell_fails(folder, "echo '[{model: no.onnx, output: a}, {model: m.yaml, output: b}]' >j.yaml\n"
                        "atc --config=j.yaml --report=r.json");
    const char *report = shell_succeeds(folder, "ls b.om" SQUEEZED "r.json");
    assert_contains(report, "{\"success\":false,\"errors\":[{\"message\":\"j.yaml:model1:no.onnx:");
    assert_contains(report, "{\"model\":\"m.yaml\",\"output\":\"b.om\",\"success\":true");
    assert_contains(report, "\"package\":{");
}
END_TEST

START_TEST(make_rebuilds_when_any_file_that_was_read_changes)
{
    shell_succeeds(
        folder,
        "cp x.bin 'w $#:%.bin'; cat >'m é.yaml' <<'END'\n"
        "inputs: {x: {type: f32, shape: [1, 1, 1, 2]}}\n"
        "constants: {w: {type: f32, shape: [2], file: 'w $#:%.bin'}}\n"
        "nodes: [{out: y, op: Add, in: [x, w]}]\noutputs: [y]\nEND\n"
        "echo 'aipp_op { aipp_mode: static input_format: YUV400_U8 }' >a.cfg\n"
        "echo '{model: m é.yaml, output: m, insert_op_conf: a.cfg, depfile: m.d}' >j.yaml\n"
        "printf 'm.om: ; atc --config=j.yaml\\n-include m.d\\n' >Makefile; make\n"
        "for file in 'm é.yaml' w*.bin a.cfg j.yaml; do\n"
        "touch -d 2000-01-01 *; make -q; touch \"$file\"; if make -q; then exit 1; fi; done");
}
END_TEST

START_TEST(air_takes_the_same_flags_and_forgives_a_wrong_input_name)
{
    const char *text = shell_succeeds(
        folder, "echo 'aipp_op { aipp_mode: static input_format: RGB888_U8 }' >a.cfg\n"
                "atc --model=\"$ROOT\"/test/cases/air/convnet_nhwc.air --framework=1 --output=m "
                "--insert_op_conf=a.cfg --input_shape=image:1,3,4,4 --out_nodes=Conv2D_3:0 "
                "--output_type=FP16");
    assert_contains(text, "Warning: --input_shape: the model has no input \"image\"");
    assert_contains(text, "x: u8[1,12,12,3]");
    assert_contains(text, "Conv2D_3:0: f16[1,12,12,8]");
}
END_TEST

START_TEST(unnamed_onnx_nodes_are_numbered)
{
    /* Neg, Abs (named "n") and Relu in a row, from x f32[2] to c. */
    assert_contains(
        shell_succeeds(folder,
                       "echo CAg6RAoLCgF4EgFhIgNOZWcKDgoBYRIBYhoBbiIDQWJzCgwKAWISAWMi"
                       "BFJlbHUSAWdaDwoBeBIKCggIARIECgIIAmIDCgFjQgQKABAR | base64 -d >m.onnx\n"
                       "atc --model=m.onnx --output=m '--out_nodes=Relu_1:0;Neg_0:0'"),
        "Relu_1:0: f32[2]");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, the_manual_lists_the_flags_of_today);
    tcase_add_test(tests, the_manual_lists_the_operators_of_today);
    tcase_add_test(tests, scripts_see_the_lines_and_statuses_that_they_know);
    tcase_add_test(tests, tuning_flags_are_named_in_one_line);
    tcase_add_test(tests, flags_may_be_typed_in_many_ways);
    tcase_add_test(tests, outputs_are_chosen_and_converted);
    tcase_add_loop_test(tests, ranges_and_gears_admit_just_their_shapes, 0, 10);
    tcase_add_test(tests, mistakes_get_a_cause_and_a_hint);
    tcase_add_test(tests, only_free_dimensions_for_ascend_get_a_second_name);
    tcase_add_test(tests, inferred_types_are_the_models_own);
    tcase_add_test(tests, models_and_packages_are_described);
    tcase_add_test(tests, the_check_reports_every_unsupported_node);
    tcase_add_test(tests, a_job_file_says_what_the_command_line_does);
    tcase_add_test(tests, a_bad_job_file_gets_its_line);
    tcase_add_test(tests, a_report_has_each_models_summary_or_error);
    tcase_add_test(tests, make_rebuilds_when_any_file_that_was_read_changes);
    tcase_add_test(tests, air_takes_the_same_flags_and_forgives_a_wrong_input_name);
    tcase_add_test(tests, unnamed_onnx_nodes_are_numbered);
}
