/* Caches that grow in place, and those that are not bound. */
#include "test/support/dynamic_session.h"
#include "test/support/suite.h"

#include <sys/mman.h>
#include <unistd.h>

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

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_bound_cache_grows_in_place_until_it_is_full, 1, 3);
    tcase_add_test(tests, a_bound_cache_is_not_copied);
    tcase_add_test(tests, a_cache_need_not_be_bound);
}
