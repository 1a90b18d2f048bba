#include "test/support/sample_package.h"

#include <check.h>

#include <stdio.h>

static const float weights[] = { 1, 2, 3, 4, 5, 6 };
static const WeightBlob blobs[] = { { .size = sizeof weights } };

static const Om2Port inputs[] = {
    { .name = "x", .type = OM2_F32, .rank = 2, .shape = { 2, 3 } },
    { .name = "x=\xff", .type = OM2_I64 },
    { .name = "nothing", .type = OM2_U8, .rank = 2, .shape = { 0, 2 } },
};

static const Om2Port outputs[] = {
    { .name = "y", .type = OM2_F32, .rank = 2, .shape = { 2, 3 } },
    { .name = "picked", .type = OM2_F32 },
    { .name = "none", .type = OM2_U8, .rank = 1 },
};

static const SourceNode nodes[] = { { "mul", "Mul" }, { "flat", "Reshape" }, { "pick", "Gather" } };

static const TaskRecord tasks[] = {
    { "scale", "elementwise", nodes, 1, "6", "48" },
    { "gather", "one element", nodes + 1, 2, "0", "16" },
};

static const char *const options[] = { "input_shape=x:2,3", NULL };

static GBytes *produce_weights(G_GNUC_UNUSED void *user_data, G_GNUC_UNUSED size_t index,
                               G_GNUC_UNUSED GError **error)
{
    return g_bytes_new_static(weights, sizeof weights);
}

static GBytes *read_file(const char *path)
{
    char *contents;
    size_t size;
    ck_assert(g_file_get_contents(path, &contents, &size, NULL));
    return g_bytes_new_take(contents, size);
}

static GBytes *compile_library(const char *folder, const char *cc_flags)
{
    g_autofree char *path = g_build_filename(folder, "libmodel.so", NULL);
    g_autofree char *quoted = g_shell_quote(path);
    g_autofree char *command = g_strdup_printf("cc -O1 -shared -fPIC -s -Wl,-z,noseparate-code "
                                               "-Iinclude %s test/data/sample_model.c -o %s",
                                               cc_flags, quoted);
    int status;
    ck_assert(g_spawn_command_line_sync(command, NULL, NULL, &status, NULL) && status == 0);
    GBytes *library = read_file(path);
    remove(path);
    return library;
}

Sample *sample_new(const char *cc_flags)
{
    Sample *sample = g_new0(Sample, 1);
    sample->folder = scratch_folder_new();
    sample->path = g_build_filename(sample->folder, "sample.om2", NULL);
    sample->source = (PackageSource){ "model.c", g_bytes_new_static("int x;\n", 7) };
    sample->contents = (PackageContents){
        .meta = { .name = "sample \"\x1b\xe9 模型",
                  .inputs = inputs,
                  .input_count = G_N_ELEMENTS(inputs),
                  .outputs = outputs,
                  .output_count = G_N_ELEMENTS(outputs),
                  .arena_bytes = sizeof weights,
                  .scratch_bytes = sizeof(float),
                  .weight_bytes = sizeof weights,
                  .kernel_count = G_N_ELEMENTS(tasks),
                  .task_count = G_N_ELEMENTS(tasks) },
        .tasks = tasks,
        .target = target_native(),
        .options = options,
        .sources = &sample->source,
        .source_count = 1,
        .library = compile_library(sample->folder, cc_flags),
        .weights = { blobs, G_N_ELEMENTS(blobs), produce_weights, NULL },
    };
    sample_write(sample);
    return sample;
}

void sample_free(Sample *sample)
{
    g_bytes_unref(sample->contents.library);
    g_bytes_unref(sample->source.bytes);
    scratch_folder_free(sample->folder);
    g_free(sample->path);
    g_free(sample);
}

void sample_write(const Sample *sample)
{
    g_autoptr(GError) error = NULL;
    if (!package_write(sample->path, &sample->contents, 1, NULL, &error))
        ck_abort_msg("%s", error->message);
}

GBytes *sample_bytes(const Sample *sample)
{
    return read_file(sample->path);
}

void sample_run_init(SampleRun *run, const Om2Model *model)
{
    *run = (SampleRun){ .x = { 10, 20, 30, 40, 50, 60 }, .index = 4 };
    void *input_data[] = { run->x, &run->index, NULL };
    void *output_data[] = { run->y, &run->picked, NULL };
    for (size_t i = 0; i < G_N_ELEMENTS(input_data); i++) {
        run->inputs[i] = om2_tensor(om2_input(model, i), input_data[i]);
        run->outputs[i] = om2_tensor(om2_output(model, i), output_data[i]);
    }
}

bool sample_run_is_right(const SampleRun *run, float bias)
{
    for (size_t i = 0; i < G_N_ELEMENTS(weights); i++) {
        if (run->y[i] != run->x[i] * weights[i] + bias)
            return false;
    }
    return run->picked == run->y[run->index];
}

size_t count_folder_entries(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    ck_assert_ptr_nonnull(entries);
    size_t count = 0;
    while (g_dir_read_name(entries))
        count++;
    return count;
}
