/* Moves 1 to 15 bytes where no masked instruction does, in two parts that may overlap.
 *
 * Element by element through an array would be simpler, but a load waits long for several stores.
 */
#ifndef KERNELS_FEW_BYTES_H
#define KERNELS_FEW_BYTES_H

#include "kernels/index.h"

typedef uint64_t FewBytes __attribute__((vector_size(16)));

INLINE uint64_t load_word(const uint8_t *source, int bytes)
{
    uint64_t word = 0;
    __builtin_memcpy(&word, source, bytes);
    return word;
}

/* For `part` to twice `part` bytes. */
INLINE uint64_t load_both_ends(const uint8_t *source, int64_t bytes, int part)
{
    return load_word(source, part) | load_word(source + bytes - part, part) << 8 * (bytes - part);
}

INLINE void store_both_ends(uint8_t *target, uint64_t word, int64_t bytes, int part)
{
    const uint64_t last = word >> 8 * (bytes - part);
    __builtin_memcpy(target, &word, part);
    __builtin_memcpy(target + bytes - part, &last, part);
}

/* The others are 0. */
INLINE FewBytes load_few_bytes(const void *place, int64_t bytes)
{
    const uint8_t *source = place;
    if (bytes > 8)
        return (FewBytes){ load_word(source, 8),
                           load_word(source + bytes - 8, 8) >> 8 * (16 - bytes) };
    if (bytes >= 4)
        return (FewBytes){ load_both_ends(source, bytes, 4) };
    return (FewBytes){ bytes >= 2 ? load_both_ends(source, bytes, 2) : *source };
}

INLINE void store_few_bytes(void *place, FewBytes value, int64_t bytes)
{
    uint8_t *target = place;
    if (bytes > 8) {
        const uint64_t last = value[0] >> 8 * (bytes - 8) | value[1] << 8 * (16 - bytes);
        __builtin_memcpy(target, &value, 8);
        __builtin_memcpy(target + bytes - 8, &last, 8);
    } else if (bytes >= 4) {
        store_both_ends(target, value[0], bytes, 4);
    } else if (bytes >= 2) {
        store_both_ends(target, value[0], bytes, 2);
    } else {
        *target = (uint8_t)value[0];
    }
}

#endif
