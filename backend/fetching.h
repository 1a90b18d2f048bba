/* Helps stages whose tensors do not fit the caches: what to fetch early, and what not at all. */
#ifndef BACKEND_FETCHING_H
#define BACKEND_FETCHING_H

#include "backend/kernel.h"

/* For a nest that is a kernel by itself. */
void plan_streams(const Machine *machine, Stage *stage);
/* For the nests [first, end) of a kernel, once their band and sweep are known. */
void fetch_next_rows(const Machine *machine, const Kernel *kernel, guint first, guint end);
/* For a product that is a kernel by itself, once its tile is known. */
void fetch_result_lines(const Machine *machine, Stage *stage);

#endif
