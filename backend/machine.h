/* What the cost model knows of a target.
 *
 * Caches are typical of the CPUs that have each instruction set, and are not read from the build
 * machine, so that a package's bytes do not depend on where it was made.
 */
#ifndef BACKEND_MACHINE_H
#define BACKEND_MACHINE_H

#include <stdint.h>

typedef struct Machine {
    const char *target;
    const char *cc_flag; /* makes kernels/vector.h choose the same width */
    int lanes;
    int registers; /* vector registers that a tile and its operands may take */
    int64_t l1_bytes, l2_bytes;
} Machine;

/* NULL if there is no such target. */
const Machine *machine_for_target(const char *target);

#endif
