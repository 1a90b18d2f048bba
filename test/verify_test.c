/* atc --verify, with a C compiler that is wrong about the sine. */
#include "test/support/shell.h"
#include "test/support/suite.h"

#define WRONG_CC "CC=\"'$ROOT/test/data/wrong_cc.sh'\" "

static ScratchFolder *folder;

static void set_up(void)
{
    folder = scratch_folder_new();
    shell_succeeds(folder,
                   "mkdir tmp; cat >m.yaml <<END\n"
                   "inputs: {x: {type: f32, shape: [n, 3]}}\n"
                   "nodes:\n"
                   "- {name: first, out: a, op: Exp, in: [x]}\n"
                   "- {name: second, out: b, op: Neg, in: [a]}\n"
                   "- {name: third, out: c, op: Sin, in: [b]}\n"
                   "- {name: fourth, out: d, op: Add, in: [c, a]}\n"
                   "- {name: fifth, out: y, op: Softmax, in: [d]}\n"
                   "outputs: [a, y]\nEND\n"
                   "cp -r \"$ROOT\"/test/cases/field/pad_then_pool case; chmod -R u+w case");
}

static void tear_down(void)
{
    scratch_folder_free(folder);
}

START_TEST(a_right_package_passes)
{
    assert_contains(shell_succeeds(folder, "atc --verify --model=m.yaml --output=m"),
                    "Verified against the evaluator, on random inputs");
    assert_contains(shell_succeeds(folder, "atc --model=case/model.onnx --output=m --verify=case"),
                    "and the expected outputs, on case/test_data_set_0");
    assert_contains(shell_succeeds(folder, "atc --model=m.yaml --output=m --verify "
                                           "--input_shape=x:-1,3 --dynamic_batch_size=2,4"),
                    "Verified");
}
END_TEST

START_TEST(the_first_node_that_diverges_is_named)
{
    const char *message =
        shell_fails(folder, "TMPDIR=$PWD/tmp " WRONG_CC "atc --model=m.yaml --output=m --verify");
    assert_contains(message, "differs from the evaluator in output \"y\": element [0,");
    assert_contains(message, "first diverges at 5:3: node \"third\" (Sin), in \"c\"");
    ck_assert_str_eq(shell_succeeds(folder, "ls -A tmp; ls m.om"), "m.om\n");
}
END_TEST

/* The wrong sine turns ties the other way, and with a large factor more than ties. */
START_TEST(only_near_ties_may_be_quantised_either_way)
{
    shell_succeeds(folder, "cat >near.yaml <<END\n"
                           "inputs: {x: {type: f32, shape: [n, 100]}}\n"
                           "constants: {factor: 0.004, half: 0.5, one: 1.0}\n"
                           "nodes:\n"
                           "- {out: a, op: Sin, in: [x]}\n"
                           "- {out: centred, op: Sub, in: [a, half]}\n"
                           "- {out: b, op: Mul, in: [centred, factor]}\n"
                           "- {out: c, op: Add, in: [b, half]}\n"
                           "- {out: q, op: QuantizeLinear, in: [c, one]}\n"
                           "- {out: y, op: DequantizeLinear, in: [q, half]}\n"
                           "outputs: [y]\nEND\n"
                           "sed s/0.004/0.2/ near.yaml >far.yaml");
    assert_contains(shell_succeeds(folder, WRONG_CC "atc --model=near.yaml --output=m --verify"),
                    "Verified");
    assert_contains(shell_fails(folder, WRONG_CC "atc --model=far.yaml --output=m --verify"),
                    "node \"a\" (Sin)");
}
END_TEST

START_TEST(expected_outputs_are_checked)
{
    assert_contains(shell_fails(folder, "cd case/test_data_set_0; cp output_1.pb output_0.pb\n"
                                        "atc --model=../model.onnx --output=m --verify=."),
                    "agrees with the evaluator, but not with the expected output");
    assert_contains(shell_fails(folder, "atc --model=m.yaml --output=m --verify=tmp"),
                    "tmp has no input_0.pb");
}
END_TEST

START_TEST(a_job_file_may_switch_it_on)
{
    assert_contains(shell_succeeds(folder, "mkdir jobs; echo '{model: ../m.yaml, output: m, "
                                           "verify: true}' >jobs/a.yaml; atc --config=jobs/a.yaml"),
                    "on random inputs");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_right_package_passes);
    tcase_add_test(tests, the_first_node_that_diverges_is_named);
    tcase_add_test(tests, only_near_ties_may_be_quantised_either_way);
    tcase_add_test(tests, expected_outputs_are_checked);
    tcase_add_test(tests, a_job_file_may_switch_it_on);
}
