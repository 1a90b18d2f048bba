/* Takes graphs through the backend, cc and the runtime. Any failure fails the test. */
#ifndef TEST_SUPPORT_COMPILED_H
#define TEST_SUPPORT_COMPILED_H

#include "emit/source.h"
#include "test/support/shell.h"

#ifdef __SANITIZE_ADDRESS__
#define TEST_COMPILER "cc -fsanitize=address,undefined -fno-sanitize-recover=all"
#else
#define TEST_COMPILER "cc"
#endif

/* Compiles a sorted graph of primitives, and returns its outputs as Tensors.
 *
 * Inputs set the open sizes. A machine whose instructions this one lacks is replaced by it, except
 * aarch64, which runs under qemu. A NULL compiler is cc, with the sanitisers if the tests have
 * them. Results must be the same at 1 and 3 threads. */
GPtrArray *run_graph(Graph *graph, const char *machine, const char *compiler,
                     const GPtrArray *inputs);
GPtrArray *run_package(const char *path, const GPtrArray *inputs, int threads);

#endif
