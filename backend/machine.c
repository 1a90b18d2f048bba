#include "backend/machine.h"

#include <glib.h>

static const Machine machines[] = {
    /* Without FMA, each product passes through one more register. */
    { "x86-64", "-march=x86-64", 4, 15, 32 << 10, 256 << 10 },
    { "x86-64-v3", "-march=x86-64-v3", 8, 16, 32 << 10, 512 << 10 },
    { "x86-64-v4", "-march=x86-64-v4", 16, 32, 32 << 10, 1024 << 10 },
    { "aarch64", "-march=armv8-a", 4, 32, 64 << 10, 512 << 10 },
};

const Machine *machine_for_target(const char *target)
{
    for (size_t i = 0; i < G_N_ELEMENTS(machines); i++) {
        if (g_str_equal(machines[i].target, target))
            return &machines[i];
    }
    return NULL;
}
