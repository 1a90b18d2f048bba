#include "test/support/dynamic_session.h"

#include <sys/types.h>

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

Session *session_on(Om2Model *model, int threads)
{
    Session *session = g_new0(Session, 1);
    session->model = model;
    session->buffers = g_ptr_array_new_with_free_func(g_free);
    ck_assert_int_eq(om2_context_create(model, threads, &session->context), OM2_OK);
    return session;
}

Session *session_new(const char *name, const char *flags)
{
    g_autoptr(ScratchFolder) folder = compile_dynamic_model(name, flags);
    Om2Model *model;
    ck_assert_msg(om2_load_file(scratch_path(folder, "model.om2"), &model) == OM2_OK, "%s",
                  om2_last_error());
    Session *session = session_on(model, 3);
    om2_unload(model);
    return session;
}

void session_free(Session *session)
{
    om2_context_destroy(session->context);
    g_ptr_array_unref(session->buffers);
    g_free(session);
}

Om2Tensor with_memory(Session *session, Om2Tensor tensor)
{
    tensor.data = g_malloc0(tensor.capacity);
    g_ptr_array_add(session->buffers, tensor.data);
    return tensor;
}

void set_input(Session *session, size_t index, const int64_t *shape, float first)
{
    Om2Tensor *input = &session->in[index];
    *input = with_memory(session, om2_shaped_tensor(om2_input(session->model, index), shape, NULL));
    for (size_t i = 0; i < input->capacity / sizeof(float); i++)
        ((float *)input->data)[i] = first + (float)i;
}

void set_output(Session *session, size_t index, const int64_t *shape)
{
    session->out[index] =
        with_memory(session, om2_shaped_tensor(om2_output(session->model, index), shape, NULL));
}

void assert_runs(Session *session)
{
    allocations = 0;
    Om2Status status = om2_run(session->context, session->in, session->out);
    session->allocations = allocations;
    ck_assert_msg(status == OM2_OK, "%s", om2_last_error());
}

void assert_refused(Session *session, Om2Status status, const char *message)
{
    ck_assert_int_eq(om2_run(session->context, session->in, session->out), status);
    assert_contains(om2_last_error(), message);
}

void assert_shape(const Om2Tensor *tensor, int rank, const int64_t *shape)
{
    ck_assert_int_eq(tensor->rank, rank);
    for (int axis = 0; axis < rank; axis++)
        ck_assert_int_eq(tensor->shape[axis], shape[axis]);
}
