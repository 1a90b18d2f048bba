/* Sequences, optionals and strings, to and from the plain tensors that generated code knows.
 *
 * A port's own position holds its data: the tensor, or a sequence's elements end to end. For
 * strings these are i64 codes. After all the ports come the further parts of each, in this order:
 *
 *   an optional's flag   bool[]
 *   a sequence's table   i64[length, rank]: each element's shape, filled up with -1
 *   the strings' words   u8[bytes]: a code is the offset of a string that ends with a NUL; 0 is
 * empty
 */
#ifndef PACKAGE_PARTS_H
#define PACKAGE_PARTS_H

#include "package/failure.h"
#include "package/meta.h"

/* Whether `parts` are those that the ports need. */
bool parts_fit(const Om2Port *ports, size_t count, PartList parts);

typedef struct Store {
    char *data;
    size_t size;
} Store;

/* The inputs or the outputs of a model. Its memory only grows. */
typedef struct Parts {
    const Om2Port *ports;
    size_t count;
    PartList list;
    Om2Tensor *tensors; /* one for each of `list`; NULL if the ports are all plain */
    Store *stores;      /* one for each port */
} Parts;

/* Needs parts_clear() even after a failure. */
bool parts_init(Parts *parts, const Om2Port *ports, size_t count, PartList list, Failure *failure);
void parts_clear(Parts *parts);

/* Sets the tensors from a value for each port. Sequences and strings are copied. */
bool parts_split(Parts *parts, const Om2Tensor *inputs, Failure *failure);
/* Sets the tensors to receive what a run gives for these outputs. */
bool parts_expect(Parts *parts, const Om2Tensor *outputs, Failure *failure);
/* Copies their types and shapes to the outputs. */
void parts_describe(const Parts *parts, Om2Tensor *outputs);
/* Makes the outputs views of the tensors. Codes become pointers, in place. */
bool parts_join(Parts *parts, Om2Tensor *outputs, Failure *failure);

#endif
