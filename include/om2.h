/* libom2: loads the packages that atc writes, and runs them.
 *
 * A model is immutable and may be shared by any number of threads. A context holds what one run
 * needs (memory and worker threads), and is used by one thread at a time. The library never prints
 * and never ends the process: a call that fails returns a status, and om2_last_error() explains it.
 *
 * Loading a package runs native code from it, like loading any shared library. The checksums
 * detect damage; they do not make a package from a stranger safe.
 */
#ifndef OM2_H
#define OM2_H

#include "om2_types.h"

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define OM2_API __attribute__((visibility("default")))

#define OM2_MAX_THREADS 256

typedef enum Om2Status {
    OM2_OK,
    OM2_BAD_ARGUMENT, /* a null pointer, a count out of range, or an unusable buffer */
    OM2_BAD_FILE,     /* the file cannot be opened or mapped */
    OM2_BAD_PACKAGE,  /* not a package, or a damaged one */
    OM2_UNSUPPORTED,  /* a later format, another CPU, or a tensor that is not dense */
    OM2_BAD_TYPE,
    OM2_BAD_SHAPE,
    OM2_BAD_DATA,     /* the run met an index out of range or an integer division by zero */
    OM2_NO_RESOURCES, /* memory or file descriptors ran out */
} Om2Status;

/* Sequences and optionals are reserved: no model takes or gives them. */
typedef enum Om2Kind { OM2_KIND_TENSOR, OM2_KIND_SEQUENCE, OM2_KIND_OPTIONAL } Om2Kind;

/* One input or output of a model. */
typedef struct Om2Port {
    const char *name; /* UTF-8; a byte of the source name that was not is spelt \xNN */
    Om2Kind kind;
    Om2Type type;
    int rank;
    int64_t shape[OM2_MAX_RANK];
    size_t bytes; /* of the dense tensor */
} Om2Port;

/* A view of the caller's memory. om2_tensor() fills one in. */
typedef struct Om2Tensor {
    Om2Kind kind;
    Om2Type type;
    int rank;
    int64_t shape[OM2_MAX_RANK];
    const int64_t *strides; /* in elements, or NULL; they must describe the dense row-major order */
    void *data;             /* aligned to the element size; may be NULL if there are no elements */
    size_t capacity;        /* bytes available at `data` */
} Om2Tensor;

typedef struct Om2Model Om2Model;
typedef struct Om2Context Om2Context;

/* The library's release, such as "0.1.0". */
OM2_API const char *om2_version(void);

/* Why the calling thread's latest failing call failed; valid until its next failing call. */
OM2_API const char *om2_last_error(void);

/* Loads a package, after checking its version, its checksums and that this CPU can run it.
 *
 * The weights stay mapped from the file, so processes share their pages. While the model is
 * loaded the file may be deleted or replaced by a rename (as atc does), but not rewritten in place.
 * On failure `*model` is NULL.
 */
OM2_API Om2Status om2_load_file(const char *path, Om2Model **model);

/* The same for a package in memory. `bytes` must stay valid and unchanged until the model and its
 * contexts are gone. If `bytes` is a multiple of 64 the weights are used in place; otherwise they
 * are copied. */
OM2_API Om2Status om2_load_memory(const void *bytes, size_t size, Om2Model **model);

/* Gives up the caller's hold on the model, which lasts until its last context is destroyed.
 * Accepts NULL. */
OM2_API void om2_unload(Om2Model *model);

/* What these return belongs to the model. A null model or an index out of range gives NULL or 0. */
OM2_API const char *om2_model_name(const Om2Model *model);
OM2_API size_t om2_input_count(const Om2Model *model);
OM2_API size_t om2_output_count(const Om2Model *model);
OM2_API const Om2Port *om2_input(const Om2Model *model, size_t index);
OM2_API const Om2Port *om2_output(const Om2Model *model, size_t index);

/* A dense tensor that fits `port`, over the `port->bytes` bytes at `data`. */
OM2_API Om2Tensor om2_tensor(const Om2Port *port, void *data);

/* The CPUs that the calling thread may use, given its affinity and any cgroup quota. */
OM2_API int om2_default_threads(void);

/* Allocates all the memory that runs need.
 *
 * `threads` counts the caller's own, up to OM2_MAX_THREADS; 0 means om2_default_threads(). Results
 * do not depend on it. Workers start with the first run that has work for them, and sleep when
 * there is none. A context that was idle during a fork() works in both processes.
 * On failure `*context` is NULL.
 */
OM2_API Om2Status om2_context_create(Om2Model *model, int threads, Om2Context **context);

/* Ends the workers and frees the memory. Accepts NULL. */
OM2_API void om2_context_destroy(Om2Context *context);

/* Runs the model once and returns when the outputs are complete.
 *
 * `inputs` and `outputs` hold one tensor per model input and output, in model order. The caller
 * owns them; no pointer is kept. Inputs are only read, and may overlap each other. An output must
 * not overlap an input or another output. Nothing is allocated or copied.
 *
 * One thread at a time may use a context. Contexts of one model share its weights and may run
 * concurrently.
 *
 * If a tensor does not fit the model, om2_last_error() names it and the outputs are untouched.
 * After OM2_BAD_DATA it names the nodes, and the outputs hold nothing of use. Either way the
 * context stays usable.
 */
OM2_API Om2Status om2_run(Om2Context *context, const Om2Tensor *inputs, Om2Tensor *outputs);

#ifdef __cplusplus
}
#endif

#endif
