/* The text routines that match patterns and cut strings into pieces: see kernels/text.h. */
#ifndef KERNELS_TEXT_SEARCH_H
#define KERNELS_TEXT_SEARCH_H

#include "kernels/text.h"

/* Strings; one string, the delimiter; and the most cuts to make in each. */
static inline void write_split(Sink *sink, const Items *in, i64 row)
{
    const char *next = string_at(in, row), *delimiter = string_at(in + 2, 0);
    const i64 size = end_of(delimiter) - delimiter;
    for (i64 cuts = i64_at(in[4], 0); cuts > 0 && size > 0; cuts--) {
        const char *found = __builtin_strstr(next, delimiter);
        if (!found)
            break;
        put_string(sink, next, found);
        next = found + size;
    }
    put_string(sink, next, end_of(next));
}
DEFINE_WRITER(split, 5)

/* Strings, and the most cuts to make in each. The last piece keeps the spaces within it. */
static inline void write_split_words(Sink *sink, const Items *in, i64 row)
{
    const char *next = string_at(in, row), *end = end_of(next);
    while (end > next && is_white(end[-1]))
        end--;
    for (i64 cuts = 0, most = i64_at(in[2], 0); next < end; cuts++) {
        while (is_white(*next))
            next++;
        const char *begin = next;
        while (next < end && (cuts >= most || !is_white(*next)))
            next++;
        put_string(sink, begin, next);
    }
}
DEFINE_WRITER(split_words, 3)

/* A pattern is three i32 operands, which ops/text/regex.h makes. Characters that it cannot tell
 * apart are the same input, and a state is the offset of its row of moves. */
typedef struct Pattern {
    Items inputs; /* a map of characters */
    Items firsts; /* [input]: the state of a match that starts just after it */
    Items moves;  /* [state + input]: twice the next state, plus MATCH_ENDS */
} Pattern;

/* The state in which no match is possible, and the mark that one ends just before an input. */
enum { MATCH_FAILED = 0, MATCH_ENDS = 1 };

INLINE Pattern pattern_at(const Items *in)
{
    return (Pattern){ in[0], in[1], in[2] };
}

INLINE i32 move_of(const Pattern *pattern, i32 state, i32 input)
{
    return i32_at(pattern->moves, (i64)state + input);
}

/* The input that stands for both ends of a string. */
INLINE i32 edge_input(const Pattern *pattern)
{
    return map_character(pattern->inputs, '\0');
}

/* Strings, and a pattern. */
static inline void text_full_match(const TextCall *call, i64 row)
{
    const Pattern pattern = pattern_at(call->in + 2);
    i32 state = i32_at(pattern.firsts, edge_input(&pattern));
    for (const char *next = string_at(call->in, row); *next && state != MATCH_FAILED;)
        state = move_of(&pattern, state, map_character(pattern.inputs, read_character(&next))) >> 1;
    ((boolean *)call->out)[row] = move_of(&pattern, state, edge_input(&pattern)) & MATCH_ENDS;
}

typedef struct Cursor {
    const char *next;
    i32 before; /* the input that was read last */
    /* The state, here, of an earlier attempt that read on and found nothing. One that joins it can
     * stop, which spares "\w+@" from reading a long word once for each of its letters. */
    i32 doomed;
} Cursor;

/* Moves past the longest match at the cursor, if that has `least` characters or more, and otherwise
 * past one character. The cursor is not at the end. */
INLINE bool take_match(const Pattern *pattern, Cursor *cursor, i64 least)
{
    Cursor ahead = *cursor;
    i32 state = i32_at(pattern->firsts, ahead.before), state_at_cursor = MATCH_FAILED;
    bool is_found = false;
    for (i64 taken = 0;; taken++) {
        const char *after = ahead.next;
        i32 input = map_character(pattern->inputs, read_character(&after));
        i32 move = move_of(pattern, state, input);
        bool is_match = (move & MATCH_ENDS) && taken >= least && taken > 0;
        if (is_match || taken == 1) {
            *cursor = ahead;
            state_at_cursor = state;
            is_found |= is_match;
        }
        if (!*ahead.next || (taken > 0 && (state == MATCH_FAILED || state == ahead.doomed)))
            break;
        ahead = (Cursor){ after, input, move_of(pattern, ahead.doomed, input) >> 1 };
        state = move >> 1;
    }
    if (ahead.doomed == MATCH_FAILED)
        cursor->doomed = state_at_cursor;
    return is_found;
}

/* Strings; a pattern; and the fewest characters that a match must have. */
static inline void write_matches(Sink *sink, const Items *in, i64 row)
{
    const Pattern pattern = pattern_at(in + 2);
    const i64 least = i64_at(in[5], 0);
    for (Cursor cursor = { string_at(in, row), edge_input(&pattern), MATCH_FAILED };
         *cursor.next;) {
        const char *begin = cursor.next;
        if (take_match(&pattern, &cursor, least))
            put_string(sink, begin, cursor.next);
    }
}
DEFINE_WRITER(matches, 6)

INLINE void put_unless_short(Sink *sink, const char *begin, const char *end, i64 least)
{
    i64 characters = 0;
    for (const char *next = begin; next < end && characters < least; next++)
        characters += !continues_character(*next);
    if (characters >= least)
        put_string(sink, begin, end);
}

/* Strings; a pattern; and the fewest characters that what lies between matches must have. */
static inline void write_between_matches(Sink *sink, const Items *in, i64 row)
{
    const Pattern pattern = pattern_at(in + 2);
    const i64 least = i64_at(in[5], 0);
    const char *begin = string_at(in, row);
    Cursor cursor = { begin, edge_input(&pattern), MATCH_FAILED };
    while (*cursor.next) {
        const char *end = cursor.next;
        if (take_match(&pattern, &cursor, 1)) {
            put_unless_short(sink, begin, end, least);
            begin = cursor.next;
        }
    }
    put_unless_short(sink, begin, cursor.next, least);
}
DEFINE_WRITER(between_matches, 6)

#endif
