/* A loop over a row for every function of kernels/scalar.h, and the tables that find them. */
#include "graph/each_type.h"
#include "graph/rows.h"
#include "kernels/small_types.h"

/* The functions that can fault report to the row. */
#define i8_div(a, b) i8_div(a, b, &row->fault)
#define i8_rem(a, b) i8_rem(a, b, &row->fault)
#define i16_div(a, b) i16_div(a, b, &row->fault)
#define i16_rem(a, b) i16_rem(a, b, &row->fault)
#define i32_div(a, b) i32_div(a, b, &row->fault)
#define i32_rem(a, b) i32_rem(a, b, &row->fault)
#define i64_div(a, b) i64_div(a, b, &row->fault)
#define i64_rem(a, b) i64_rem(a, b, &row->fault)
#define u8_div(a, b) u8_div(a, b, &row->fault)
#define u8_rem(a, b) u8_rem(a, b, &row->fault)
#define u16_div(a, b) u16_div(a, b, &row->fault)
#define u16_rem(a, b) u16_rem(a, b, &row->fault)
#define u32_div(a, b) u32_div(a, b, &row->fault)
#define u32_rem(a, b) u32_rem(a, b, &row->fault)
#define u64_div(a, b) u64_div(a, b, &row->fault)
#define u64_rem(a, b) u64_rem(a, b, &row->fault)
#define i64_wrap_index(a, b) i64_wrap_index(a, b, &row->fault)

#define ELEMENT(T, tensor) ((T *)at.data[tensor])[i * at.strides[tensor]]
#define CALL_1(function, T) function(ELEMENT(T, 1))
#define CALL_2(function, T) function(ELEMENT(T, 1), ELEMENT(T, 2))
#define CALL_3(function, T) function(ELEMENT(boolean, 1), ELEMENT(T, 2), ELEMENT(T, 3))

/* The copy of the row cannot alias the result, so it stays in registers. */
#define DEFINE_ROW(name, call)                   \
    static void name(Row *row)                   \
    {                                            \
        const Row at = *row;                     \
        for (int64_t i = 0; i < at.count; i++)   \
            ELEMENT(__typeof__(call), 0) = call; \
    }

/* Casts have a table of their own, so their entries in the other one only copy. */
#define cast copy
#define DEFINE_TYPED_ROW(type, T, prefix, id, name, call) \
    DEFINE_ROW(prefix##id##_row, call(prefix##name, T))
#define DEFINE_ROWS(id, name, arity, types, effort) \
    EACH_##types(DEFINE_TYPED_ROW, id, name, CALL_##arity)
SCALAR_FUNCTIONS(DEFINE_ROWS)

#define TYPED_ENTRY(type, T, prefix, id) [FN_##id][type] = prefix##id##_row,
#define ENTRIES(id, name, arity, types, effort) EACH_##types(TYPED_ENTRY, id)

RowFunction *row_function(Function function, Om2Type type)
{
    static RowFunction *const rows[FUNCTION_COUNT][OM2_TYPE_COUNT] = { SCALAR_FUNCTIONS(ENTRIES) };
    return rows[function][type];
}

#define EACH_CAST(X)                                  \
    EACH_PLAIN_TYPES(X, OM2_F16, f16, from_f16)       \
    EACH_PLAIN_TYPES(X, OM2_BF16, bf16, from_bf16)    \
    EACH_PLAIN_TYPES(X, OM2_F32, f32, from_f32)       \
    EACH_PLAIN_TYPES(X, OM2_F64, f64, from_f64)       \
    EACH_PLAIN_TYPES(X, OM2_I8, i8, from_i8)          \
    EACH_PLAIN_TYPES(X, OM2_I16, i16, from_i16)       \
    EACH_PLAIN_TYPES(X, OM2_I32, i32, from_i32)       \
    EACH_PLAIN_TYPES(X, OM2_I64, i64, from_i64)       \
    EACH_PLAIN_TYPES(X, OM2_U8, u8, from_u8)          \
    EACH_PLAIN_TYPES(X, OM2_U16, u16, from_u16)       \
    EACH_PLAIN_TYPES(X, OM2_U32, u32, from_u32)       \
    EACH_PLAIN_TYPES(X, OM2_U64, u64, from_u64)       \
    EACH_PLAIN_TYPES(X, OM2_BOOL, boolean, from_bool) \
    EACH_SMALL_FLOATS(X, OM2_F32, f32, from_f32)      \
    EACH_SMALL_FLOATS(X, OM2_F64, f64, from_f64)      \
    EACH_SMALL_INTEGERS(X, OM2_I8, i8, from_i8)       \
    EACH_SMALL_FLOATS(WIDENING, X, OM2_F32, f32)      \
    EACH_SMALL_INTEGERS(WIDENING, X, OM2_I8, i8)
#define WIDENING(from, From, prefix, X, to, To) X(to, To, To##_, from, From, from_##From)

#define DEFINE_CAST_ROW(to, To, prefix, from, From, suffix) \
    DEFINE_ROW(prefix##suffix##_row, CALL_1(prefix##suffix, From))
EACH_CAST(DEFINE_CAST_ROW)

/* Copies keep every bit, which a cast from a half float to itself need not. */
#define DEFINE_MOVE_ROW(type, T, prefix, unused)                        \
    static void prefix##move_row(Row *row)                              \
    {                                                                   \
        if (row->strides[0] == 1 && row->strides[1] == 1)               \
            memcpy(row->data[0], row->data[1], row->count * sizeof(T)); \
        else                                                            \
            prefix##COPY_row(row);                                      \
    }
EACH_ALL_TYPES(DEFINE_MOVE_ROW, _)

#define CAST_ENTRY(to, To, prefix, from, From, suffix) [to][from] = prefix##suffix##_row,
#define MOVE_ENTRY(type, T, prefix, unused) [type] = prefix##move_row,

RowFunction *row_cast(Om2Type to, Om2Type from)
{
    static RowFunction *const rows[OM2_TYPE_COUNT][OM2_TYPE_COUNT] = { EACH_CAST(CAST_ENTRY) };
    static RowFunction *const moves[OM2_TYPE_COUNT] = { EACH_ALL_TYPES(MOVE_ENTRY, _) };
    /* A string is a pointer, which moves as any other 64 bits do. */
    return to == from ? moves[to == OM2_STRING ? OM2_I64 : to] : rows[to][from];
}
