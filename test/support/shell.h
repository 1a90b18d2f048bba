/* Commands, run in a scratch folder as a user would type them. */
#ifndef TEST_SUPPORT_SHELL_H
#define TEST_SUPPORT_SHELL_H

#include "test/support/scratch.h"

#include <check.h>
#include <stdbool.h>

/* These run `script` with sh in `folder`, with atc and om2 on the PATH and the repository in $ROOT.
 * They fail the test unless the script succeeds, or exits with 1 or 255, and return all that it
 * printed, which lasts until the next call. */
const char *shell_succeeds(const char *folder, const char *script);
const char *shell_fails(const char *folder, const char *script);

#define assert_contains(text, part)                                              \
    do {                                                                         \
        const char *whole = (text);                                              \
        ck_assert_msg(strstr(whole, part), "\"%s\" is not in: %s", part, whole); \
    } while (0)

#endif
