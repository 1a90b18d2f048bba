/* Lets a test see what the operators of test/data/custom/device.c do. */
#ifndef TEST_SUPPORT_PROBES_H
#define TEST_SUPPORT_PROBES_H

#include "test/support/plugins.h"

#include <stdatomic.h>

/* As the plugin declares it. */
typedef struct Probe {
    atomic_int launches, updates, arrivals;
    const void *_Atomic seen_input, *_Atomic seen_block;
} Probe;

extern Probe probes[2];

#define PROBE ", probe: %" G_GINTPTR_FORMAT
#define ADDRESS(number) ((gintptr)(probes + (number)))

#endif
