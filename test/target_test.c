/* Targets, and which of them this machine runs. */
#include "package/target.h"
#include "test/support/suite.h"

START_TEST(targets_have_names_and_the_native_one_runs)
{
    for (int i = 0; i < TARGET_COUNT; i++) {
        Target target;
        ck_assert(target_from_name(target_name((Target)i), &target));
        ck_assert_int_eq(target, i);
    }
    ck_assert(!target_from_name("x86-64-v5", &(Target){ 0 }));
    ck_assert(target_runs_here(target_native(), NULL));
#ifdef __x86_64__
    ck_assert_int_eq(target_native() >= TARGET_X86_64_V4, __builtin_cpu_supports("avx512vl") != 0);
    ck_assert_int_eq(target_native() == TARGET_X86_64_V4_VNNI,
                     __builtin_cpu_supports("avx512vnni") != 0);
    ck_assert_int_eq(target_runs_here(TARGET_X86_64_V3, NULL), __builtin_cpu_supports("avx2") != 0);
#endif
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, targets_have_names_and_the_native_one_runs);
}
