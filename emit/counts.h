/* How much work a task does, so that a profile can turn its time into rates. */
#ifndef EMIT_COUNTS_H
#define EMIT_COUNTS_H

#include "backend/kernel.h"

/* In one call. A multiply-add is two operations, and any other function one. Products count the
 * multiplies of the method chosen, so Winograd has fewer; its transforms are left out. */
Dim kernel_operations(const Kernel *kernel);
/* What one call reads and writes outside its scratch, with each element counted once. */
Dim kernel_bytes(const Kernel *kernel);

#endif
