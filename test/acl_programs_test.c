/* Programs that are built and run as those for Ascend are. */
#include "test/support/compiled.h"
#include "test/support/suite.h"

/* Under the sanitisers, whatever links our libraries needs them too. */
static const char *with_toolkit(const ScratchFolder *folder, const char *script)
{
    g_autofree char *whole = g_strconcat("export CC='" TEST_COMPILER "'\n"
                                         "export ATC_BUILD=\"${ATC_BUILD:-$ROOT/build}\"\n"
                                         ". \"$ATC_BUILD/set_env.sh\"\n",
                                         script, NULL);
    return shell_succeeds(folder, whole);
}

START_TEST(the_whole_api_builds_as_c_and_as_cxx)
{
    g_autoptr(ScratchFolder) folder = scratch_folder_new();
    with_toolkit(
        folder,
        "strict='-Wall -Wextra -pedantic -Werror'\n"
        "for part in . runtime acllib fwkacllib $(uname -m)-linux; do\n"
        "    home=$ASCEND_HOME_PATH/$part\n"
        "    $CC -std=c11 $strict -I\"$home/include\" \"$ROOT/test/data/acl_api.c\" "
        "        -L\"$home/lib64/stub\" -lascendcl -lacl_cblas -lacl_dvpp && ./a.out || exit\n"
        "done\n"
        "clang -x c++ -std=c++11 $strict -fPIC -I\"$DDK_PATH/runtime/include\" "
        "    -c \"$ROOT/test/data/acl_api.c\"\n"
        "$CC acl_api.o -L\"$NPU_HOST_LIB\" -lascendcl\n"
        "./a.out\n"
        "for header in \"$DDK_PATH\"/include/acl/*.h; do\n"
        "    echo 'int main(void) { return ACL_SUCCESS; }' | "
        "        cc -std=c99 $strict -fsyntax-only -include \"$header\" -x c -\n"
        "done");
}
END_TEST

START_TEST(set_env_finds_its_tree_through_a_link)
{
    g_autoptr(ScratchFolder) folder = scratch_folder_new();
    with_toolkit(
        folder, "ln -s \"$ATC_BUILD/set_env.sh\" 'a link.sh'\n"
                "found=$(env -i PATH=/usr/bin:/bin bash -euc '. \"./a link.sh\"; command -v atc')\n"
                "test \"$found\" -ef \"$ATC_BUILD/bin/atc\"");
}
END_TEST

START_TEST(pictures_are_classified_with_aipp_and_batch_gears)
{
    g_autoptr(ScratchFolder) folder = scratch_folder_new();
    assert_contains(with_toolkit(folder, "\"$ROOT/samples/acl/run.sh\""),
                    "A batch of 2:\npicture 8 is 8");
}
END_TEST

START_TEST(a_custom_operator_runs_without_its_plugin)
{
    g_autoptr(ScratchFolder) folder = scratch_folder_new();
    assert_contains(with_toolkit(folder, "\"$ROOT/samples/offline/run.sh\""),
                    "All 63 sums are right");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_whole_api_builds_as_c_and_as_cxx);
    tcase_add_test(tests, set_env_finds_its_tree_through_a_link);
    tcase_add_test(tests, pictures_are_classified_with_aipp_and_batch_gears);
    tcase_add_test(tests, a_custom_operator_runs_without_its_plugin);
}
