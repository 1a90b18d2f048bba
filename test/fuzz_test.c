/* Replays test/fuzz/inputs/TARGET/: what fuzzing has found, and a good input for each target. A
 * file is to be accepted if its name starts with "good-", and otherwise refused. */
#include "test/fuzz/targets.h"
#include "test/support/scratch.h"
#include "test/support/suite.h"

START_TEST(kept_inputs_are_accepted_or_refused_cleanly)
{
    const FuzzTarget *target = &fuzz_targets[_i];
    g_log_set_always_fatal(G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL);
    g_autoptr(ScratchFolder) scratch = scratch_folder_new();
    g_autofree char *folder = g_build_filename("test/fuzz/inputs", target->name, NULL);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    int accepted = 0;
    for (const char *name = NULL; (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL), *data = NULL;
        size_t size = 0;
        ck_assert(g_file_get_contents(path, &data, &size, NULL));
        /* So that the log of a crash names the input. */
        g_printerr("%s\n", path);
        bool is_good = g_str_has_prefix(name, "good-");
        ck_assert_msg(fuzz_one(target, scratch, data, size) == is_good, "%s is %s", path,
                      is_good ? "refused" : "accepted");
        accepted += is_good;
    }
    ck_assert_int_gt(accepted, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    int count = 0;
    while (fuzz_targets[count].name)
        count++;
    tcase_add_loop_test(tests, kept_inputs_are_accepted_or_refused_cleanly, 0, count);
}
