#include "backend/machine.h"

#include <glib.h>

#define VNNI "x86-64-v4-vnni", "-march=x86-64-v4 -mavx512vnni", 16, 32, 32 << 10, 1024 << 10
#define NEON 4, 32, 64 << 10, 512 << 10

const Machine machines[] = {
    /* Without FMA, each product passes through one more register. */
    { "x86-64", "x86-64", "-march=x86-64", 4, 15, 32 << 10, 256 << 10, .has_byte_dots = false },
    { "x86-64-v3", "x86-64-v3", "-march=x86-64-v3", 8, 16, 32 << 10, 512 << 10,
      .has_byte_dots = false },
    { "x86-64-v4", "x86-64-v4", "-march=x86-64-v4", 16, 32, 32 << 10, 1024 << 10,
      .has_byte_dots = false },
    { "x86-64-v4-vnni", VNNI, .has_byte_dots = true, .streams_from_l3 = true },
    { "znver4", VNNI, .has_byte_dots = true, .has_spare_adders = true, .has_slow_stores = true },
    { "aarch64", "aarch64", "-march=armv8-a", NEON, .has_byte_dots = false },
    { "aarch64-dotprod", "aarch64-dotprod", "-march=armv8.2-a+dotprod", NEON, .has_byte_dots = true,
      .has_signed_dots = true },
    { 0 },
};

Target machine_target(const Machine *machine)
{
    Target target = TARGET_X86_64;
    target_from_name(machine->target, &target);
    return target;
}

const Machine *machine_for_target(const char *name)
{
    for (const Machine *machine = machines; machine->name; machine++) {
        if (g_str_equal(machine->name, name))
            return machine;
    }
    return NULL;
}

const Machine *machine_tuned_here(const char *target)
{
#if defined(__x86_64__)
    /* Zen 3 is of the same family, but lacks the instructions. */
    const Machine *zen4 = machine_for_target("znver4");
    if (g_str_equal(target, zen4->target) && __builtin_cpu_is("amdfam19h"))
        return zen4;
#endif
    return machine_for_target(target);
}
