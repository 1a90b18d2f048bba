/* Takes graphs through the backend, cc and the runtime. Any failure fails the test. */
#ifndef TEST_SUPPORT_COMPILED_H
#define TEST_SUPPORT_COMPILED_H

#include "emit/source.h"

/* The C compiler for generated code: with the sanitisers, if the tests themselves have them. */
const char *test_compiler(void);

/* Compiles a sorted graph of primitives, which it uses up, to a package at `path`. */
void compile_graph(Graph *graph, const char *target, const char *compiler, const char *path);
/* Returns the outputs, as Tensors that the array owns. */
GPtrArray *run_package(const char *path, const GPtrArray *inputs, int threads);
/* The same for aarch64, under qemu, with a few lines of C in place of the runtime. */
GPtrArray *run_on_aarch64(Graph *graph, const char *compiler, const GPtrArray *inputs);

/* A new folder, which is removed with all that is in it when the pointer goes out of scope. */
typedef char ScratchFolder;
ScratchFolder *scratch_folder_new(void);
void scratch_folder_free(ScratchFolder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ScratchFolder, scratch_folder_free)

#endif
