/* Cuts a kernel into units of parallel work that fit the caches. */
#ifndef BACKEND_UNITS_H
#define BACKEND_UNITS_H

#include "backend/planner.h"

/* Sets the kernel's bands and blocks, and its stages' tiles. */
void divide_kernel(const Planner *planner, Kernel *kernel);

#endif
