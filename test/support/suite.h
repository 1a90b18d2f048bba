/* The entry point that every test program shares. */
#ifndef TEST_SUPPORT_SUITE_H
#define TEST_SUPPORT_SUITE_H

#include <check.h>

/* Each test program defines this; main() runs what it adds, from the repository's root. */
void add_tests(TCase *tests);

#endif
