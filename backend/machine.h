/* What the cost model knows of a kind of CPU.
 *
 * Caches are typical of the CPUs that have each instruction set, and are not read from the build
 * machine, so that a package's bytes do not depend on where it was made.
 */
#ifndef BACKEND_MACHINE_H
#define BACKEND_MACHINE_H

#include "package/target.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct Machine {
    const char *name;    /* as --soc_version takes it */
    const char *target;  /* the instructions that a package needs; see package/target.h */
    const char *cc_flag; /* makes kernels/vector.h choose the same instructions */
    int lanes;
    int registers; /* vector registers that a tile and its operands may take */
    int64_t l1_bytes, l2_bytes;
    bool has_byte_dots; /* one instruction sums four products of bytes in each lane */
    /* It can add beside its multipliers at full speed, with an operand broadcast from memory. */
    bool has_spare_adders;
    bool has_signed_dots; /* its byte dots take i8 by i8, rather than u8 by i8 */
    bool has_slow_stores; /* to many streams at once, unless their lines are fetched ahead */
    bool streams_from_l3; /* faster by itself than with hints, as Zen 5 does */
} Machine;

/* Ends with one that has no name. */
extern const Machine machines[];

/* Whether one instruction picks lanes by numbers that only the run knows. */
static inline bool machine_has_shuffles(const Machine *machine)
{
    return machine->lanes >= 8;
}

/* Whether part of a vector is loaded and stored as quickly as a whole one. */
static inline bool machine_has_masks(const Machine *machine)
{
    return machine->lanes == 16;
}

Target machine_target(const Machine *machine);
/* NULL if there is none. */
const Machine *machine_for_target(const char *name);
/* The one that suits this CPU, whose best instructions are those of `target`. */
const Machine *machine_tuned_here(const char *target);

#endif
