/* The entry points that libFuzzer drives and that test/fuzz_test.c replays. None runs cc, a plugin
 * or a package's code, or writes anywhere but in `folder`. */
#ifndef TEST_FUZZ_TARGETS_H
#define TEST_FUZZ_TARGETS_H

#include "graph/error.h"

typedef struct FuzzTarget {
    const char *name;
    bool (*read)(const char *path, GError **error);
    bool is_protobuf;
} FuzzTarget;

/* Up to one with no name. */
extern const FuzzTarget fuzz_targets[];

/* Returns whether the input was accepted. Aborts if it was refused without a reason, or because
 * the compiler found a fault of its own. */
bool fuzz_one(const FuzzTarget *target, const char *folder, const void *data, size_t size);

/* package.c */
bool fuzz_package(const char *path, GError **error);

#endif
