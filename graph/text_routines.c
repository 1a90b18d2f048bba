#include "graph/text_routines.h"

#include "kernels/numerals.h"
#include "kernels/text_search.h"
#include "kernels/text_tables.h"

#include <string.h>

#define TEXT OM2_I64, OM2_U8
#define RAGGED OM2_I64, OM2_I64
#define PATTERN OM2_I32, OM2_I32, OM2_I32

#define ROUTINE(NAME, HEADER, RESULT, WIDTH, ...)                                  \
    .name = #NAME, .header = #HEADER, .function = text_##NAME, .result = (RESULT), \
    .width = (WIDTH), .operands = (const Om2Type[])                                \
    {                                                                              \
        __VA_ARGS__, OM2_NO_TYPE                                                   \
    }
#define WRITER(id, name, header, ...)                                                              \
    [id##_SIZES] = { ROUTINE(name##_sizes, header, OM2_I64, SIZE_COLUMNS, __VA_ARGS__) }, [id] = { \
        ROUTINE(name, header, OM2_U8, WRITTEN_WIDTH, __VA_ARGS__, OM2_I64), .sizes = id##_SIZES    \
    }

static const TextRoutineInfo routines[TEXT_ROUTINE_COUNT] = {
    [TEXT_IS_UTF8] = { ROUTINE(is_utf8, text, OM2_BOOL, 1, TEXT) },
    [TEXT_EQUAL] = { ROUTINE(equal, text, OM2_BOOL, 1, TEXT, TEXT) },
    [TEXT_FULL_MATCH] = { ROUTINE(full_match, text_search, OM2_BOOL, 1, TEXT, PATTERN) },
    [TEXT_HASH] = { ROUTINE(hash, text_tables, OM2_U32, 1, TEXT, OM2_I64) },
    [TEXT_HASH_BITS] = { ROUTINE(hash_bits, text_tables, OM2_U32, 1, OM2_I64, OM2_I64, OM2_I64) },
    [TEXT_LOOK_UP] = { ROUTINE(look_up, text_tables, OM2_I64, 1, TEXT, TEXT, OM2_I32) },
    [TEXT_PARSE_F64] = { ROUTINE(parse_f64, numerals, OM2_F64, 1, TEXT) },
    [TEXT_PARSE_I64] = { ROUTINE(parse_i64, numerals, OM2_I64, 1, TEXT) },
    [TEXT_PARSE_U64] = { ROUTINE(parse_u64, numerals, OM2_U64, 1, TEXT) },
    [TEXT_PRINT_F64] = { ROUTINE(print_f64, numerals, OM2_U8, NUMERAL_WIDTH, OM2_F64) },
    [TEXT_PRINT_I64] = { ROUTINE(print_i64, numerals, OM2_U8, NUMERAL_WIDTH, OM2_I64) },
    [TEXT_PRINT_U64] = { ROUTINE(print_u64, numerals, OM2_U8, NUMERAL_WIDTH, OM2_U64) },
    [TEXT_PAD_ROWS] = { ROUTINE(pad_rows, text, OM2_I64, ANY_ROW_WIDTH, RAGGED) },
    [TEXT_COUNT_GRAMS] = { ROUTINE(count_grams, text_tables, OM2_F32, ANY_ROW_WIDTH, RAGGED,
                                   OM2_I32, OM2_I64, OM2_I64, OM2_I64) },
    WRITER(TEXT_COPY, copy, text, TEXT),
    WRITER(TEXT_JOIN, join, text, TEXT, TEXT),
    WRITER(TEXT_RECASE, recase, text, TEXT, OM2_I32),
    WRITER(TEXT_SPLIT, split, text_search, TEXT, TEXT, OM2_I64),
    WRITER(TEXT_SPLIT_WORDS, split_words, text_search, TEXT, OM2_I64),
    WRITER(TEXT_MATCHES, matches, text_search, TEXT, PATTERN, OM2_I64),
    WRITER(TEXT_BETWEEN_MATCHES, between_matches, text_search, TEXT, PATTERN, OM2_I64),
};

const TextRoutineInfo *text_routine_info(TextRoutine routine)
{
    return &routines[routine];
}

int text_routine_arity(TextRoutine routine)
{
    int count = 0;
    while (routines[routine].operands[count] != OM2_NO_TYPE)
        count++;
    return count;
}

bool text_routine_from_name(const char *name, TextRoutine *routine)
{
    for (*routine = 0; *routine < TEXT_ROUTINE_COUNT; ++*routine) {
        if (strcmp(name, routines[*routine].name) == 0)
            return true;
    }
    return false;
}
