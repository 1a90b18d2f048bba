/* The CPUs that a package can be built for, and which of them this machine is. */
#ifndef PACKAGE_TARGET_H
#define PACKAGE_TARGET_H

#include <stdbool.h>

/* Within an architecture, a later target needs all that an earlier one does. The x86-64 levels are
 * those of the psABI, which are also what cc's -march takes. */
typedef enum Target {
    TARGET_X86_64,
    TARGET_X86_64_V3, /* AVX2, FMA, F16C */
    TARGET_X86_64_V4, /* AVX-512 F, BW, CD, DQ and VL */
    TARGET_X86_64_V4_VNNI,
    TARGET_AARCH64,
    TARGET_AARCH64_DOTPROD, /* Armv8.2 with SDOT */
    TARGET_COUNT,
} Target;

/* Names separated by ", ". */
typedef struct FeatureList {
    char text[256];
} FeatureList;

/* Such as "x86-64-v3" or "aarch64". */
const char *target_name(Target target);
bool target_from_name(const char *name, Target *target);
/* "x86_64" or "aarch64". */
const char *target_architecture(Target target);

/* Whether this machine runs the target's code. If not, `missing` (which may be NULL) names what the
 * CPU lacks or the operating system has not enabled. */
bool target_runs_here(Target target, FeatureList *missing);

/* The best target that this machine runs. */
Target target_native(void);

#endif
