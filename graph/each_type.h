/* The members of each type set of graph/functions.h, for instantiating kernels/scalar.h.
 *
 * EACH_SET(X, ...) expands X(type, C type, prefix of its functions, ...) for every member.
 */
#ifndef GRAPH_EACH_TYPE_H
#define GRAPH_EACH_TYPE_H

#define EACH_ONLY_I64(X, ...) X(OM2_I64, i64, i64_, __VA_ARGS__)
#define EACH_BOOLS(X, ...) X(OM2_BOOL, boolean, bool_, __VA_ARGS__)
#define EACH_HALF_FLOATS(X, ...) \
    X(OM2_F16, f16, f16_, __VA_ARGS__) X(OM2_BF16, bf16, bf16_, __VA_ARGS__)
#define EACH_FULL_FLOATS(X, ...) \
    X(OM2_F32, f32, f32_, __VA_ARGS__) X(OM2_F64, f64, f64_, __VA_ARGS__)
#define EACH_INTEGERS(X, ...)          \
    X(OM2_I8, i8, i8_, __VA_ARGS__)    \
    X(OM2_I16, i16, i16_, __VA_ARGS__) \
    X(OM2_I32, i32, i32_, __VA_ARGS__) \
    X(OM2_I64, i64, i64_, __VA_ARGS__) \
    X(OM2_U8, u8, u8_, __VA_ARGS__)    \
    X(OM2_U16, u16, u16_, __VA_ARGS__) \
    X(OM2_U32, u32, u32_, __VA_ARGS__) \
    X(OM2_U64, u64, u64_, __VA_ARGS__)

#define EACH_SMALL_FLOATS(X, ...)                           \
    X(OM2_F8E4M3FN, f8e4m3fn, f8e4m3fn_, __VA_ARGS__)       \
    X(OM2_F8E4M3FNUZ, f8e4m3fnuz, f8e4m3fnuz_, __VA_ARGS__) \
    X(OM2_F8E5M2, f8e5m2, f8e5m2_, __VA_ARGS__)             \
    X(OM2_F8E5M2FNUZ, f8e5m2fnuz, f8e5m2fnuz_, __VA_ARGS__) \
    X(OM2_F8E8M0, f8e8m0, f8e8m0_, __VA_ARGS__)             \
    X(OM2_F4E2M1, f4e2m1, f4e2m1_, __VA_ARGS__)
#define EACH_SMALL_INTEGERS(X, ...) \
    X(OM2_I4, i4, i4_, __VA_ARGS__) \
    X(OM2_U4, u4, u4_, __VA_ARGS__) \
    X(OM2_I2, i2, i2_, __VA_ARGS__) \
    X(OM2_U2, u2, u2_, __VA_ARGS__)

#define EACH_INTEGER_OR_BOOL(...) EACH_INTEGERS(__VA_ARGS__) EACH_BOOLS(__VA_ARGS__)
#define EACH_COMPUTABLE(...) EACH_FULL_FLOATS(__VA_ARGS__) EACH_INTEGERS(__VA_ARGS__)
#define EACH_COMPUTABLE_OR_BOOL(...) EACH_COMPUTABLE(__VA_ARGS__) EACH_BOOLS(__VA_ARGS__)
#define EACH_PLAIN_TYPES(...) EACH_COMPUTABLE_OR_BOOL(__VA_ARGS__) EACH_HALF_FLOATS(__VA_ARGS__)
#define EACH_ALL_TYPES(...) \
    EACH_PLAIN_TYPES(__VA_ARGS__) EACH_SMALL_FLOATS(__VA_ARGS__) EACH_SMALL_INTEGERS(__VA_ARGS__)

#endif
