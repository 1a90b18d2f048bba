/* Memory for large outputs. The system takes several times as long to supply new pages as a run
 * takes to fill them, so those of an earlier result are used again once nothing refers to it. */
#ifndef PYTHON_NATIVE_RECYCLING_H
#define PYTHON_NATIVE_RECYCLING_H

#include "python/native/native.h"

/* Arrays of bytes, or NULL. Two, since a caller's variable holds one result during the next run. */
typedef struct Spares {
    PyObject *newer, *older;
} Spares;

/* Uninitialised. */
PyObject *array_recycled(Spares *spares, Om2Type type, int rank, const int64_t *shape);
void spares_clear(Spares *spares);

#endif
