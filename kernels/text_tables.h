/* The text routines that hash, and that look up words and n-grams: see kernels/text.h.
 *
 * The compiler fills each table through the function that searches it. A table has a power of two
 * of slots, and a search goes from slot to slot until it meets what it wants or an empty one.
 */
#ifndef KERNELS_TEXT_TABLES_H
#define KERNELS_TEXT_TABLES_H

#include "kernels/text.h"

INLINE u32 rotated_left(u32 x, int bits)
{
    return x << bits | x >> (32 - bits);
}

INLINE u32 murmur_mix(u32 hash, u32 word)
{
    return hash ^ rotated_left(word * 0xCC9E2D51U, 15) * 0x1B873593U;
}

/* Austin Appleby's MurmurHash3, of 32 bits. */
static inline u32 murmur_hash(const void *data, i64 size, u32 seed)
{
    const u8 *bytes = data;
    u32 hash = seed, word = 0, tail = 0;
    for (i64 at = 0; at + 4 <= size; at += 4) {
        __builtin_memcpy(&word, bytes + at, sizeof word);
        hash = rotated_left(murmur_mix(hash, word), 13) * 5 + 0xE6546B64U;
    }
    for (i64 at = size; at % 4 != 0; at--)
        tail = tail << 8 | bytes[at - 1];
    hash = murmur_mix(hash, tail) ^ (u32)size;
    hash = (hash ^ hash >> 16) * 0x85EBCA6BU;
    hash = (hash ^ hash >> 13) * 0xC2B2AE35U;
    return hash ^ hash >> 16;
}

/* Strings, and the seed. */
static inline void text_hash(const TextCall *call, i64 row)
{
    const char *string = string_at(call->in, row);
    ((u32 *)call->out)[row] =
        murmur_hash(string, end_of(string) - string, (u32)i64_at(call->in[2], 0));
}

/* Numbers; the seed; and how many of their low bytes count, 4 or 8. */
static inline void text_hash_bits(const TextCall *call, i64 row)
{
    i64 bits = i64_at(call->in[0], row), size = i64_at(call->in[2], 0) == 4 ? 4 : 8;
    ((u32 *)call->out)[row] = murmur_hash(&bits, size, (u32)i64_at(call->in[1], 0));
}

/* A slot is an i32: 1 more than the position of a string among `keys`, or else 0. */
static inline i64 slot_of_string(Items slots, const Items *keys, const char *string)
{
    i64 last = slots.count - 1, slot = murmur_hash(string, end_of(string) - string, 0) & last;
    for (i64 tried = 0; tried < last; tried++, slot = (slot + 1) & last) {
        i64 key = i32_at(slots, slot);
        if (key == 0 || __builtin_strcmp(string_at(keys, key - 1), string) == 0)
            break;
    }
    return slot;
}

/* Strings; more strings, the keys; and their slots. Gives a key's position, or else their number.
 */
static inline void text_look_up(const TextCall *call, i64 row)
{
    const Items *keys = call->in + 2, slots = call->in[4];
    i64 key = i32_at(slots, slot_of_string(slots, keys, string_at(call->in, row)));
    ((i64 *)call->out)[row] = key == 0 ? keys->count : key - 1;
}

/* A slot of a table of n-grams is three i32: the n-gram that is one item shorter (0 if the slot is
 * empty), the last item, and the column that counts it (-1 if it only starts others). */
enum { GRAM_PREFIX, GRAM_ITEM, GRAM_COLUMN, GRAM_FIELDS };
/* An n-gram goes by its slot plus FIRST_GRAM. */
enum { EMPTY_GRAM = 1, FIRST_GRAM };

INLINE i64 slot_of_gram(Items grams, i64 prefix, i64 item)
{
    i64 last = grams.count / GRAM_FIELDS - 1;
    u64 hash = ((u64)prefix * 0xBF58476D1CE4E5B9U + (u64)item) * 0x9E3779B97F4A7C15U;
    i64 slot = (i64)(hash >> 32) & last;
    for (i64 tried = 0; tried < last; tried++, slot = (slot + 1) & last) {
        i64 found = i32_at(grams, slot * GRAM_FIELDS + GRAM_PREFIX);
        if (found == 0 ||
            (found == prefix && i32_at(grams, slot * GRAM_FIELDS + GRAM_ITEM) == item))
            break;
    }
    return slot;
}

/* Counts the n-grams, of `shortest` items or more, that are made of some `columns` of a row. */
INLINE void count_grams_from(const TextCall *call, i64 row, Range columns, i64 stride, i64 shortest)
{
    const Items grams = call->in[2];
    const Range items = ragged_row(call->in, row);
    i64 gram = EMPTY_GRAM;
    for (i64 at = columns.begin, length = 1; at < columns.end; at += stride, length++) {
        i64 slot = slot_of_gram(grams, gram, ragged_item(call->in, items, at));
        i64 column = i32_at(grams, slot * GRAM_FIELDS + GRAM_COLUMN);
        if (i32_at(grams, slot * GRAM_FIELDS + GRAM_PREFIX) == 0)
            return;
        if (length >= shortest && index_within(column, call->width))
            ((f32 *)call->out)[row * call->width + column]++;
        gram = slot + FIRST_GRAM;
    }
}

/* Ragged rows; a table of n-grams; the length that rows are padded to; the item that is in no
 * n-gram; and the most items to skip between two of an n-gram's. */
INLINE void text_count_grams(const TextCall *call, i64 row)
{
    enum { RUN = 256 };
    const Range items = ragged_row(call->in, row);
    const i64 unknown = i64_at(call->in[4], 0);
    const bool padding_counts = ragged_item(call->in, items, INT64_MAX) != unknown;
    const i64 length = padding_counts ? i64_at(call->in[3], 0) : items.end - items.begin;
    const i64 skips = index_min(i64_at(call->in[5], 0), length);
    __builtin_memset((f32 *)call->out + row * call->width, 0, (u64)call->width * sizeof(f32));
    for (i64 first = 0; first < length; first += RUN) {
        /* A branch for each item would often be mispredicted. */
        i64 starts[RUN], count = 0;
        for (i64 at = first; at < index_min(first + RUN, length); at++) {
            starts[count] = at;
            count += ragged_item(call->in, items, at) != unknown;
        }
        for (i64 i = 0; i < count; i++) {
            for (i64 skip = 0; skip <= skips && starts[i] + skip < length; skip++)
                count_grams_from(call, row, (Range){ starts[i], length }, skip + 1,
                                 skip == 0 ? 1 : 2);
        }
    }
}

#endif
