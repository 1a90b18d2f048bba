/* libom2 through its public API. */
#include "runtime/cpus.h"
#include "test/support/sample_package.h"
#include "test/support/suite.h"

#include <pthread.h>
#include <sched.h>

typedef struct Loaded {
    Sample *sample;
    Om2Model *model;
    Om2Context *context;
    SampleRun run;
} Loaded;

static Loaded *load_sample(const char *cc_flags, int threads)
{
    Loaded *loaded = g_new(Loaded, 1);
    loaded->sample = sample_new(cc_flags);
    ck_assert_msg(om2_load_file(loaded->sample->path, &loaded->model) == OM2_OK, "%s",
                  om2_last_error());
    ck_assert_int_eq(om2_context_create(loaded->model, threads, &loaded->context), OM2_OK);
    sample_run_init(&loaded->run, loaded->model);
    return loaded;
}

static void loaded_free(Loaded *loaded)
{
    om2_context_destroy(loaded->context);
    om2_unload(loaded->model);
    sample_free(loaded->sample);
    g_free(loaded);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Loaded, loaded_free)

static Om2Status run(Loaded *loaded)
{
    return om2_run(loaded->context, loaded->run.inputs, loaded->run.outputs);
}

static void assert_runs(Loaded *loaded, float bias)
{
    memset(loaded->run.y, 0, sizeof loaded->run.y);
    ck_assert_msg(run(loaded) == OM2_OK, "%s", om2_last_error());
    ck_assert(sample_run_is_right(&loaded->run, bias));
}

static bool runs_in_a_new_context(Om2Model *model, int threads, int runs)
{
    Om2Context *context;
    SampleRun buffers;
    sample_run_init(&buffers, model);
    bool right = om2_context_create(model, threads, &context) == OM2_OK;
    for (int i = 0; right && i < runs; i++) {
        buffers.x[i % 6] = (float)i;
        right = om2_run(context, buffers.inputs, buffers.outputs) == OM2_OK &&
                sample_run_is_right(&buffers, 0);
    }
    om2_context_destroy(context);
    return right;
}

START_TEST(a_model_is_described_and_runs)
{
    g_autoptr(Loaded) loaded = load_sample("", _i);
    ck_assert_uint_eq(om2_input_count(loaded->model), 3);
    ck_assert_str_eq(om2_output(loaded->model, 1)->name, "picked");
    ck_assert_ptr_null(om2_output(loaded->model, 3));
    assert_runs(loaded, 0);
    ck_assert_float_eq(loaded->run.picked, 250);
}
END_TEST

START_TEST(memory_is_used_in_place_only_if_aligned)
{
    g_autoptr(Sample) sample = sample_new("");
    g_autoptr(GBytes) file = sample_bytes(sample);
    size_t size = g_bytes_get_size(file);
    char *block = g_aligned_alloc(size + 64, 1, 64);
    char *bytes = memcpy(block + _i, g_bytes_get_data(file, NULL), size);

    Om2Model *model;
    ck_assert_int_eq(om2_load_memory(bytes, size, &model), OM2_OK);
    ck_assert(runs_in_a_new_context(model, 1, 2));
    memset(bytes + 4096, 0, 24);
    ck_assert_int_eq(runs_in_a_new_context(model, 1, 2), _i != 0);
    om2_unload(model);
    g_aligned_free(block);
}
END_TEST

START_TEST(large_memory_works_and_absurd_memory_is_an_error)
{
    g_autoptr(Sample) sample = sample_new("");
    sample->contents.meta.arena_bytes = 5 << 20;
    sample->contents.meta.scratch_bytes = 300001;
    sample_write(sample);
    Om2Model *model;
    ck_assert_int_eq(om2_load_file(sample->path, &model), OM2_OK);
    ck_assert(runs_in_a_new_context(model, 3, 100));
    om2_unload(model);

    sample->contents.meta.arena_bytes = (size_t)1 << 50;
    sample_write(sample);
    Om2Context *context;
    ck_assert_int_eq(om2_load_file(sample->path, &model), OM2_OK);
    ck_assert_int_eq(om2_context_create(model, 1, &context), OM2_NO_RESOURCES);
    ck_assert_ptr_null(context);
    om2_unload(model);
}
END_TEST

/* Also checks that the outputs are untouched, and that the context works once it is put right. */
static void assert_refused(Loaded *loaded, Om2Status status, const char *message)
{
    loaded->run.y[0] = -1;
    for (int attempt = 0; attempt < 2; attempt++) {
        ck_assert_int_eq(run(loaded), status);
        assert_contains(om2_last_error(), message);
    }
    ck_assert_float_eq(loaded->run.y[0], -1);
    sample_run_init(&loaded->run, loaded->model);
    assert_runs(loaded, 0);
}

START_TEST(a_tensor_that_does_not_fit_is_named)
{
    g_autoptr(Loaded) loaded = load_sample("", 1);
    Om2Tensor *x = &loaded->run.inputs[0], *y = &loaded->run.outputs[0];

    x->type = OM2_F64;
    assert_refused(loaded, OM2_BAD_TYPE,
                   "input 0 \"x\": given f64[2,3], but the model has f32[2,3]");
    y->shape[1] = 4;
    assert_refused(loaded, OM2_BAD_SHAPE, "output 0 \"y\": given f32[2,4]");
    x->rank = 1;
    assert_refused(loaded, OM2_BAD_SHAPE, "given f32[2]");
    x->rank = 99;
    assert_refused(loaded, OM2_BAD_SHAPE, "given rank 99");
    x->kind = OM2_KIND_SEQUENCE;
    assert_refused(loaded, OM2_UNSUPPORTED, "kind");
    x->data = NULL;
    assert_refused(loaded, OM2_BAD_ARGUMENT, "null pointer");
    x->data = (char *)x->data + 2;
    assert_refused(loaded, OM2_BAD_ARGUMENT, "not aligned to 4 bytes");
    y->capacity = 23;
    assert_refused(loaded, OM2_SMALL_BUFFER, "capacity is 23 bytes, but f32[2,3] needs 24");
    memcpy(x->strides, (const int64_t[]){ 1, 2 }, 2 * sizeof(int64_t));
    assert_refused(loaded, OM2_UNSUPPORTED, "axis 1 has stride 2");

    memcpy(x->strides, (const int64_t[]){ 3, 1 }, 2 * sizeof(int64_t));
    assert_runs(loaded, 0);
}
END_TEST

START_TEST(outputs_may_not_overlap_anything)
{
    g_autoptr(Loaded) loaded = load_sample("", 1);
    SampleRun *buffers = &loaded->run;
    assert_runs(loaded, 0);

    buffers->outputs[0].data = buffers->x;
    assert_refused(loaded, OM2_BAD_ARGUMENT, "overlaps");
    buffers->outputs[1].data = &buffers->x[5];
    assert_refused(loaded, OM2_BAD_ARGUMENT, "output 1 \"picked\" overlaps input 0 \"x\"");
    buffers->outputs[1].data = &buffers->y[1];
    assert_refused(loaded, OM2_BAD_ARGUMENT, "output 1 \"picked\" overlaps output 0 \"y\"");
    buffers->inputs[1].data = &buffers->y[2];
    assert_refused(loaded, OM2_BAD_ARGUMENT, "input 1 \"x=\\xff\" overlaps output 0 \"y\"");

    /* Inputs may share memory, and an empty output overlaps nothing. */
    buffers->x[2] = buffers->x[3] = 0;
    buffers->index = 0;
    buffers->inputs[1].data = &buffers->x[2];
    buffers->outputs[2].data = &buffers->x[1];
    assert_runs(loaded, 0);
}
END_TEST

START_TEST(a_fault_names_the_source_nodes)
{
    g_autoptr(Loaded) loaded = load_sample("", 2);
    loaded->run.index = 6;
    assert_refused(loaded, OM2_BAD_DATA,
                   "\"flat\" (Reshape), \"pick\" (Gather): an index is out of range");
}
END_TEST

START_TEST(null_and_absurd_arguments_are_errors)
{
    g_autoptr(Loaded) loaded = load_sample("", 1);
    Om2Model *model = loaded->model;
    Om2Context *context;
    ck_assert_int_eq(om2_context_create(model, -1, &context), OM2_BAD_ARGUMENT);
    ck_assert_int_eq(om2_context_create(model, OM2_MAX_THREADS + 1, &context), OM2_BAD_ARGUMENT);
    ck_assert_int_eq(om2_context_create(model, 1, NULL), OM2_BAD_ARGUMENT);
    ck_assert_int_eq(om2_context_create(NULL, 1, &context), OM2_BAD_ARGUMENT);
    ck_assert_int_eq(om2_load_file(NULL, &model), OM2_BAD_ARGUMENT);
    ck_assert_ptr_null(model);
    ck_assert_int_eq(om2_load_memory(NULL, 1, &model), OM2_BAD_ARGUMENT);
    ck_assert_int_eq(om2_run(NULL, loaded->run.inputs, loaded->run.outputs), OM2_BAD_ARGUMENT);
    ck_assert_int_eq(om2_run(loaded->context, NULL, loaded->run.outputs), OM2_BAD_ARGUMENT);
    ck_assert_int_eq(om2_run(loaded->context, loaded->run.inputs, NULL), OM2_BAD_ARGUMENT);
    ck_assert_uint_eq(om2_input_count(NULL), 0);
}
END_TEST

START_TEST(what_is_not_a_package_is_refused)
{
    Om2Model *model;
    ck_assert_int_eq(om2_load_file("test/missing.om2", &model), OM2_BAD_FILE);
    assert_contains(om2_last_error(), "test/missing.om2: cannot open the file: No such file");
    ck_assert_int_eq(om2_load_file("test", &model), OM2_BAD_FILE);
    ck_assert_int_eq(om2_load_file("Makefile", &model), OM2_BAD_PACKAGE);
    assert_contains(om2_last_error(), "Makefile: not an OM2 package");
}
END_TEST

START_TEST(another_cpus_package_is_refused_by_name)
{
    g_autoptr(Sample) sample = sample_new("");
    sample->contents.target = target_native() >= TARGET_AARCH64 ? TARGET_X86_64 : TARGET_AARCH64;
    sample_write(sample);
    Om2Model *model;
    ck_assert_int_eq(om2_load_file(sample->path, &model), OM2_UNSUPPORTED);
    assert_contains(om2_last_error(), target_name(sample->contents.target));
    assert_contains(om2_last_error(), "this machine lacks");
}
END_TEST

/* With nodelete, the first library is still resident when its descriptor's number is used again. */
START_TEST(libraries_are_never_mistaken_for_each_other)
{
    for (int bias = 1; bias <= 2; bias++) {
        g_autofree char *flags = g_strdup_printf("-DBIAS=%d -Wl,-z,nodelete", bias);
        g_autoptr(Loaded) loaded = load_sample(flags, 1);
        g_autoptr(Loaded) beside = load_sample("-DBIAS=7", 1);
        assert_runs(loaded, (float)bias);
        assert_runs(beside, 7);
    }
}
END_TEST

START_TEST(a_context_outlives_its_file_and_the_callers_hold)
{
    g_autoptr(Loaded) loaded = load_sample("", 2);
    loaded->sample->contents.weights.blob_count = 0;
    sample_write(loaded->sample);
    om2_unload(g_steal_pointer(&loaded->model));
    assert_runs(loaded, 0);
}
END_TEST

/* Only those of files: a sanitiser's own anonymous mappings come and go. */
static size_t count_package_mappings(void)
{
    g_autofree char *maps = NULL;
    ck_assert(g_file_get_contents("/proc/self/maps", &maps, NULL, NULL));
    size_t count = 0;
    for (const char *next = maps; (next = strstr(next, "om2")); next++)
        count++;
    return count;
}

START_TEST(loads_that_succeed_or_fail_midway_leave_nothing)
{
    g_autoptr(Sample) good = sample_new("");
    g_autoptr(Sample) no_entry = sample_new("-Dom2_model_run=other");
    g_autoptr(Sample) no_library = sample_new("-c");
    size_t descriptors = count_folder_entries("/proc/self/fd");
    size_t mappings = count_package_mappings();
    for (int i = 0; i < 1000; i++) {
        Om2Model *model;
        ck_assert_int_eq(om2_load_file(no_entry->path, &model), OM2_BAD_PACKAGE);
        ck_assert_int_eq(om2_load_file(no_library->path, &model), OM2_UNSUPPORTED);
        ck_assert_int_eq(om2_load_file(good->path, &model), OM2_OK);
        ck_assert(runs_in_a_new_context(model, 1, 1));
        om2_unload(model);
    }
    ck_assert_uint_eq(count_folder_entries("/proc/self/fd"), descriptors);
    ck_assert_uint_eq(count_package_mappings(), mappings);
}
END_TEST

static void *run_many_times(void *model)
{
    return runs_in_a_new_context(model, 2, 3000) ? model : NULL;
}

START_TEST(contexts_of_one_model_run_concurrently)
{
    g_autoptr(Loaded) loaded = load_sample("", 1);
    pthread_t threads[4];
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, run_many_times, loaded->model), 0);
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++) {
        void *result;
        pthread_join(threads[i], &result);
        ck_assert_ptr_nonnull(result);
    }
}
END_TEST

START_TEST(default_threads_follow_affinity)
{
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(sched_getcpu(), &only);
    ck_assert_int_eq(sched_setaffinity(0, sizeof only, &only), 0);
    ck_assert_int_eq(om2_default_threads(), 1);
}
END_TEST

static void put(const char *root, const char *name, const char *contents)
{
    g_autofree char *path = g_build_filename(root, name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    ck_assert(g_file_set_contents(path, contents, -1, NULL));
}

START_TEST(the_tightest_cgroup_quota_counts)
{
    g_autoptr(Sample) sample = sample_new("");
    const char *root = sample->folder;
    g_autofree char *membership = g_build_filename(root, "membership", NULL);
    ck_assert_int_eq(cgroup_cpu_limit(membership, root), INT_MAX);

    put(root, "membership", "0::/pod/job\n");
    put(root, "pod/job/cpu.max", "max 100000\n");
    ck_assert_int_eq(cgroup_cpu_limit(membership, root), INT_MAX);
    put(root, "pod/cpu.max", "350000 100000\n");
    ck_assert_int_eq(cgroup_cpu_limit(membership, root), 3);
    put(root, "pod/job/cpu.max", "5000 100000\n");
    ck_assert_int_eq(cgroup_cpu_limit(membership, root), 1);

    /* Version 1, in a container that sees the host's name for its group. */
    put(root, "membership", "5:cpuset:/pod\n4:cpuacct,cpu:/docker/abc\n");
    put(root, "cpu/cpu.cfs_period_us", "50000\n");
    put(root, "cpu/cpu.cfs_quota_us", "-1\n");
    ck_assert_int_eq(cgroup_cpu_limit(membership, root), INT_MAX);
    put(root, "cpu/cpu.cfs_quota_us", "200000\n");
    ck_assert_int_eq(cgroup_cpu_limit(membership, root), 4);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_model_is_described_and_runs, 0, 4);
    tcase_add_loop_test(tests, memory_is_used_in_place_only_if_aligned, 0, 2);
    tcase_add_test(tests, large_memory_works_and_absurd_memory_is_an_error);
    tcase_add_test(tests, a_tensor_that_does_not_fit_is_named);
    tcase_add_test(tests, outputs_may_not_overlap_anything);
    tcase_add_test(tests, a_fault_names_the_source_nodes);
    tcase_add_test(tests, null_and_absurd_arguments_are_errors);
    tcase_add_test(tests, what_is_not_a_package_is_refused);
    tcase_add_test(tests, another_cpus_package_is_refused_by_name);
    tcase_add_test(tests, libraries_are_never_mistaken_for_each_other);
    tcase_add_test(tests, a_context_outlives_its_file_and_the_callers_hold);
    tcase_add_test(tests, loads_that_succeed_or_fail_midway_leave_nothing);
    tcase_add_test(tests, contexts_of_one_model_run_concurrently);
    tcase_add_test(tests, default_threads_follow_affinity);
    tcase_add_test(tests, the_tightest_cgroup_quota_counts);
}
