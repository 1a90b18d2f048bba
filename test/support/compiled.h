/* Takes graphs through the backend, cc and the runtime. Any failure fails the test. */
#ifndef TEST_SUPPORT_COMPILED_H
#define TEST_SUPPORT_COMPILED_H

#include "emit/source.h"
#include "test/support/shell.h"

#ifdef __SANITIZE_ADDRESS__
/* The same checks compile faster as calls than inline. */
#define TEST_COMPILER                                            \
    "cc -fsanitize=address,undefined -fno-sanitize-recover=all " \
    "--param=asan-instrumentation-with-call-threshold=0"
#else
#define TEST_COMPILER "cc"
#endif

typedef struct Compilation {
    /* If this CPU lacks its instructions, the best that it has are used, with the same tuning.
     * aarch64 runs under qemu. */
    const char *machine;
    const char *compiler; /* NULL for cc, with the sanitisers if the tests have them */
    WeightFormat weight_format;
    const char *expected_kernel; /* NULL, or part of some kernel's description */
} Compilation;

typedef struct CompiledGraph CompiledGraph;

/* Takes a sorted graph of primitives. */
CompiledGraph *compiled_graph_new(Graph *graph, const Compilation *compilation);
void compiled_graph_free(CompiledGraph *compiled);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CompiledGraph, compiled_graph_free)

/* Returns the outputs as Tensors. The inputs set any open sizes. Results must be the same at 1 and
 * 3 threads. */
GPtrArray *run_compiled(const CompiledGraph *compiled, const GPtrArray *inputs);
/* Compiles it and runs it once. */
GPtrArray *run_graph(Graph *graph, const Compilation *compilation, const GPtrArray *inputs);
GPtrArray *run_package(const char *path, const GPtrArray *inputs, int threads);

#endif
