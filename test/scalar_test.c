/* The edges of kernels/scalar.h, where C itself would be undefined or round twice. */
#include "graph/rows.h"
#include "kernels/scalar.h"
#include "test/support/suite.h"

#include <math.h>

START_TEST(every_function_has_exactly_its_declared_types)
{
    for (Function function = 0; function < FUNCTION_COUNT; function++) {
        for (Om2Type type = 0; type < OM2_TYPE_COUNT; type++)
            ck_assert((row_function(function, type) != NULL) ==
                      type_in(type, function_info(function)->types));
    }
}
END_TEST

START_TEST(integers_wrap_around)
{
    int fault = 0;
    ck_assert_int_eq(i32_add(INT32_MAX, 1), INT32_MIN);
    ck_assert_int_eq(i64_sub(INT64_MIN, 1), INT64_MAX);
    ck_assert_int_eq(u16_mul(65535, 65535), 1);
    ck_assert_int_eq(i8_abs(-128), -128);
    ck_assert_int_eq(i8_abs(-5), 5);
    ck_assert_int_eq(i64_div(INT64_MIN, -1, &fault), INT64_MIN);
    ck_assert_int_eq(i32_rem(INT32_MIN, -1, &fault), 0);
    ck_assert_int_eq(i32_div(-7, 2, &fault), -3);
    ck_assert_int_eq(i32_rem(-7, 2, &fault), -1);
    ck_assert_uint_eq(u64_div(5, UINT64_MAX, &fault), 0);
    ck_assert_int_eq(fault, OM2_FAULT_NONE);
}
END_TEST

START_TEST(faults_give_zero_and_their_cause)
{
    int fault = 0;
    ck_assert_int_eq(i64_wrap_index(-3, 3, &fault), 0);
    ck_assert_int_eq(i64_wrap_index(2, 3, &fault), 2);
    ck_assert_int_eq(fault, OM2_FAULT_NONE);
    ck_assert_int_eq(u8_rem(1, 0, &fault), 0);
    ck_assert_int_eq(fault, OM2_FAULT_DIVISION);
    const i64 outside[] = { 3, -4, INT64_MIN, INT64_MAX };
    for (int i = 0; i < 4; i++) {
        fault = 0;
        ck_assert_int_eq(i64_wrap_index(outside[i], 3, &fault), 0);
        ck_assert_int_eq(fault, OM2_FAULT_INDEX);
    }
}
END_TEST

START_TEST(long_shifts_and_negative_powers_are_defined)
{
    ck_assert_int_eq(u8_shift_left(0xFF, 4), 0xF0);
    ck_assert_int_eq(u32_shift_left(1, 32), 0);
    ck_assert_int_eq(i32_shift_left(1, -1), 0);
    ck_assert_int_eq(i8_shift_right(-8, 1), -4);
    ck_assert_int_eq(i64_shift_right(-8, 64), -1);
    ck_assert_uint_eq(u64_shift_right(UINT64_MAX, 64), 0);
    ck_assert_int_eq(i32_pow(-3, 3), -27);
    ck_assert_int_eq(i32_pow(2, -1), 0);
    ck_assert_int_eq(i8_pow(-1, -3), -1);
    ck_assert_int_eq(i64_pow(0, 0), 1);
}
END_TEST

START_TEST(extremes_keep_nan_and_the_first_of_equals)
{
    ck_assert(isnan(f32_max(NAN, 1)) && isnan(f32_max(1, NAN)));
    ck_assert(isnan(f64_min(NAN, 1)) && isnan(f64_min(1, NAN)));
    ck_assert(signbit(f32_max(-0.0F, 0)) && !signbit(f32_min(0, -0.0F)));
    ck_assert(f32_round(2.5F) == 2 && f32_round(-3.5F) == -4);
}
END_TEST

START_TEST(floats_saturate_on_the_way_to_integers)
{
    ck_assert_int_eq(i8_from_f32(-1.9F), -1);
    ck_assert_int_eq(i8_from_f32(300), 127);
    ck_assert_int_eq(u8_from_f32(-1), 0);
    ck_assert_int_eq(i32_from_f32(0x1p31F), INT32_MAX);
    ck_assert_int_eq(i32_from_f64(2147483646.9), INT32_MAX - 1);
    ck_assert_int_eq(i64_from_f64(-INFINITY), INT64_MIN);
    ck_assert_uint_eq(u64_from_f32(0x1p63F), (u64)1 << 63);
    ck_assert_int_eq(i64_from_f32(NAN), 0);
    ck_assert_int_eq(bool_from_f32(NAN), 1);
    ck_assert_int_eq(bool_from_f16(0x8000), 0);
    ck_assert_int_eq(bool_from_i32(256), 1);
    ck_assert_int_eq(u8_from_i32(-1), 255);
}
END_TEST

/* Between each finite half and the next: the ends, the tie, and the doubles either side of it. */
static void check_rounding(f64 (*widen)(u16), u16 (*narrow)(f64), u16 infinity, f64 overflow)
{
    for (u16 low = 0; low < infinity; low++) {
        u16 high = low + 1;
        f64 tie = (widen(low) + (high == infinity ? overflow : widen(high))) / 2;
        if (narrow(widen(low)) != low || narrow(-widen(low)) != (low | 0x8000) ||
            narrow(nextafter(tie, 0)) != low || narrow(nextafter(tie, INFINITY)) != high ||
            narrow(tie) != (low % 2 ? high : low))
            ck_abort_msg("rounding is wrong above %#x", low);
    }
    ck_assert(widen(infinity) == INFINITY && narrow(1e300) == infinity && narrow(1e-300) == 0);
    ck_assert(isnan(widen(narrow(NAN))));
}

START_TEST(half_floats_round_once_to_nearest_even)
{
    ck_assert(f32_from_f16(0x3C00) == 1 && f32_from_f16(1) == 0x1p-24F &&
              f32_from_f16(0x7BFF) == 65504);
    ck_assert(f32_from_bf16(0xC040) == -3);
    check_rounding(f64_from_f16, f16_from_f64, 0x7C00, 0x1p16);
    check_rounding(f64_from_bf16, bf16_from_f64, 0x7F80, 0x1p128);

    i64 tie = ((i64)1 << 60) + ((i64)1 << 52);
    ck_assert(f64_from_bf16(bf16_from_i64(tie)) == 0x1p60);
    ck_assert(f64_from_bf16(bf16_from_i64(-tie - 1)) == -0x1.02p60);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_function_has_exactly_its_declared_types);
    tcase_add_test(tests, integers_wrap_around);
    tcase_add_test(tests, faults_give_zero_and_their_cause);
    tcase_add_test(tests, long_shifts_and_negative_powers_are_defined);
    tcase_add_test(tests, extremes_keep_nan_and_the_first_of_equals);
    tcase_add_test(tests, floats_saturate_on_the_way_to_integers);
    tcase_add_test(tests, half_floats_round_once_to_nearest_even);
}
