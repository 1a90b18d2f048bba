/* ONNX Runtime, through its C API, with its defaults: all graph optimisations, spinning workers.
 *
 * The wheel has no header. The API is a table of functions that only ever grows at its end, so the
 * few that we need are declared here by their positions in it.
 */
#include "bench/engine.h"

#include <err.h>
#include <stdlib.h>

enum { API_VERSION = 17, LOG_FATAL_ONLY = 4, ARENA_ALLOCATOR = 1, DEFAULT_MEMORY = 0 };

typedef struct Status Status; /* NULL is success */
typedef struct Environment Environment;
typedef struct Options Options;
typedef struct Session Session;
typedef struct Memory Memory;
typedef struct Value Value;
typedef struct Binding Binding;

typedef void (*Entry)(void);

typedef struct ApiBase {
    const Entry *(*get_api)(uint32_t version);
} ApiBase;

const ApiBase *OrtGetApiBase(void);

static const Entry *api;

#define ENTRY(position, ...) ((Status * (*)(__VA_ARGS__)) api[position])
#define GetErrorMessage ((const char *(*)(const Status *))api[2])
#define CreateEnv ENTRY(3, int, const char *, Environment **)
#define CreateSession ENTRY(7, const Environment *, const char *, const Options *, Session **)
#define CreateSessionOptions ENTRY(10, Options **)
#define SetIntraOpNumThreads ENTRY(24, Options *, int)
#define RegisterCustomOpsLibrary ENTRY(29, Options *, const char *, void **)
#define CreateTensorWithDataAsOrtValue \
    ENTRY(49, const Memory *, void *, size_t, const int64_t *, size_t, int, Value **)
#define CreateCpuMemoryInfo ENTRY(69, int, int, Memory **)
#define RunWithBinding ENTRY(133, Session *, const void *, const Binding *)
#define CreateIoBinding ENTRY(134, Session *, Binding **)
#define BindInput ENTRY(136, Binding *, const char *, const Value *)
#define BindOutput ENTRY(137, Binding *, const char *, const Value *)

static Session *session;
static Binding *binding;

static void check(const Status *status)
{
    if (status)
        errx(EXIT_FAILURE, "%s", GetErrorMessage(status));
}

static Value *value_over(const Memory *memory, const Buffer *buffer)
{
    Value *value;
    /* Like ours, its element types are numbered as in ONNX. */
    check(CreateTensorWithDataAsOrtValue(memory, buffer->data, buffer->bytes, buffer->shape,
                                         (size_t)buffer->rank, (int)buffer->type, &value));
    return value;
}

void engine_prepare(const Workload *workload)
{
    /* Otherwise the library starts a thread that sends usage reports over the network. */
    setenv("ORT_DISABLE_TELEMETRY", "1", 1);
    api = OrtGetApiBase()->get_api(API_VERSION);
    if (!api)
        errx(EXIT_FAILURE, "the library lacks version %d of the C API", API_VERSION);

    Environment *environment;
    Options *options;
    check(CreateEnv(LOG_FATAL_ONLY, "bench", &environment));
    check(CreateSessionOptions(&options));
    check(SetIntraOpNumThreads(options, workload->threads));
    const char *custom_ops = getenv("BENCH_CUSTOM_OPS");
    void *library;
    if (custom_ops)
        check(RegisterCustomOpsLibrary(options, custom_ops, &library));
    check(CreateSession(environment, workload->model_path, options, &session));

    Memory *memory;
    check(CreateCpuMemoryInfo(ARENA_ALLOCATOR, DEFAULT_MEMORY, &memory));
    check(CreateIoBinding(session, &binding));
    for (size_t i = 0; i < workload->input_count; i++) {
        const Buffer *input = &workload->inputs[i];
        check(BindInput(binding, input->name, value_over(memory, input)));
    }
    for (size_t i = 0; i < workload->output_count; i++) {
        const Buffer *output = &workload->outputs[i];
        check(BindOutput(binding, output->name, value_over(memory, output)));
    }
}

void engine_run(void)
{
    check(RunWithBinding(session, NULL, binding));
}
