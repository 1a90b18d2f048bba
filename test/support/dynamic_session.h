/* A context on one of the dynamic models, with its buffers. Every buffer is exactly as large as it
 * must be, so that AddressSanitizer sees any access beyond one.
 *
 * It counts the runtime's allocations, for which make/runtime.mk must list the test. */
#ifndef TEST_SUPPORT_DYNAMIC_SESSION_H
#define TEST_SUPPORT_DYNAMIC_SESSION_H

#include "om2.h"
#include "test/support/dynamic_models.h"

typedef struct Session {
    Om2Model *model;
    Om2Context *context;
    Om2Tensor in[2], out[2];
    GPtrArray *buffers;
    int allocations; /* by the latest run */
} Session;

#define SHAPE(...) ((const int64_t[OM2_MAX_RANK]){ __VA_ARGS__ })

Session *session_on(Om2Model *model, int threads);
/* Its context is all that holds the model. */
Session *session_new(const char *name, const char *flags);
void session_free(Session *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Session, session_free)

Om2Tensor with_memory(Session *session, Om2Tensor tensor);
/* Its elements count up from `first`. */
void set_input(Session *session, size_t index, const int64_t *shape, float first);
void set_output(Session *session, size_t index, const int64_t *shape);

void assert_runs(Session *session);
void assert_refused(Session *session, Om2Status status, const char *message);
void assert_shape(const Om2Tensor *tensor, int rank, const int64_t *shape);

#endif
