#include "test/support/cases.h"

#include "frontend/onnx.h"
#include "graph/types.h"

#include <check.h>
#include <inttypes.h>
#include <math.h>

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

char **case_folders(const char *parent)
{
    g_autoptr(GDir) directory = g_dir_open(parent, 0, NULL);
    if (!directory)
        g_error("cannot list %s; tests run from the repository's root", parent);
    GPtrArray *folders = g_ptr_array_new();
    for (const char *name; (name = g_dir_read_name(directory));) {
        g_autofree char *path = g_build_filename(parent, name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_DIR))
            g_ptr_array_add(folders, g_steal_pointer(&path));
    }
    g_ptr_array_sort(folders, compare_paths);
    g_ptr_array_add(folders, NULL);
    return (char **)g_ptr_array_free(folders, false);
}

static GPtrArray *read_numbered(const char *folder, const char *stem)
{
    GPtrArray *tensors = g_ptr_array_new_with_free_func((GDestroyNotify)tensor_unref);
    for (;;) {
        g_autofree char *path =
            g_strdup_printf("%s/test_data_set_0/%s_%u.pb", folder, stem, tensors->len);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            return tensors;
        g_autoptr(GError) error = NULL;
        Tensor *tensor = onnx_read_tensor(path, NULL, &error);
        if (!tensor)
            ck_abort_msg("%s: %s", path, error->message);
        g_ptr_array_add(tensors, tensor);
    }
}

GPtrArray *case_inputs(const char *folder)
{
    return read_numbered(folder, "input");
}

GPtrArray *case_outputs(const char *folder)
{
    return read_numbered(folder, "output");
}

static bool floats_agree(double actual, double expected)
{
    if (!isfinite(expected))
        return isnan(expected) ? isnan(actual) : actual == expected;
    return fabs(actual - expected) <= 1e-5 + 1e-3 * fabs(expected);
}

static char *element_difference(const Tensor *actual, const Tensor *expected, int64_t i)
{
    if (type_in(expected->type, FLOATS)) {
        double got = tensor_get_float(actual, i), wanted = tensor_get_float(expected, i);
        return floats_agree(got, wanted)
                   ? NULL
                   : g_strdup_printf("element %" PRId64 " is %.9g, not %.9g", i, got, wanted);
    }
    int64_t got = tensor_get_int(actual, i), wanted = tensor_get_int(expected, i);
    return got == wanted ? NULL
                         : g_strdup_printf("element %" PRId64 " is %" PRId64 ", not %" PRId64, i,
                                           got, wanted);
}

char *tensor_difference(const Tensor *actual, const Tensor *expected)
{
    Shape got = tensor_shape(actual), wanted = tensor_shape(expected);
    if (actual->type != expected->type || !shape_equal(&got, &wanted)) {
        g_autofree char *got_text = shape_to_string(&got), *wanted_text = shape_to_string(&wanted);
        return g_strdup_printf("is %s%s, not %s%s", om2_type_name(actual->type), got_text,
                               om2_type_name(expected->type), wanted_text);
    }
    char *difference = NULL;
    for (int64_t i = 0, count = tensor_elements(expected); i < count && !difference; i++)
        difference = element_difference(actual, expected, i);
    return difference;
}

void assert_case_outputs(const char *folder, const GPtrArray *outputs)
{
    g_autoptr(GPtrArray) expected = case_outputs(folder);
    ck_assert_msg(expected->len > 0 && outputs->len == expected->len, "%s: %u outputs, not %u",
                  folder, outputs->len, expected->len);
    for (guint i = 0; i < expected->len; i++) {
        g_autofree char *difference = tensor_difference(outputs->pdata[i], expected->pdata[i]);
        ck_assert_msg(!difference, "%s: output %u: %s", folder, i, difference);
    }
}
