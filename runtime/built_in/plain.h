/* How the caller's memory is divided: up to an aligned address, the arena, and then scratch. */
#ifndef RUNTIME_BUILT_IN_PLAIN_H
#define RUNTIME_BUILT_IN_PLAIN_H

#include "om2_abi.h"
#include "runtime/pages.h"

static inline size_t padded_block(size_t bytes)
{
    return round_up(bytes + OVERREAD_BYTES, OM2_ALIGNMENT);
}

static inline size_t plain_memory_bytes(size_t arena_bytes, size_t scratch_bytes)
{
    return OM2_ALIGNMENT + padded_block(arena_bytes) + padded_block(scratch_bytes);
}

#endif
