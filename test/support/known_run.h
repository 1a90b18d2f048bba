/* A package that has run once on random inputs, for other runs to be compared with. */
#ifndef TEST_SUPPORT_KNOWN_RUN_H
#define TEST_SUPPORT_KNOWN_RUN_H

#include "atc/runner/runner.h"
#include "test/support/scratch.h"

enum { MAX_KNOWN_OUTPUTS = 4 };

/* Of the folder's model.om2, on one thread. `input_shape` may be NULL. */
Runner *known_run_new(const ScratchFolder *folder, const char *input_shape);
/* Bit for bit. It allocates nothing, and any thread may call it. */
bool known_run_matches(const Runner *known, const Om2Tensor *outputs);

#endif
