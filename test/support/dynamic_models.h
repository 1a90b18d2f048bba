/* The small models of test/data/dynamic/, compiled by atc. */
#ifndef TEST_SUPPORT_DYNAMIC_MODELS_H
#define TEST_SUPPORT_DYNAMIC_MODELS_H

#include "test/support/shell.h"

/* A new folder that holds model.om2, compiled from NAME.yaml with the sanitisers if the tests have
 * them. `flags` are atc's, as typed in a shell. */
ScratchFolder *compile_dynamic_model(const char *name, const char *flags);

#endif
