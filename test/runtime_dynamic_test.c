/* libom2's API on models with open sizes. Every buffer is exactly as large as it must be, so that
 * AddressSanitizer sees any access beyond one. */
#include "runtime/workspace.h"
#include "test/support/dynamic_models.h"
#include "test/support/suite.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

/* The linker sends the runtime's calls through these (make/runtime.mk). */
static _Thread_local int allocations;

// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)
#define COUNTED(name, parameters, arguments) \
    void *__real_##name parameters;          \
    void *__wrap_##name parameters;          \
    void *__wrap_##name parameters           \
    {                                        \
        allocations++;                       \
        return __real_##name arguments;      \
    }
COUNTED(malloc, (size_t size), (size))
COUNTED(calloc, (size_t count, size_t size), (count, size))
COUNTED(realloc, (void *old, size_t size), (old, size))
COUNTED(aligned_alloc, (size_t alignment, size_t size), (alignment, size))
COUNTED(mmap, (void *at, size_t size, int access, int flags, int file, off_t offset),
        (at, size, access, flags, file, offset))
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)

typedef struct Session {
    Om2Model *model;
    Om2Context *context;
    Om2Tensor in[2], out[2];
    GPtrArray *buffers;
    int allocations; /* by the latest run */
} Session;

static Session *session_on(Om2Model *model, int threads)
{
    Session *session = g_new0(Session, 1);
    session->model = model;
    session->buffers = g_ptr_array_new_with_free_func(g_free);
    ck_assert_int_eq(om2_context_create(model, threads, &session->context), OM2_OK);
    return session;
}

/* Its context is all that holds the model. */
static Session *session_new(const char *name, const char *flags)
{
    g_autoptr(ScratchFolder) folder = compile_dynamic_model(name, flags);
    Om2Model *model;
    ck_assert_msg(om2_load_file(scratch_path(folder, "model.om2"), &model) == OM2_OK, "%s",
                  om2_last_error());
    Session *session = session_on(model, 3);
    om2_unload(model);
    return session;
}

static void session_free(Session *session)
{
    om2_context_destroy(session->context);
    g_ptr_array_unref(session->buffers);
    g_free(session);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Session, session_free)

#define SHAPE(...) ((const int64_t[OM2_MAX_RANK]){ __VA_ARGS__ })

static Om2Tensor with_memory(Session *session, Om2Tensor tensor)
{
    tensor.data = g_malloc0(tensor.capacity);
    g_ptr_array_add(session->buffers, tensor.data);
    return tensor;
}

/* Its elements count up from `first`. */
static void set_input(Session *session, size_t index, const int64_t *shape, float first)
{
    Om2Tensor *input = &session->in[index];
    *input = with_memory(session, om2_shaped_tensor(om2_input(session->model, index), shape, NULL));
    for (size_t i = 0; i < input->capacity / sizeof(float); i++)
        ((float *)input->data)[i] = first + (float)i;
}

static void set_output(Session *session, size_t index, const int64_t *shape)
{
    session->out[index] =
        with_memory(session, om2_shaped_tensor(om2_output(session->model, index), shape, NULL));
}

static void assert_runs(Session *session)
{
    allocations = 0;
    Om2Status status = om2_run(session->context, session->in, session->out);
    session->allocations = allocations;
    ck_assert_msg(status == OM2_OK, "%s", om2_last_error());
}

static void assert_refused(Session *session, Om2Status status, const char *message)
{
    ck_assert_int_eq(om2_run(session->context, session->in, session->out), status);
    assert_contains(om2_last_error(), message);
}

static void assert_shape(const Om2Tensor *tensor, int rank, const int64_t *shape)
{
    ck_assert_int_eq(tensor->rank, rank);
    for (int axis = 0; axis < rank; axis++)
        ck_assert_int_eq(tensor->shape[axis], shape[axis]);
}

static void set_rows(Session *session, int64_t batch)
{
    set_input(session, 0, SHAPE(batch, 64), 0);
    set_input(session, 1, SHAPE(batch, 1), 5);
    for (int64_t i = 0; i < batch * 64; i++)
        ((float *)session->in[0].data)[i] = (float)(i % 2);
}

static void assert_rows_run(Session *session, int64_t batch)
{
    set_rows(session, batch);
    assert_runs(session);
    assert_shape(&session->out[0], 2, SHAPE(batch, 3));
    const float *y = session->out[0].data;
    int wrong = 0;
    for (int64_t row = 0; row < batch; row++) {
        for (int column = 0; column < 3; column++)
            wrong += y[row * 3 + column] != (float)((32 + 64 * (5 + row)) * (column + 1));
    }
    ck_assert_int_eq(wrong, 0);
}

START_TEST(one_package_takes_any_size)
{
    g_autoptr(Session) session = session_new("rows", "");
    const Om2Port *x = om2_input(session->model, 0), *column = om2_input(session->model, 1);
    ck_assert_int_eq(x->shape[0], OM2_OPEN);
    ck_assert_uint_eq(x->bytes, 0);
    ck_assert_str_eq(x->open[0].label, "batch");
    ck_assert_int_eq(x->open[0].symbol, column->open[0].symbol);

    const int64_t batches[] = { 1, 7, 0, 5000, 33 };
    for (size_t i = 0; i < G_N_ELEMENTS(batches); i++) {
        session->out[0] = (Om2Tensor){ 0 };
        assert_rows_run(session, batches[i]);
        ck_assert_int_eq(session->out[0].type, OM2_F32);
        ck_assert_uint_eq(session->out[0].capacity, (size_t)batches[i] * 3 * sizeof(float));

        set_output(session, 0, SHAPE(batches[i], 3));
        void *own = session->out[0].data;
        assert_rows_run(session, batches[i]);
        ck_assert(session->out[0].data == own || batches[i] == 0);
    }
}
END_TEST

START_TEST(a_size_that_does_not_fit_is_named)
{
    g_autoptr(Session) session = session_new("rows", "--input_shape='x:2~8,64'");
    ck_assert_int_eq(om2_input(session->model, 0)->open[0].low, 2);
    ck_assert_int_eq(om2_input(session->model, 0)->open[0].high, 8);
    set_rows(session, 9);
    assert_refused(session, OM2_BAD_SHAPE,
                   "input 0 \"x\": dimension 0 (batch) is 9, but must be 2 to 8");
    set_rows(session, 1);
    assert_refused(session, OM2_BAD_SHAPE, "is 1, but must be 2 to 8");

    set_rows(session, 4);
    session->in[1].shape[0] = 3;
    assert_refused(session, OM2_BAD_SHAPE,
                   "input 1 \"column\": dimension 0 (batch) is 3, but must equal dimension 0 of "
                   "input 0 \"x\", which is 4");
    set_rows(session, 4);
    session->in[0].shape[1] = 63;
    assert_refused(session, OM2_BAD_SHAPE, "the model has f32[batch,64]: dimension 1 must be 64");
    set_rows(session, 4);
    session->in[0].shape[0] = session->in[1].shape[0] = 5;
    assert_refused(session, OM2_BAD_ARGUMENT,
                   "its capacity is 1024 bytes, but f32[5,64] needs 1280");

    assert_rows_run(session, 2);
    assert_rows_run(session, 8);
}
END_TEST

START_TEST(negative_and_absurd_sizes_are_errors)
{
    g_autoptr(Session) session = session_new("rows", "");
    set_rows(session, 1);
    session->in[0].shape[0] = OM2_OPEN;
    assert_refused(session, OM2_BAD_SHAPE, "dimension 0 (batch) is -1, but must be");
    session->in[0].shape[0] = INT64_MAX / 2;
    assert_refused(session, OM2_BAD_SHAPE, "input 0 \"x\"");
    ck_assert_uint_eq(
        om2_shaped_tensor(om2_input(session->model, 0), SHAPE(INT64_MAX, 64), NULL).capacity, 0);
    assert_rows_run(session, 1);
}
END_TEST

START_TEST(a_shape_that_is_no_gear_lists_the_gears)
{
    g_autoptr(Session) session =
        session_new("rows", "--input_shape='x:-1,64;column:-1,1' --dynamic_batch_size=1,4,16");
    ck_assert_uint_eq(om2_gear_count(session->model), 3);
    ck_assert_int_eq(om2_gear_shape(session->model, 1, 0)[0], 4);
    ck_assert_ptr_null(om2_gear_shape(session->model, 3, 0));
    set_rows(session, 2);
    assert_refused(session, OM2_BAD_SHAPE, "match no gear: input 0 \"x\" is [2,64]");
    assert_contains(om2_last_error(), "[16,64] with [16,1]; [4,64] with [4,1]; [1,64] with [1,1]");
    assert_rows_run(session, 16);
    assert_rows_run(session, 1);
    assert_rows_run(session, 4);
}
END_TEST

START_TEST(a_broken_guard_names_the_node_and_the_dimensions)
{
    g_autoptr(Session) session = session_new("join", "");
    set_input(session, 0, SHAPE(1, 5), 0);
    set_input(session, 1, SHAPE(1, 3), 5);
    assert_refused(session, OM2_BAD_SHAPE, "node \"join\" (Concat): ");
    assert_contains(om2_last_error(), "(wide = broad)");
    assert_contains(om2_last_error(), "wide is 5: dimension 1 of input 0 \"top\"");
    assert_contains(om2_last_error(), "broad is 3: dimension 1 of input 1 \"bottom\"");
    ck_assert_ptr_null(session->out[0].data);
    ck_assert_int_eq(om2_output_shapes(session->context, session->in, session->out), OM2_BAD_SHAPE);

    set_input(session, 1, SHAPE(1, 5), 5);
    assert_runs(session);
    ck_assert_float_eq(((float *)session->out[0].data)[9], 9);
}
END_TEST

START_TEST(output_shapes_need_no_data)
{
    g_autoptr(Session) session = session_new("decoder", "");
    session->in[0] = om2_shaped_tensor(om2_input(session->model, 0), SHAPE(3, 2, 10, 4), NULL);
    session->in[1] = om2_shaped_tensor(om2_input(session->model, 1), SHAPE(3, 2, 5, 4), NULL);
    ck_assert_int_eq(om2_output_shapes(session->context, session->in, session->out), OM2_OK);
    assert_shape(&session->out[0], 4, SHAPE(3, 2, 15, 4));
    assert_shape(&session->out[1], 4, SHAPE(3, 2, 1, 4));
    ck_assert_int_eq(session->out[0].type, OM2_F32);
    ck_assert_ptr_null(session->out[0].data);
}
END_TEST

START_TEST(a_small_buffer_learns_the_shape_that_it_needs)
{
    g_autoptr(Session) session = session_new("rows", "");
    set_output(session, 0, SHAPE(6, 3));
    set_rows(session, 7);
    assert_refused(session, OM2_SMALL_BUFFER,
                   "output 0 \"y\": its capacity is 72 bytes, but f32[7,3] needs 84");
    assert_shape(&session->out[0], 2, SHAPE(7, 3));
    assert_rows_run(session, 5);

    session->out[0] = om2_tensor(om2_output(session->model, 0), session->in[0].data);
    session->out[0].capacity = session->in[0].capacity;
    assert_refused(session, OM2_BAD_ARGUMENT, "overlaps");
}
END_TEST

static int allocations_for(Session *session, int64_t rows)
{
    set_input(session, 0, SHAPE(rows, 64), 0);
    assert_runs(session);
    const int64_t *order = session->out[0].data;
    ck_assert_int_eq(order[0], rows - 1);
    ck_assert_int_eq(order[rows * 64 - 1], 0);
    return session->allocations;
}

START_TEST(memory_grows_only_for_a_larger_shape)
{
    g_autoptr(Session) session = session_new("ranks", "");
    set_output(session, 0, SHAPE(3000, 64));
    if (_i)
        session->out[0] = (Om2Tensor){ 0 };
    ck_assert_int_gt(allocations_for(session, 200), 0);
    ck_assert_int_eq(allocations_for(session, 200), 0);
    ck_assert_int_eq(allocations_for(session, 3), 0);
    ck_assert_int_gt(allocations_for(session, 3000), 0);
    ck_assert_int_eq(allocations_for(session, 200), 0);
    ck_assert_int_eq(allocations_for(session, 3000), 0);
}
END_TEST

/* A token's elements are 1000 * its row + its position, where a row is one head of one batch. */
static void set_tokens(Session *session, int64_t batch, int64_t first, int64_t count)
{
    set_input(session, 1, SHAPE(batch, 2, count, 4), 0);
    for (int64_t i = 0; i < batch * 2 * count * 4; i++) {
        int64_t row = i / 4 / count, position = first + i / 4 % count;
        ((float *)session->in[1].data)[i] = (float)(1000 * row + position);
    }
}

static void assert_decoded(const Session *session, int64_t batch, int64_t length)
{
    const Om2Tensor *present = &session->out[0];
    assert_shape(present, 4, SHAPE(batch, 2, length, 4));
    int64_t stride = present->strides[1] ? present->strides[1] : length * 4;
    int64_t positions = length * (length - 1) / 2;
    const float *entries = present->data, *totals = session->out[1].data;
    for (int64_t row = 0; row < batch * 2; row++) {
        for (int64_t i = 0; i < length; i++)
            ck_assert_float_eq(entries[row * stride + i * 4 + 3], (float)(1000 * row + i));
        ck_assert_float_eq(totals[row * 4], (float)(1000 * row * length + positions));
    }
}

static void decode(Session *session, int64_t batch, int64_t count)
{
    int64_t length = session->out[0].shape[2];
    session->in[0] = session->out[0];
    set_tokens(session, batch, length, count);
    assert_runs(session);
    assert_decoded(session, batch, length + count);
}

START_TEST(a_bound_cache_grows_in_place_until_it_is_full)
{
    int64_t batch = _i;
    g_autoptr(Session) session = session_new("decoder", "");
    ck_assert_uint_eq(om2_cache_count(session->model), 1);
    ck_assert_int_eq(om2_cache(session->model, 0)->axis, 2);
    ck_assert_ptr_null(om2_cache(session->model, 1));
    session->out[0] = with_memory(session, om2_cache_tensor(session->model, 0, batch, 8, NULL));
    void *memory = session->out[0].data;
    decode(session, batch, 3);
    for (int step = 0; step < 4; step++) {
        decode(session, batch, 1);
        ck_assert_int_eq(session->allocations, 0);
    }
    ck_assert_ptr_eq(session->out[0].data, memory);

    session->in[0] = session->out[0];
    set_tokens(session, batch, 7, 2);
    assert_refused(session, OM2_SMALL_BUFFER, "output 0 \"present\": the cache is full");
    decode(session, batch, 1);

    session->out[0].shape[2] = 2;
    decode(session, batch, 5);
}
END_TEST

/* The old entries lie in pages that a write would fault on. */
START_TEST(a_bound_cache_is_not_copied)
{
    g_autoptr(Session) session = session_new("decoder", "");
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    int64_t per_page = (int64_t)(page / (4 * sizeof(float)));
    char *memory = mmap(NULL, 4 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    session->out[0] = om2_cache_tensor(session->model, 0, 1, 2 * per_page, memory);
    decode(session, 1, per_page);
    ck_assert_int_eq(mprotect(memory, page, PROT_READ), 0);
    ck_assert_int_eq(mprotect(memory + 2 * page, page, PROT_READ), 0);
    decode(session, 1, 1);
    decode(session, 1, 2);
    munmap(memory, 4 * page);
}
END_TEST

START_TEST(a_cache_need_not_be_bound)
{
    g_autoptr(Session) session = session_new("decoder", "");
    set_input(session, 0, SHAPE(2, 2, 0, 4), 0);
    set_tokens(session, 2, 0, 2);
    assert_runs(session);
    /* The context's result is the next run's input, while both of its blocks have to grow. */
    for (int step = 0; step < 6; step++)
        decode(session, 2, 30);

    /* Into a cache with room to spare, and out of it. */
    session->in[0] = session->out[0];
    session->out[0] = with_memory(session, om2_cache_tensor(session->model, 0, 2, 200, NULL));
    set_tokens(session, 2, 182, 1);
    assert_runs(session);
    assert_decoded(session, 2, 183);
    session->in[0] = session->out[0];
    set_output(session, 0, SHAPE(2, 2, 184, 4));
    set_tokens(session, 2, 183, 1);
    assert_runs(session);
    assert_decoded(session, 2, 184);

    session->in[0] = session->out[0];
    assert_refused(session, OM2_BAD_ARGUMENT, "is dense and so cannot grow");
}
END_TEST

static void assert_counts(Session *session, int64_t limit)
{
    *(int64_t *)session->in[0].data = limit;
    assert_runs(session);
    assert_shape(&session->out[0], 1, SHAPE(limit));
    assert_shape(&session->out[1], 1, SHAPE(limit));
    const int64_t *numbers = session->out[0].data, *totals = session->out[1].data;
    int wrong = 0;
    for (int64_t i = 0; i < limit; i++)
        wrong += numbers[i] != i || totals[i] != i * (i + 1) / 2;
    ck_assert_int_eq(wrong, 0);
}

START_TEST(sizes_may_depend_on_data)
{
    g_autoptr(Session) session = session_new("count", "");
    int64_t limit = 0;
    session->in[0] = om2_tensor(om2_input(session->model, 0), &limit);
    ck_assert_int_eq(om2_output_shapes(session->context, session->in, session->out), OM2_OK);
    assert_shape(&session->out[0], 1, SHAPE(OM2_OPEN));
    assert_shape(&session->out[1], 1, SHAPE(OM2_OPEN));

    assert_counts(session, 0);
    assert_counts(session, 3);
    assert_counts(session, 50001);
    ck_assert_int_gt(session->allocations, 0);
    assert_counts(session, 50001);
    ck_assert_int_eq(session->allocations, 0);
    assert_counts(session, 4);
    ck_assert_int_eq(session->allocations, 0);

    limit = -1;
    assert_refused(session, OM2_BAD_SHAPE, "node \"size\"");
    assert_contains(om2_last_error(), "count is -1, but must be 0 to 1000000");

    /* One failed run tells both shapes. */
    set_output(session, 0, SHAPE(2));
    set_output(session, 1, SHAPE(2));
    limit = 9;
    assert_refused(session, OM2_SMALL_BUFFER, "output 0 \"numbers\"");
    set_output(session, 0, SHAPE(session->out[0].shape[0]));
    set_output(session, 1, SHAPE(session->out[1].shape[0]));
    assert_counts(session, 9);
}
END_TEST

START_TEST(a_slot_keeps_what_it_is_told_to)
{
    Workspace workspace;
    Failure failure;
    ck_assert(workspace_init(&workspace, &(ModelMeta){ .slot_count = 2 }, 1, &failure));
    memcpy(workspace_reserve(&workspace, 1, 4, 0, &failure), "abc", 4);
    ck_assert_ptr_nonnull(workspace_reserve(&workspace, 0, 0, 0, &failure));
    const char *grown = workspace_reserve(&workspace, 1, 1 << 20, 4, &failure);
    ck_assert_str_eq(grown, "abc");

    const int64_t absurd[] = { -1, (int64_t)1 << 50, INT64_MAX };
    for (size_t i = 0; i < G_N_ELEMENTS(absurd); i++) {
        ck_assert_ptr_null(workspace_reserve(&workspace, 1, absurd[i], 4, &failure));
        ck_assert_int_eq(failure.status, OM2_NO_RESOURCES);
    }
    ck_assert_ptr_eq(workspace_reserve(&workspace, 1, 8, 4, &failure), grown);
    ck_assert_str_eq(grown, "abc");
    workspace_clear(&workspace);
}
END_TEST

static void *run_many_sizes(void *model)
{
    g_autoptr(Session) session = session_on(model, 2);
    for (int64_t batch = 1; batch < 6000; batch = batch * 3 + 1)
        assert_rows_run(session, batch);
    return NULL;
}

START_TEST(contexts_grow_concurrently)
{
    g_autoptr(Session) session = session_new("rows", "");
    pthread_t threads[3];
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, run_many_sizes, session->model), 0);
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        pthread_join(threads[i], NULL);
}
END_TEST

static void *cancel_soon(void *context)
{
    g_usleep(20000);
    om2_cancel(context);
    return NULL;
}

START_TEST(another_thread_cancels_a_loop_that_never_ends)
{
    g_autoptr(Session) session = session_new("endless", "");
    bool goes_on = true;
    session->in[0] = om2_tensor(om2_input(session->model, 0), &goes_on);
    set_input(session, 1, SHAPE(2), 3);
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, cancel_soon, session->context), 0);
    assert_refused(session, OM2_CANCELLED, "the run was cancelled");
    pthread_join(thread, NULL);

    goes_on = false;
    assert_refused(session, OM2_CANCELLED, "om2_resume()");
    om2_resume(session->context);
    assert_runs(session);
    ck_assert_float_eq(((float *)session->out[0].data)[1], -4);
}
END_TEST

typedef struct Countdown {
    Om2Context *context;
    int tasks_left;
} Countdown;

static void count_down(void *argument, G_GNUC_UNUSED size_t task,
                       G_GNUC_UNUSED const int64_t *sizes)
{
    Countdown *countdown = argument;
    if (--countdown->tasks_left == 0)
        om2_cancel(countdown->context);
}

START_TEST(a_cancelled_run_starts_no_further_task)
{
    g_autoptr(Session) session = session_new("count", "");
    session->in[0] = om2_tensor(om2_input(session->model, 0), &(int64_t){ 100 });
    for (int tasks = 1; tasks < 12; tasks++) {
        Countdown countdown = { session->context, tasks };
        om2_observe(session->context, count_down, &countdown);
        assert_refused(session, OM2_CANCELLED, "cancelled");
        ck_assert_int_eq(countdown.tasks_left, 0);
        om2_resume(session->context);
    }
    om2_observe(session->context, NULL, NULL);
    assert_runs(session);
    ck_assert_int_eq(((int64_t *)session->out[1].data)[99], 99 * 100 / 2);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, one_package_takes_any_size);
    tcase_add_test(tests, a_size_that_does_not_fit_is_named);
    tcase_add_test(tests, negative_and_absurd_sizes_are_errors);
    tcase_add_test(tests, a_shape_that_is_no_gear_lists_the_gears);
    tcase_add_test(tests, a_broken_guard_names_the_node_and_the_dimensions);
    tcase_add_test(tests, output_shapes_need_no_data);
    tcase_add_test(tests, a_small_buffer_learns_the_shape_that_it_needs);
    tcase_add_loop_test(tests, memory_grows_only_for_a_larger_shape, 0, 2);
    tcase_add_loop_test(tests, a_bound_cache_grows_in_place_until_it_is_full, 1, 3);
    tcase_add_test(tests, a_bound_cache_is_not_copied);
    tcase_add_test(tests, a_cache_need_not_be_bound);
    tcase_add_test(tests, sizes_may_depend_on_data);
    tcase_add_test(tests, a_slot_keeps_what_it_is_told_to);
    tcase_add_test(tests, contexts_grow_concurrently);
    tcase_add_test(tests, another_thread_cancels_a_loop_that_never_ends);
    tcase_add_test(tests, a_cancelled_run_starts_no_further_task);
}
