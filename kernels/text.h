/* What the routines of the `text` primitive share, and the plainest of them.
 *
 * A routine computes one row of its result, for the evaluator and generated code alike. Strings
 * are two operands: i64 codes, and the bytes in which each code is the offset of a string that ends
 * with a NUL. No routine allocates, and none leaves its operands, whatever they hold.
 */
#ifndef KERNELS_TEXT_H
#define KERNELS_TEXT_H

#include "kernels/scalar.h"

enum { MAX_TEXT_OPERANDS = 7 };

/* A dense operand. */
typedef struct Items {
    const void *data;
    i64 count;
} Items;

typedef struct TextCall {
    void *out;
    i64 width; /* of a row of the result, or of all of it if that is a writer's bytes */
    Items in[MAX_TEXT_OPERANDS];
} TextCall;

/* These two give 0 outside the operand. */
INLINE i32 i32_at(Items items, i64 i)
{
    return index_within(i, items.count) ? ((const i32 *)items.data)[i] : 0;
}

INLINE i64 i64_at(Items items, i64 i)
{
    return index_within(i, items.count) ? ((const i64 *)items.data)[i] : 0;
}

/* `strings` are the codes and then the bytes. */
INLINE const char *string_at(const Items *strings, i64 i)
{
    const char *bytes = strings[1].data;
    i64 code = i64_at(strings[0], i), size = strings[1].count;
    return index_within(code, size) && bytes[size - 1] == '\0' ? bytes + code : "";
}

/* Characters. */

enum { ASCII_CHARACTERS = 0x80, NOT_UTF8 = -1 };

INLINE bool is_white(char byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

INLINE bool continues_character(char byte)
{
    return (byte & 0xC0) == 0x80;
}

/* Gives the code point at `*next`, or NOT_UTF8, and moves past it. */
INLINE i32 read_character(const char **next)
{
    static const i32 least_with_tail[] = { 0, 0x80, 0x800, 0x10000 };
    i32 first = (u8) * (*next)++;
    if (first < ASCII_CHARACTERS)
        return first;
    int tail = (first >= 0xC0) + (first >= 0xE0) + (first >= 0xF0), read = 0;
    i32 point = first & (0x7F >> tail);
    for (; read < tail && continues_character(**next); read++)
        point = point << 6 | (*(*next)++ & 0x3F);
    bool exists = point <= 0x10FFFF && (point < 0xD800 || point > 0xDFFF);
    return tail > 0 && read == tail && point >= least_with_tail[tail] && exists ? point : NOT_UTF8;
}

/* A map is i32[ranges, 2]: where each range of code points starts, in rising order, and its value.
 * Each ASCII character is a range by itself. */
INLINE i32 map_character(Items map, i32 point)
{
    i64 range = point < ASCII_CHARACTERS ? point : 0;
    for (i64 left = map.count / 2; point >= ASCII_CHARACTERS && left > 1; left -= left / 2)
        range += i32_at(map, 2 * (range + left / 2)) <= point ? left / 2 : 0;
    return i32_at(map, 2 * range + 1);
}

/* Writers: routines that make strings.
 *
 * Each runs twice. NAME_sizes gives i64[rows, SIZE_COLUMNS] and writes nothing. NAME then takes
 * the running sums of those as one more operand, and gives all the strings end to end. */

enum { SIZE_BYTES, SIZE_STRINGS, SIZE_COLUMNS };

/* It counts all that it is given, and keeps what fits. */
typedef struct Sink {
    char *bytes;
    i64 size, room, strings;
} Sink;

INLINE void put_byte(Sink *sink, int byte)
{
    if (sink->size < sink->room)
        sink->bytes[sink->size] = (char)byte;
    sink->size++;
}

INLINE void put_bytes(Sink *sink, const char *begin, i64 size)
{
    if (sink->size + size < sink->room)
        __builtin_memcpy(sink->bytes + sink->size, begin, (u64)size);
    sink->size += size;
}

INLINE void put_character(Sink *sink, i32 point)
{
    static const int marks[] = { 0, 0xC0, 0xE0, 0xF0 };
    int tail = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    put_byte(sink, marks[tail] | point >> 6 * tail);
    while (tail-- > 0)
        put_byte(sink, 0x80 | (point >> 6 * tail & 0x3F));
}

INLINE void end_string(Sink *sink)
{
    put_byte(sink, '\0');
    sink->strings++;
}

INLINE void put_string(Sink *sink, const char *begin, const char *end)
{
    put_bytes(sink, begin, end - begin);
    end_string(sink);
}

INLINE const char *end_of(const char *string)
{
    return string + __builtin_strlen(string);
}

/* Makes the two routines of write_NAME(), which reads so many `operands`. */
#define DEFINE_WRITER(name, operands)                                                  \
    static inline void text_##name##_sizes(const TextCall *call, i64 row)              \
    {                                                                                  \
        Sink sink = { 0 };                                                             \
        write_##name(&sink, call->in, row);                                            \
        ((i64 *)call->out)[row * SIZE_COLUMNS + SIZE_BYTES] = sink.size;               \
        ((i64 *)call->out)[row * SIZE_COLUMNS + SIZE_STRINGS] = sink.strings;          \
    }                                                                                  \
    static inline void text_##name(const TextCall *call, i64 row)                      \
    {                                                                                  \
        i64 start = i64_at(call->in[operands], (row - 1) * SIZE_COLUMNS + SIZE_BYTES); \
        if (index_within(start, call->width))                                          \
            write_##name(&(Sink){ call->out, start, call->width, 0 }, call->in, row);  \
    }

/* Each comment below lists a routine's operands. */

/* Strings. */
static inline void text_is_utf8(const TextCall *call, i64 row)
{
    const char *next = string_at(call->in, row);
    i32 point = 1;
    while (point > 0)
        point = read_character(&next);
    ((boolean *)call->out)[row] = point != NOT_UTF8;
}

/* Strings, and as many more. */
static inline void text_equal(const TextCall *call, i64 row)
{
    ((boolean *)call->out)[row] =
        __builtin_strcmp(string_at(call->in, row), string_at(call->in + 2, row)) == 0;
}

/* Strings. */
static inline void write_copy(Sink *sink, const Items *in, i64 row)
{
    const char *string = string_at(in, row);
    put_string(sink, string, end_of(string));
}
DEFINE_WRITER(copy, 2)

/* Strings, and as many to go after them. */
static inline void write_join(Sink *sink, const Items *in, i64 row)
{
    const char *first = string_at(in, row), *second = string_at(in + 2, row);
    put_bytes(sink, first, end_of(first) - first);
    put_string(sink, second, end_of(second));
}
DEFINE_WRITER(join, 4)

/* Strings, and a map of what to add to each character. */
static inline void write_recase(Sink *sink, const Items *in, i64 row)
{
    const Items distances = in[2];
    for (const char *next = string_at(in, row); *next;) {
        i32 point = read_character(&next);
        put_character(sink, i32_add(point, map_character(distances, point)));
    }
    end_string(sink);
}
DEFINE_WRITER(recase, 3)

/* Ragged rows are two operands: where each row ends, and the i64 items of them all, which are
 * followed by one to pad with. */

INLINE Range ragged_row(const Items *ragged, i64 row)
{
    i64 begin = index_min(index_max(i64_at(ragged[0], row - 1), 0), ragged[1].count);
    return (Range){ begin, index_max(i64_at(ragged[0], row), begin) };
}

INLINE i64 ragged_item(const Items *ragged, Range row, i64 column)
{
    return i64_at(ragged[1],
                  column < row.end - row.begin ? row.begin + column : ragged[1].count - 1);
}

/* Ragged rows. */
static inline void text_pad_rows(const TextCall *call, i64 row)
{
    const Items ragged[] = { call->in[0], call->in[1] };
    const Range items = ragged_row(ragged, row);
    const i64 width = call->width;
    for (i64 column = 0; column < width; column++)
        ((i64 *)call->out)[row * width + column] = ragged_item(ragged, items, column);
}

#endif
