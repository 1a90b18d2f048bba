/* The same operator through ONNX Runtime's C API, declared by position as in engine_onnxruntime.c.
 *
 * It knows its shape, and so spares ONNX Runtime the query that a real operator would make.
 */
#include "bench/custom_ops.h"

#include <stddef.h>

enum { API_VERSION = 8, FLOAT = 1, REQUIRED = 0 };

typedef struct Status Status;
typedef void (*Entry)(void);

typedef struct ApiBase {
    const Entry *(*get_api)(uint32_t version);
} ApiBase;

/* OrtCustomOp, as version 8 has it. */
typedef struct Operator Operator;
struct Operator {
    uint32_t version;
    void *(*create_kernel)(const Operator *, const void *api, const void *info);
    const char *(*name)(const Operator *);
    const char *(*provider)(const Operator *);
    int (*input_type)(const Operator *, size_t index);
    size_t (*input_count)(const Operator *);
    int (*output_type)(const Operator *, size_t index);
    size_t (*output_count)(const Operator *);
    void (*compute)(void *kernel, void *context);
    void (*destroy_kernel)(void *kernel);
    int (*input_characteristic)(const Operator *, size_t index);
    int (*output_characteristic)(const Operator *, size_t index);
};

static const Entry *api;

#define ENTRY(position, ...) ((Status * (*)(__VA_ARGS__)) api[position])
#define CreateCustomOpDomain ENTRY(26, const char *, void **)
#define CustomOpDomain_Add ENTRY(27, void *, const Operator *)
#define AddCustomOpDomain ENTRY(28, void *, void *)
#define GetTensorMutableData ENTRY(51, void *, float **)
#define KernelContext_GetInput ENTRY(90, const void *, size_t, void **)
#define KernelContext_GetOutput ENTRY(91, void *, size_t, const int64_t *, size_t, void **)

static void *create_kernel(const Operator *op, const void *table, const void *info)
{
    (void)table, (void)info;
    return (void *)op;
}

static const char *name(const Operator *op)
{
    (void)op;
    return "OnHost";
}

static const char *provider(const Operator *op)
{
    (void)op;
    return NULL;
}

static int port_type(const Operator *op, size_t index)
{
    (void)op, (void)index;
    return FLOAT;
}

static int characteristic(const Operator *op, size_t index)
{
    (void)op, (void)index;
    return REQUIRED;
}

static size_t port_count(const Operator *op)
{
    (void)op;
    return 1;
}

/* After a failure the output is wrong, which the benchmark reports. */
static void compute(void *kernel, void *context)
{
    (void)kernel;
    static const int64_t shape[] = { BENCH_ELEMENTS };
    void *input, *output;
    float *x, *y;
    if (!KernelContext_GetInput(context, 0, &input) &&
        !KernelContext_GetOutput(context, 0, shape, 1, &output) &&
        !GetTensorMutableData(input, &x) && !GetTensorMutableData(output, &y))
        increment(x, y);
}

static void destroy_kernel(void *kernel)
{
    (void)kernel;
}

__attribute__((visibility("default"))) Status *RegisterCustomOps(void *options, const ApiBase *base)
{
    static const Operator op = { API_VERSION, create_kernel,  name,           provider,
                                 port_type,   port_count,     port_type,      port_count,
                                 compute,     destroy_kernel, characteristic, characteristic };
    api = base->get_api(API_VERSION);
    void *domain;
    Status *status = CreateCustomOpDomain(BENCH_DOMAIN, &domain);
    if (!status)
        status = CustomOpDomain_Add(domain, &op);
    return status ? status : AddCustomOpDomain(options, domain);
}
