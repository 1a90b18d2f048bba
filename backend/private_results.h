/* Finds memory for a stage's result that only its own kernel reads. */
#ifndef BACKEND_PRIVATE_RESULTS_H
#define BACKEND_PRIVATE_RESULTS_H

#include "backend/kernel.h"

typedef struct Draft Draft;

typedef struct Reader {
    Draft *draft; /* of its kernel */
    const Stage *stage;
    Access *access;
} Reader;

/* The distance between the rows that a stage writes, if they do not interleave. */
bool row_pitch(const Stage *stage, Dim *pitch);

/* Has the result lie in a band of scratch, or where the kernel's own will. `readers` are all its
 * Readers, the last first. The private results of later stages must have been placed already. */
void place_private_result(const Machine *machine, const Kernel *kernel, const Stage *stage,
                          const GPtrArray *readers);

#endif
