/* Each allocation, and each call on a file, a mapping or a thread, fails in turn during a load and
 * a run. This program replaces malloc, so those within the C library count too. */
#include "runtime/pages.h"
#include "test/support/acl_models.h"
#include "test/support/known_run.h"
#include "test/support/plugins.h"
#include "test/support/sample_package.h"
#include "test/support/suite.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Calls [first_failure, last_failure] fail, counting from 1. */
static atomic_long calls, first_failure, last_failure;
static atomic_long live_blocks, mapped_pages;

#define UNCHECKED __attribute__((no_sanitize("address", "undefined")))
#define REPLACEMENT UNCHECKED __attribute__((visibility("default")))

UNCHECKED static bool must_fail(void)
{
#ifdef __SANITIZE_ADDRESS__
    /* It allocates as it starts a thread, and cannot do without. */
    if (gettid() != getpid())
        return false;
#endif
    long call = ++calls;
    if (call < first_failure || call > last_failure)
        return false;
    errno = ENOMEM;
    return true;
}

UNCHECKED static void *counted(void *block)
{
    /* AddressSanitizer allocates some blocks by itself, and finds leaks by itself. */
#ifndef __SANITIZE_ADDRESS__
    live_blocks += block != NULL;
#endif
    return block;
}

// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp,
// readability-inconsistent-declaration-parameter-name)
#ifdef __SANITIZE_ADDRESS__
#define ORIGINAL(name) __interceptor_##name
#else
#define ORIGINAL(name) __libc_##name
#endif
void *ORIGINAL(malloc)(size_t size);
void *ORIGINAL(calloc)(size_t count, size_t size);
void *ORIGINAL(realloc)(void *old, size_t size);
void *ORIGINAL(memalign)(size_t alignment, size_t size);

REPLACEMENT void *malloc(size_t size)
{
    return must_fail() ? NULL : counted(ORIGINAL(malloc)(size));
}

REPLACEMENT void *calloc(size_t count, size_t size)
{
    return must_fail() ? NULL : counted(ORIGINAL(calloc)(count, size));
}

REPLACEMENT void *realloc(void *old, size_t size)
{
    if (!old)
        return malloc(size);
    return must_fail() ? NULL : ORIGINAL(realloc)(old, size);
}

REPLACEMENT void *aligned_alloc(size_t alignment, size_t size)
{
    return must_fail() ? NULL : counted(ORIGINAL(memalign)(alignment, size));
}

REPLACEMENT int posix_memalign(void **block, size_t alignment, size_t size)
{
    *block = aligned_alloc(alignment, size);
    return *block ? 0 : ENOMEM;
}

#ifndef __SANITIZE_ADDRESS__
void __libc_free(void *block);

REPLACEMENT void free(void *block)
{
    live_blocks -= block != NULL;
    __libc_free(block);
}
#endif

/* The linker sends the runtime's calls through these (make/runtime.mk). */
#define WRAPPER(type, name, parameters)        \
    type __real_##name parameters;             \
    REPLACEMENT type __wrap_##name parameters; \
    type __wrap_##name parameters
#define FALLIBLE(type, name, parameters, arguments, failure)      \
    WRAPPER(type, name, parameters)                               \
    {                                                             \
        return must_fail() ? (failure) : __real_##name arguments; \
    }
FALLIBLE(int, open, (const char *path, int flags, int mode), (path, flags, mode), -1)
FALLIBLE(int, fstat, (int file, struct stat *status), (file, status), -1)
FALLIBLE(int, memfd_create, (const char *name, unsigned flags), (name, flags), -1)
FALLIBLE(int, ftruncate, (int file, off_t size), (file, size), -1)
FALLIBLE(int, madvise, (void *data, size_t size, int advice), (data, size, advice), -1)
FALLIBLE(ssize_t, write, (int file, const void *data, size_t size), (file, data, size), -1)
FALLIBLE(ssize_t, readlink, (const char *path, char *text, size_t size), (path, text, size), -1)
FALLIBLE(FILE *, fopen, (const char *path, const char *mode), (path, mode), NULL)
FALLIBLE(int, pthread_create,
         (pthread_t * thread, void *settings, void *(*main)(void *), void *data),
         (thread, settings, main, data), EAGAIN)

static long page_count(size_t size)
{
    return (long)(round_up(size, getpagesize()) / getpagesize());
}

WRAPPER(void *, mmap, (void *at, size_t size, int access, int flags, int file, off_t offset))
{
    void *data = must_fail() ? MAP_FAILED : __real_mmap(at, size, access, flags, file, offset);
    mapped_pages += data == MAP_FAILED ? 0 : page_count(size);
    return data;
}

WRAPPER(int, munmap, (void *data, size_t size))
{
    mapped_pages -= page_count(size);
    return __real_munmap(data, size);
}
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp,
// readability-inconsistent-declaration-parameter-name)

typedef struct Trial {
    /* Returns NULL, or what was wrong. */
    const char *(*attempt)(const struct Trial *trial);
    const char *path;
    const Runner *known;
    const char *memory; /* to load from in place of the file, or NULL */
    size_t size;
    const Om2Tensor *bad_inputs; /* which break a guard, or NULL */
} Trial;

static const char *judge(const Trial *trial, Om2Status status, const Om2Tensor *outputs)
{
    if (status == OM2_OK)
        return known_run_matches(trial->known, outputs) ? NULL : "the result is wrong";
    return status == OM2_NO_RESOURCES && *om2_last_error() ? NULL : om2_last_error();
}

static const char *run(const Trial *trial, Om2Context *context)
{
    Om2Tensor outputs[MAX_KNOWN_OUTPUTS] = { 0 };
    if (trial->bad_inputs) {
        Om2Status status = om2_run(context, trial->bad_inputs, outputs);
        if (status != OM2_BAD_SHAPE && status != OM2_NO_RESOURCES)
            return "the bad inputs were not refused";
    }
    const char *fault = judge(trial, om2_run(context, trial->known->inputs, outputs), outputs);
    if (fault)
        return fault;

    last_failure = 0;
    long calls_so_far = calls;
    Om2Status status = om2_run(context, trial->known->inputs, outputs);
    calls = calls_so_far;
    return status == OM2_OK ? judge(trial, status, outputs) : "the context did not recover";
}

static const char *use_om2(const Trial *trial)
{
    Om2Model *model;
    Om2Context *context = NULL;
    Om2Status status = trial->memory ? om2_load_memory(trial->memory, trial->size, &model)
                                     : om2_load_file(trial->path, &model);
    if (status == OM2_OK)
        status = om2_context_create(model, trial->memory ? 0 : 3, &context);
    const char *fault = status == OM2_OK ? run(trial, context) : judge(trial, status, NULL);
    om2_context_destroy(context);
    om2_unload(model);
    return fault;
}

/* For a static model with two inputs and one small output. */
static const char *use_acl(const Trial *trial)
{
    float result[64] = { 0 };
    Om2Tensor tensors[] = { trial->known->inputs[0], trial->known->inputs[1],
                            om2_tensor(om2_output(trial->known->model, 0), result) };
    uint32_t id;
    bool is_loaded = aclmdlLoadFromFile(trial->path, &id) == ACL_SUCCESS;
    aclmdlDataset *sets[] = { aclmdlCreateDataset(), aclmdlCreateDataset() };
    aclDataBuffer *buffers[3];
    bool is_ready = is_loaded;
    for (int i = 0; i < 3; i++) {
        buffers[i] = aclCreateDataBuffer(tensors[i].data, tensors[i].capacity);
        is_ready = is_ready && aclmdlAddDatasetBuffer(sets[i / 2], buffers[i]) == ACL_SUCCESS;
    }
    aclrtStream stream = NULL;
    bool has_run = is_ready && aclrtCreateStream(&stream) == ACL_SUCCESS &&
                   aclmdlExecuteAsync(id, sets[0], sets[1], stream) == ACL_SUCCESS &&
                   aclrtSynchronizeStream(stream) == ACL_SUCCESS;
    aclrtDestroyStream(stream);
    for (int i = 0; i < 3; i++)
        aclDestroyDataBuffer(buffers[i]);
    aclmdlDestroyDataset(sets[0]);
    aclmdlDestroyDataset(sets[1]);
    if (is_loaded)
        aclmdlUnload(id);
    if (has_run)
        return judge(trial, OM2_OK, &tensors[2]);
    return calls < first_failure ? "it failed without a cause" : NULL;
}

/* Returns whether it came as far as call `first`. */
static bool load_and_run(const Trial *trial, long first, long last)
{
    calls = 0;
    first_failure = first;
    last_failure = last;
    const char *fault = trial->attempt(trial);
    last_failure = 0;
    bool has_failed = calls >= first;
    if (fault)
        ck_abort_msg("when calls %ld to %ld fail: %s", first, last, fault);
    return has_failed;
}

static void fail_each_call(const Trial *trial)
{
    size_t descriptors = count_folder_entries("/proc/self/fd");
    long pages = mapped_pages, call = 1;
    for (; load_and_run(trial, call, call); call++) {
        load_and_run(trial, call, LONG_MAX);
        /* The C library keeps a few blocks for itself, but a leak would repeat. */
        long blocks = live_blocks;
        load_and_run(trial, call, call);
        load_and_run(trial, call, LONG_MAX);
        if (live_blocks > blocks || mapped_pages != pages)
            ck_abort_msg("when call %ld fails, %ld blocks and %ld pages leak", call,
                         live_blocks - blocks, mapped_pages - pages);
    }
    ck_assert_int_gt(call, 30);
    ck_assert_uint_eq(count_folder_entries("/proc/self/fd"), descriptors);
}

static void try_package(const ScratchFolder *home, const char *input_shape)
{
    g_autoptr(Runner) known = known_run_new(home, input_shape);
    fail_each_call(&(Trial){ use_om2, scratch_path(home, "model.om2"), .known = known });
}

START_TEST(a_static_model_on_several_threads)
{
    g_autoptr(ScratchFolder) home =
        compile_dynamic_model("rows", "--input_shape='x:2048,64;column:2048,1'");
    try_package(home, NULL);
}
END_TEST

START_TEST(a_loop_whose_memory_grows)
{
    g_autoptr(ScratchFolder) home = compile_dynamic_model("count", "");
    g_autoptr(Runner) known = known_run_new(home, NULL);
    *(int64_t *)known->inputs[0].data = 1100;
    ck_assert(runner_run(known, NULL));
    fail_each_call(&(Trial){ use_om2, scratch_path(home, "model.om2"), .known = known });
}
END_TEST

START_TEST(a_broken_guard_in_misaligned_memory)
{
    g_autoptr(ScratchFolder) home = compile_dynamic_model("join", "");
    g_autoptr(Runner) known = known_run_new(home, NULL);
    g_autofree char *bytes = NULL;
    size_t size;
    ck_assert(g_file_get_contents(scratch_path(home, "model.om2"), &bytes, &size, NULL));
    /* There is room, for the NUL that ends it. */
    memmove(bytes + 1, bytes, size);
    Om2Tensor bad_inputs[] = { known->inputs[0], known->inputs[1] };
    bad_inputs[1].shape[1]--;
    fail_each_call(&(Trial){ use_om2, NULL, known, bytes + 1, size, bad_inputs });
}
END_TEST

START_TEST(strings_and_sequences)
{
    compile_graph("", "inputs: {s: {type: string, shape: [n]}, x: {type: f32, shape: [3]}}\n"
                      "nodes:\n"
                      "- {out: t, op: StringConcat, in: [s, s]}\n"
                      "- {out: list, op: SequenceConstruct, in: [x, x]}\n"
                      "outputs: [t, list]");
    shell_succeeds(folder, "mv m.om model.om2");
    try_package(folder, "s:3");
}
END_TEST

START_TEST(custom_operators_on_streams)
{
    compile_graph("", INPUT_X("[2]") "nodes:\n"
                                     "- {out: a, domain: test, op: Updated, in: [x]}\n"
                                     "- {out: b, domain: test, op: Fixed, in: [x]}\n"
                                     "- {out: c, domain: test, op: Annotated, in: [b]}\n"
                                     "- {out: y, op: Mul, in: [a, c]}\n"
                                     "outputs: [y]");
    shell_succeeds(folder, "mv m.om model.om2");
    try_package(folder, NULL);
}
END_TEST

START_TEST(a_queued_run_through_acl)
{
    g_autoptr(ScratchFolder) home =
        compile_dynamic_model("rows", "--input_shape='x:8,64;column:8,1'");
    g_autoptr(Runner) known = known_run_new(home, NULL);
    assert_ok(aclInit(NULL));
    assert_ok(aclrtSetDevice(0));
    fail_each_call(&(Trial){ use_acl, scratch_path(home, "model.om2"), .known = known });
    assert_ok(aclrtResetDevice(0));
    assert_ok(aclFinalize());
}
END_TEST

void add_tests(TCase *tests)
{
    add_plugin_fixtures(tests);
    tcase_add_test(tests, a_static_model_on_several_threads);
    tcase_add_test(tests, a_loop_whose_memory_grows);
    tcase_add_test(tests, a_broken_guard_in_misaligned_memory);
    tcase_add_test(tests, strings_and_sequences);
    tcase_add_test(tests, custom_operators_on_streams);
    tcase_add_test(tests, a_queued_run_through_acl);
}
