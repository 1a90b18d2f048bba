/* Before and after, for a pass. */
#ifndef TEST_SUPPORT_PASSES_H
#define TEST_SUPPORT_PASSES_H

#include "passes/passes.h"

/* Runs `pass` on the YAML graph `before` and compares its nodes with `after`, as assert_nodes()
 * does. The graph must still verify and give the same results. */
void assert_pass(Pass *pass, const char *before, const char *after);
void assert_pass_changes_nothing(Pass *pass, const char *graph);
/* The pass must fail, with a message that contains `cause`. */
void assert_pass_fails(Pass *pass, const char *graph, const char *cause);

#endif
