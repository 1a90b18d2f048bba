/* Where the weights that a model names may come from, for every format. */
#include "test/support/shell.h"
#include "test/support/suite.h"

/* Each script leaves a model in m/, with a side file whose location starts with `folder`. */
static const struct {
    const char *model, *folder, *script;
} formats[] = {
    { "model.onnx", "head/",
      "cp -r \"$ROOT/test/cases/untidy/external-file-per-tensor\" m; rm -r m/test_data_set_0" },
    { "wiring.air", "air_weight/",
      "mkdir m; cp -r \"$ROOT/test/cases/air/wiring.air\" \"$ROOT/test/cases/air/air_weight\" m" },
    { "model.yaml", "data/",
      "mkdir -p m/data; printf abcd > m/data/w.bin\n"
      "echo '{constants: {w: {type: u8, shape: [4], file: data/w.bin}}, outputs: [w]}' "
      "> m/model.yaml" },
};

static ScratchFolder *lay_out(int format)
{
    ScratchFolder *folder = scratch_folder_new();
    shell_succeeds(folder, formats[format].script);
    g_setenv("MODEL", formats[format].model, TRUE);
    g_setenv("INSIDE", formats[format].folder, TRUE);
    return folder;
}

/* The new location is as long as the old, so that a protobuf file stays whole. */
static void assert_refused(const ScratchFolder *folder, const char *start)
{
    g_autofree char *padding = g_strnfill(strlen(g_getenv("INSIDE")) - strlen(start) - 1, 'o');
    g_autofree char *outside = g_strconcat(start, padding, "/", NULL);
    g_setenv("OUTSIDE", outside, TRUE);
    shell_succeeds(folder, "mkdir -p m/$OUTSIDE; cp m/$INSIDE* m/$OUTSIDE\n"
                           "LC_ALL=C sed \"s|$INSIDE|$OUTSIDE|g\" m/$MODEL > m/moved-$MODEL");
    assert_contains(shell_fails(folder, "atc --mode=3 --model=m/moved-$MODEL"),
                    "outside the model's folder");
}

START_TEST(a_location_cannot_leave_the_folder)
{
    g_autoptr(ScratchFolder) folder = lay_out(_i);
    shell_succeeds(folder, "atc --mode=3 --model=m/$MODEL");
    assert_refused(folder, "../");
    assert_refused(folder, "/");
}
END_TEST

/* There every file, the model too, is a relative link to a blob that is named after its hash. */
START_TEST(a_hugging_face_cache_gives_the_same_graph)
{
    g_autoptr(ScratchFolder) folder = lay_out(_i);
    shell_succeeds(folder, "mkdir blobs snapshots; cp -r m snapshots/0a1b\n"
                           "for file in $(find snapshots -type f); do\n"
                           "    blob=blobs/$(sha256sum < $file | cut -c -64)\n"
                           "    mv $file $blob; ln -sr $blob $file\n"
                           "done\n"
                           "readlink snapshots/0a1b/$MODEL | grep '^../../blobs/'\n"
                           "atc --mode=3 --model=m/$MODEL --dump_graph=plain\n"
                           "atc --mode=3 --model=snapshots/0a1b/$MODEL --dump_graph=cached\n"
                           "diff -r plain cached");
}
END_TEST

/* AddressSanitizer cannot start under such a limit. */
#ifndef __SANITIZE_ADDRESS__
/* Booleans and misaligned numbers are copied. The file is mapped, and its copy no longer fits. */
START_TEST(a_copy_that_does_not_fit_is_an_error)
{
    static const char *const tensors[] = { "type: bool, shape: [400000000], offset: 0",
                                           "type: f32, shape: [100000000], offset: 1" };
    g_autoptr(ScratchFolder) folder = scratch_folder_new();
    g_setenv("TENSOR", tensors[_i], TRUE);
    assert_contains(
        shell_fails(folder,
                    "truncate -s 400000001 w.bin\n"
                    "echo \"{constants: {w: {$TENSOR, file: w.bin}}, outputs: w}\" >m.yaml\n"
                    "ulimit -v 750000; atc --mode=3 --model=m.yaml"),
        "not enough memory for a tensor");
    assert_contains(shell_fails(folder, "ulimit -v 300000; atc --mode=3 --model=m.yaml"),
                    "side file \"w.bin\": there is not enough memory to map the file");
}
END_TEST
#endif

void add_tests(TCase *tests)
{
#ifndef __SANITIZE_ADDRESS__
    tcase_add_loop_test(tests, a_copy_that_does_not_fit_is_an_error, 0, 2);
#endif
    tcase_add_loop_test(tests, a_location_cannot_leave_the_folder, 0, G_N_ELEMENTS(formats));
    tcase_add_loop_test(tests, a_hugging_face_cache_gives_the_same_graph, 0, G_N_ELEMENTS(formats));
}
