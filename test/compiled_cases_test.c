/* The model cases, through the atc and om2 commands. */
#include "frontend/onnx.h"
#include "test/support/cases.h"
#include "test/support/shell.h"
#include "test/support/suite.h"

static GPtrArray *read_outputs(const char *folder)
{
    GPtrArray *outputs = g_ptr_array_new_with_free_func((GDestroyNotify)tensor_unref);
    for (;;) {
        g_autofree char *path = g_strdup_printf("%s/output_%u.pb", folder, outputs->len);
        Tensor *output = onnx_read_tensor(path, NULL, NULL);
        if (!output)
            return outputs;
        g_ptr_array_add(outputs, output);
    }
}

START_TEST(cases_give_the_expected_outputs)
{
    g_auto(GStrv) cases = case_folders(_i == 0 ? "test/cases/untidy" : "test/cases/field");
    ck_assert_ptr_nonnull(cases[0]);
    for (char **name = cases; *name; name++) {
        g_autoptr(ScratchFolder) folder = scratch_folder_new();
        g_autofree char *script =
            g_strdup_printf("ln -s \"$ROOT\"/%s case; atc --model=case/model.onnx --output=m\n"
                            "om2 run m.om $(ls -v case/test_data_set_0/input_* | sed "
                            "s/^/--input=/) --output-dir=. --output-format=pb",
                            *name);
        shell_succeeds(folder, script);
        g_autoptr(GPtrArray) outputs = read_outputs(folder);
        assert_case_outputs(*name, outputs);
    }
}
END_TEST

START_TEST(bad_files_are_refused_and_leave_no_output)
{
    g_auto(GStrv) cases = case_folders("test/cases/refuse");
    ck_assert_ptr_nonnull(cases[0]);
    for (char **name = cases; *name; name++) {
        g_autoptr(ScratchFolder) folder = scratch_folder_new();
        g_autofree char *script = g_strdup_printf(
            "ln -s \"$ROOT\"/%s case; atc --model=case/model.onnx --output=m 2>message", *name);
        shell_fails(folder, script);
        ck_assert_str_eq(
            shell_succeeds(folder, "grep -qEif case/expect message; grep -q hint: message; ls"),
            "case\nmessage\n");
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, cases_give_the_expected_outputs, 0, 2);
    tcase_add_test(tests, bad_files_are_refused_and_leave_no_output);
}
