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

/* A program may also have these from the header that `atc --emit=c` writes. */
#ifndef OM2_COMMON_TYPES
#define OM2_COMMON_TYPES

typedef enum Om2Status {
    OM2_OK,
    OM2_BAD_ARGUMENT, /* a null pointer, a count out of range, or an unusable buffer */
    OM2_BAD_FILE,     /* the file cannot be opened or mapped */
    OM2_BAD_PACKAGE,  /* not a package, or a damaged one */
    OM2_UNSUPPORTED,  /* a later format, another CPU, or a tensor that is not dense */
    OM2_BAD_TYPE,
    OM2_BAD_SHAPE,    /* a size is out of range, is no gear, or breaks a condition of the model */
    OM2_BAD_DATA,     /* the run met an index out of range or an integer division by zero */
    OM2_NO_RESOURCES, /* memory or file descriptors ran out */
    OM2_SMALL_BUFFER, /* an output does not fit its buffer, or a cache is full */
    OM2_OPERATOR_FAILED, /* a custom operator did, or broke its contract */
    OM2_CANCELLED,       /* by om2_cancel() */
} Om2Status;

typedef enum Om2Kind {
    OM2_KIND_TENSOR,
    OM2_KIND_SEQUENCE, /* `data` holds shape[0] Om2Tensors, each a dense tensor */
    OM2_KIND_NONE,     /* what an optional port takes or gives when it is empty */
} Om2Kind;

/* In a shape, a size that is not known until a run. */
#define OM2_OPEN (-1)
/* The rank of a port whose sequence may hold tensors of any rank. */
#define OM2_ANY_RANK (-1)

typedef struct Om2Dimension {
    const char *label; /* its name or formula, for people */
    int64_t low, high; /* inclusive; 0 and INT64_MAX if nothing limits it, and for an output */
    int symbol;        /* inputs' dimensions with the same symbol must be equal; -1 for an output */
} Om2Dimension;

/* One input or output of a model. The type and shape of a sequence are those of its elements. */
typedef struct Om2Port {
    const char *name; /* UTF-8; a byte of the source name that was not is spelt \xNN */
    Om2Kind kind;
    Om2Type type;
    int rank;
    int64_t shape[OM2_MAX_RANK];
    size_t bytes; /* of the dense tensor; 0 if a dimension is open, and for a sequence */
    Om2Dimension open[OM2_MAX_RANK]; /* describes the axes on which `shape` is OM2_OPEN */
    int is_optional;
    /* Unless this is 0, a run has done with the input once an observer hears of this task or a
     * later one. */
    size_t spent_after;
} Om2Port;

/* An output that is an input with more entries along one axis, such as a decoder's keys. */
typedef struct Om2Cache {
    size_t input;
    size_t output;
    int axis;
} Om2Cache;

/* A view of memory, which may be copied freely. om2_tensor() and its relatives fill one in. */
typedef struct Om2Tensor {
    Om2Kind kind;
    Om2Type type;
    int rank;
    int64_t shape[OM2_MAX_RANK];
    /* In elements; all zero means dense and row-major. Others must describe that same order, except
     * that a cache may have room to spare along the axis on which it grows. */
    int64_t strides[OM2_MAX_RANK];
    void *data;       /* aligned to the element size; may be NULL if there are no elements */
    size_t capacity;  /* bytes available at `data` */
    const void *lent; /* om2_run() sets this equal to `data` if that is a context's memory */
} Om2Tensor;

typedef struct Om2Model Om2Model;
typedef struct Om2Context Om2Context;

#endif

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
OM2_API size_t om2_cache_count(const Om2Model *model);
OM2_API const Om2Cache *om2_cache(const Om2Model *model, size_t index);
/* One of those that docs/package.md lists, or NULL. */
OM2_API const char *om2_attribute(const Om2Model *model, const char *name);
/* The names of those that the model has, counting from 0. */
OM2_API const char *om2_attribute_name(const Om2Model *model, size_t index);
/* A model that has gears takes only those sets of input shapes. The largest comes first. */
OM2_API size_t om2_gear_count(const Om2Model *model);
OM2_API const int64_t *om2_gear_shape(const Om2Model *model, size_t gear, size_t input);

/* A dense tensor of the port's shape, over the `port->bytes` bytes at `data`. If the port is an
 * output with open dimensions, pass NULL or set `capacity` afterwards. */
OM2_API Om2Tensor om2_tensor(const Om2Port *port, void *data);

/* The same with the `port->rank` sizes in `shape`. Its `capacity` is the bytes that it needs, so
 * `data` may be allocated afterwards; that is 0 if a size is negative or the count is absurd. */
OM2_API Om2Tensor om2_shaped_tensor(const Om2Port *port, const int64_t *shape, void *data);

/* A sequence of `length` tensors, which the two functions above can make from the same port. */
OM2_API Om2Tensor om2_sequence(const Om2Port *port, int64_t length, Om2Tensor *elements);

/* An empty tensor for cache `index`, with room for `max_length` entries along its axis. Any other
 * open dimension is `batch`. `capacity` is as above. A decoder then copies nothing for each token:
 *
 *     const Om2Cache *cache = om2_cache(model, i);
 *     outputs[cache->output] = om2_cache_tensor(model, i, 1, 1024, NULL);
 *     outputs[cache->output].data = malloc(outputs[cache->output].capacity);
 *     while (...) {
 *         inputs[cache->input] = outputs[cache->output];
 *         om2_run(context, inputs, outputs);
 *     }
 *
 * To forget the latest entries, or all of them, lower the input's shape[cache->axis].
 */
OM2_API Om2Tensor om2_cache_tensor(const Om2Model *model, size_t index, int64_t batch,
                                   int64_t max_length, void *data);

/* The CPUs that the calling thread may use, given its affinity and any cgroup quota. */
OM2_API int om2_default_threads(void);

/* Allocates the memory that a static model's runs need. A dynamic model's comes with its runs, and
 * only grows: a run whose sizes the context has met before allocates nothing.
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
 * owns them; no pointer is kept. An input may have any shape that fits its port. Inputs are only
 * read, and may overlap each other.
 *
 * The run fills in each output's type, rank and shape. An output's type may come as OM2_NO_TYPE;
 * if not, it and the dimensions that are not open must be the port's. Its memory is one of these:
 *
 * - The caller's. It must not overlap an input or another output; if the port has open dimensions,
 *   that goes for its whole `capacity`.
 * - The context's, if `data` is NULL, as in a zeroed tensor. The result is dense, and is valid
 *   until the context is destroyed or runs again. It may be an input of that next run. Passed as an
 *   output again, however much later, it counts as NULL.
 * - That of the input which it extends, if the two are a cache and have the same `data` and
 *   `strides`. Only the new entries are written.
 *
 * A sequence that is an output is always the context's, and so are the characters of strings.
 *
 * One thread at a time may use a context. Contexts of one model share its weights and may run
 * concurrently.
 *
 * After a failure om2_last_error() names the tensor and dimension, or the node. The inputs, caches
 * included, are intact and the context stays usable. The output tensors are as they were, but
 * their elements are of no use unless it was a tensor that did not fit its port. The exception is
 * OM2_SMALL_BUFFER for a buffer other than a bound cache: each output then has the shape it needs.
 */
OM2_API Om2Status om2_run(Om2Context *context, const Om2Tensor *inputs, Om2Tensor *outputs);

/* Makes the context's current run, and every later one, fail with OM2_CANCELLED until om2_resume().
 * So a cancellation is never lost, whether it comes just before a run or during it. The run stops
 * after the task that it is in, and the queued work of custom operators.
 *
 * Any thread, signal handler or observer may call these two. They do not wait, and accept NULL.
 */
OM2_API void om2_cancel(Om2Context *context);
OM2_API void om2_resume(Om2Context *context);

/* Fills in each output's type, rank and shape without running the model, with OM2_OPEN where a size
 * depends on the inputs' values. Only the inputs' types and shapes are read, so it gives
 * OM2_UNSUPPORTED for a model that takes sequences, optionals or strings. */
OM2_API Om2Status om2_output_shapes(Om2Context *context, const Om2Tensor *inputs,
                                    Om2Tensor *outputs);

/* `task` and the model's symbols, whose current values are in `sizes`, are numbered as
 * `om2 inspect --json` lists them. */
typedef void Om2Observer(void *user_data, size_t task, const int64_t *sizes);

/* For profilers: later runs call `observer` each time that a task finishes, on the thread that
 * called om2_run(). It must not use the context. NULL turns this off. */
OM2_API void om2_observe(Om2Context *context, Om2Observer *observer, void *user_data);

/* What a context has done for custom device operators so far (docs/custom-operators.md). */
typedef struct Om2CustomCounts {
    uint64_t recordings;        /* of a node's launches */
    uint64_t refreshes;         /* of a node's argument blocks, after its tensors moved */
    uint64_t copied_bytes;      /* to and from fixed buffers */
    uint64_t extra_pools;       /* for blocks that did not fit their node's own segment */
    uint64_t framework_streams; /* those in use, counting the calling thread */
    uint64_t attached_streams;
} Om2CustomCounts;

OM2_API Om2CustomCounts om2_custom_counts(const Om2Context *context);

#ifdef __cplusplus
}
#endif

#endif
