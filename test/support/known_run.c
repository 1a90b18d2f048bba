#include "test/support/known_run.h"

#include <check.h>

Runner *known_run_new(const ScratchFolder *folder, const char *input_shape)
{
    RunnerOptions options = { .input_shape = (char *)input_shape,
                              .threads = 1,
                              .invent_inputs = true };
    g_autoptr(GError) error = NULL;
    Runner *runner = runner_new(scratch_path(folder, "model.om2"), &options, &error);
    ck_assert_msg(runner && runner_run(runner, &error), "%s", error->message);
    ck_assert_uint_le(om2_output_count(runner->model), MAX_KNOWN_OUTPUTS);
    return runner;
}

static bool same_tensors(const Om2Tensor *a, const Om2Tensor *b, int64_t count);

static bool same_tensor(const Om2Tensor *a, const Om2Tensor *b)
{
    if (a->kind != b->kind || a->type != b->type || a->rank != b->rank ||
        memcmp(a->shape, b->shape, a->rank * sizeof *a->shape) != 0)
        return false;
    if (a->kind == OM2_KIND_SEQUENCE)
        return same_tensors(a->data, b->data, a->shape[0]);
    size_t count = 1;
    for (int axis = 0; axis < a->rank; axis++)
        count *= a->shape[axis];
    if (a->type != OM2_STRING)
        return count == 0 || memcmp(a->data, b->data, count * om2_type_size(a->type)) == 0;
    for (size_t i = 0; i < count; i++) {
        if (strcmp(((const char **)a->data)[i], ((const char **)b->data)[i]) != 0)
            return false;
    }
    return true;
}

static bool same_tensors(const Om2Tensor *a, const Om2Tensor *b, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        if (!same_tensor(&a[i], &b[i]))
            return false;
    }
    return true;
}

bool known_run_matches(const Runner *known, const Om2Tensor *outputs)
{
    return same_tensors(known->outputs, outputs, (int64_t)om2_output_count(known->model));
}
