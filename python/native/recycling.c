#include "python/native/recycling.h"

#include "python/native/arrays.h"

/* malloc() recycles smaller blocks well enough. */
enum { LARGE_BYTES = 1 << 20 };

/* Every view of a block holds a reference to it. */
static bool is_usable(PyObject *block, int64_t bytes)
{
    int64_t size = block && Py_REFCNT(block) == 1 ? PyArray_NBYTES((PyArrayObject *)block) : 0;
    return size >= bytes && size / 2 <= bytes && PyArray_ISWRITEABLE((PyArrayObject *)block);
}

PyObject *array_recycled(Spares *spares, Om2Type type, int rank, const int64_t *shape)
{
    int64_t bytes = 0;
    if (__builtin_mul_overflow(PyArray_OverflowMultiplyList(shape, rank), om2_type_size(type),
                               &bytes) ||
        bytes < LARGE_BYTES)
        return array_new(type, rank, shape);
    if (!is_usable(spares->newer, bytes)) {
        PyObject *block = spares->older;
        *spares = (Spares){ NULL, spares->newer };
        if (!is_usable(block, bytes)) {
            Py_XDECREF(block);
            block = array_new(OM2_U8, 1, &bytes);
        }
        spares->newer = block;
    }
    return spares->newer ? array_in(spares->newer, type, rank, shape) : NULL;
}

void spares_clear(Spares *spares)
{
    Py_CLEAR(spares->newer);
    Py_CLEAR(spares->older);
}
