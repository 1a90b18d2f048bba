/* The routines that the `text` primitive can run. kernels/text.h and the headers beside it say what
 * each takes and gives. */
#ifndef GRAPH_TEXT_ROUTINES_H
#define GRAPH_TEXT_ROUTINES_H

#include "graph/types.h"

typedef enum TextRoutine {
    TEXT_IS_UTF8,
    TEXT_EQUAL,
    TEXT_FULL_MATCH,
    TEXT_HASH,
    TEXT_HASH_BITS,
    TEXT_LOOK_UP,
    TEXT_PARSE_F64,
    TEXT_PARSE_I64,
    TEXT_PARSE_U64,
    TEXT_PRINT_F64,
    TEXT_PRINT_I64,
    TEXT_PRINT_U64,
    TEXT_PAD_ROWS,
    TEXT_COUNT_GRAMS,
    /* The writers. */
    TEXT_COPY,
    TEXT_COPY_SIZES,
    TEXT_JOIN,
    TEXT_JOIN_SIZES,
    TEXT_RECASE,
    TEXT_RECASE_SIZES,
    TEXT_SPLIT,
    TEXT_SPLIT_SIZES,
    TEXT_SPLIT_WORDS,
    TEXT_SPLIT_WORDS_SIZES,
    TEXT_MATCHES,
    TEXT_MATCHES_SIZES,
    TEXT_BETWEEN_MATCHES,
    TEXT_BETWEEN_MATCHES_SIZES,
    TEXT_ROUTINE_COUNT
} TextRoutine;

/* Widths that the caller chooses: that of each row, or that of all a writer's bytes. */
enum { ANY_ROW_WIDTH = -1, WRITTEN_WIDTH = -2 };

struct TextCall;

typedef struct TextRoutineInfo {
    const char *name;   /* its function is text_NAME */
    const char *header; /* which is in kernels/HEADER.h */
    void (*function)(const struct TextCall *call, int64_t row);
    Om2Type result;
    int width;
    const Om2Type *operands; /* up to OM2_NO_TYPE */
    TextRoutine sizes;       /* of a writer: the routine that runs first */
} TextRoutineInfo;

const TextRoutineInfo *text_routine_info(TextRoutine routine);
int text_routine_arity(TextRoutine routine);
bool text_routine_from_name(const char *name, TextRoutine *routine);

#endif
