/* docs/deploy.md: folders of C, several targets, other compilers and architectures. */
#include "package/reader.h"
#include "test/support/cases.h"
#include "test/support/shell.h"
#include "test/support/suite.h"

#define QEMU_ARM "qemu-aarch64 -L /usr/aarch64-linux-gnu"
/* The runtime's speed does not matter here, and the time to compile it does. */
#define MAKE "make -s RUNTIME_FLAGS='-std=c11 -D_GNU_SOURCE'"

#ifdef __SANITIZE_ADDRESS__
enum { IS_SANITIZED = true };
#else
enum { IS_SANITIZED = false };
#endif

enum { SHAPE_BYTES = OM2_MAX_RANK * sizeof(int64_t) };

static ScratchFolder *folder;

static void set_up(void)
{
    folder = scratch_folder_new();
}

static void tear_down(void)
{
    scratch_folder_free(folder);
}

static size_t tensor_bytes(const Tensor *tensor)
{
    return (size_t)tensor_elements(tensor) * om2_type_size(tensor->type);
}

static char *tensor_path(guint number)
{
    return g_strdup_printf("%s/t%03u", folder, number);
}

/* As test/data/run_built_in.c takes it. */
static void save_tensor(guint number, const Tensor *tensor, bool has_elements)
{
    size_t size = SHAPE_BYTES + tensor_bytes(tensor);
    g_autofree char *path = tensor_path(number), *bytes = memset(g_malloc(size), 0x55, size);
    memcpy(bytes, tensor->sizes, tensor->rank * sizeof(int64_t));
    if (has_elements)
        memcpy(bytes + SHAPE_BYTES, tensor->data, tensor_bytes(tensor));
    ck_assert(
        g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

static Tensor *load_tensor(guint number, const Tensor *expected)
{
    g_autofree char *path = tensor_path(number), *bytes = NULL;
    ck_assert(g_file_get_contents(path, &bytes, NULL, NULL));
    Tensor *tensor = tensor_new(expected->type, expected->rank, (const int64_t *)bytes, NULL);
    memcpy(tensor->data, bytes + SHAPE_BYTES, tensor_bytes(tensor));
    return tensor;
}

typedef struct Setup {
    const char *name; /* of a field case */
    const char *target, *compiler, *emulator;
} Setup;

static const Setup setups[] = {
    { "names_not_c_identifiers", "native", "cc", "" },
    { "nms_after_filter", "native", "clang", "" },
    { "nan_inf_elementwise", "native", "clang", "" },
    { "quantize_ties", "x86-64", "cc", "qemu-x86_64 -cpu qemu64" },
    { "loop_carried_scan", "aarch64", "aarch64-linux-gnu-gcc", QEMU_ARM " -cpu cortex-a53" },
    { "matmulinteger_full_range", "aarch64-dotprod", "aarch64-linux-gnu-gcc", QEMU_ARM },
};

START_TEST(field_cases_are_right_when_built_in)
{
    const Setup *setup = &setups[_i];
    g_autofree char *path = g_build_filename("test/cases/field", setup->name, NULL);
    g_autoptr(GPtrArray) inputs = case_inputs(path), outputs = case_outputs(path);
    g_autoptr(GString) tensors = g_string_new(NULL);
    for (guint i = 0; i < inputs->len + outputs->len; i++) {
        bool is_input = i < inputs->len;
        save_tensor(i, is_input ? inputs->pdata[i] : outputs->pdata[i - inputs->len], is_input);
        g_string_append_printf(tensors, "%sT(%u)", i ? "," : "", i);
    }
    g_autofree char *script = g_strdup_printf(
        "export CC=%s; atc --model=\"$ROOT\"/%s/model.onnx --emit=c --output=m "
        "--soc_version=%s\n" MAKE
        " -C m; if nm -gP --defined-only m/libm.a | grep -v -e ^m_ -e :$; then false; fi\n"
        "$CC -I. -I\"$ROOT\"/include -DHEADER='\"m/m.h\"' -DTENSORS='%s' -o run "
        "\"$ROOT\"/test/data/run_built_in.c m/libm.a -lm; %s ./run 2 t???",
        setup->compiler, path, setup->target, tensors->str, setup->emulator);
    shell_succeeds(folder, script);
    for (guint i = 0; i < outputs->len; i++) {
        g_autoptr(Tensor) expected = outputs->pdata[i];
        outputs->pdata[i] = load_tensor(inputs->len + i, expected);
    }
    assert_case_outputs(path, outputs);
    if (g_str_equal(setup->target, "aarch64-dotprod")) {
        shell_succeeds(folder, "aarch64-linux-gnu-objdump -d run | grep -qw sdot");
        assert_contains(shell_fails(folder, QEMU_ARM " -cpu cortex-a53 ./run 1"), "lacks");
    }
}
END_TEST

/* Writes m.yaml, whose names would end a comment or a string, or make a trigraph. */
static void write_lookup(const char *size, const char *numbers)
{
    g_autofree char *path = g_build_filename(folder, "m.yaml", NULL);
    g_autofree char *text = g_strdup_printf(
        "{inputs: {'i*/\"': {type: i64, shape: [%s]}}, constants: {w: {type: f32, data: [%s]}},"
        " nodes: [{out: y, name: 'p*/\"?\?/', op: Gather, in: [w, 'i*/\"']}], outputs: [y]}",
        size, numbers);
    ck_assert(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

static void emit_lookup(const char *size, const char *numbers, const char *output)
{
    write_lookup(size, numbers);
    g_autofree char *script = g_strconcat("atc --model=m.yaml --emit=c --output=", output, NULL);
    shell_succeeds(folder, script);
}

START_TEST(static_models_link_together_and_use_no_heap)
{
    emit_lookup("1", "1, 2, 3", "a-1/");
    emit_lookup("1", "4, 5, 6", "float");
    ck_assert_str_eq(
        shell_succeeds(folder, MAKE
                       " -C a-1 THREADS=0; " MAKE " -C float THREADS=0; cat >main.cpp <<END\n"
                       "#include \"a-1/a_1.h\"\n#include \"float/float.h\"\n#include <stdio.h>\n"
                       "char arena[A_1_ARENA_BYTES + FLOAT_ARENA_BYTES];\n"
                       "int main() { int64_t i = 1, far = 3; float a, b;\n"
                       "  int status = a_1_run(0, arena, &i, &a) + float_run(0, arena, &i, &b);\n"
                       "  printf(\"%d %g %g\", status, a, b);\n"
                       "  return a_1_run(0, arena, &far, &a) != A_1_BAD_INDEX; }\nEND\n"
                       "c++ main.cpp a-1/liba_1.a float/libfloat.a -o main; ./main\n"
                       "if nm -u main | grep -e alloc -e mmap -e pthread; then false; fi"),
        "0 2 5");
    assert_contains(
        shell_succeeds(folder, "make -C float clean; ! make -C float CFLAGS=-ffast-math"),
        "fast math would change");
}
END_TEST

/* The runtime has a target_runs_here() and a bind_input() of its own. */
START_TEST(any_name_will_do_for_a_folder)
{
    static const char *const cases[][3] = { { "1", "target", "target" },
                                            { "n", "bind", "bind" },
                                            { "1", "OM2", "model_OM2" },
                                            { "1", "模型", "model_u6a21u578b" } };
    const char *output = cases[_i][1], *prefix = cases[_i][2];
    emit_lookup(cases[_i][0], "1, 2, 3", output);
    g_autofree char *script = g_strdup_printf(
        MAKE
        " -C %1$s; echo 'int main(void) { void *volatile run = %2$s_run; return !run; }' >main.c\n"
        "cc -include %1$s/%2$s.h main.c %1$s/lib%2$s.a -lm; ./a.out",
        output, prefix);
    shell_succeeds(folder, script);
}
END_TEST

START_TEST(a_dynamic_model_explains_faults_as_its_package_does)
{
    save_tensor(0, &(Tensor){ .type = OM2_I64, .rank = 1, .sizes = { 1 }, .data = &(int64_t){ 7 } },
                true);
    save_tensor(1, &(Tensor){ .type = OM2_F32, .rank = 1, .sizes = { 1 } }, false);
    emit_lookup("n", "1, 2, 3", "m");
    shell_succeeds(folder, MAKE " -C m; cc -I. -I\"$ROOT\"/include -DHEADER='\"m/m.h\"' -o run "
                                "\"$ROOT\"/test/data/run_built_in.c m/libm.a -lm");
    assert_contains(shell_fails(folder, "./run 1 t000 t001"),
                    "node \"p*/\"?\?/\" (Gather): an index is out of range");
}
END_TEST

START_TEST(a_folder_keeps_what_is_not_ours_or_has_not_changed)
{
    emit_lookup("n", "1, 2, 3", "m");
    shell_succeeds(folder, "touch m/src/mine.c; test -e m/src/runtime/context.c");
    emit_lookup("2", "1, 2, 3", "m");
    shell_succeeds(folder,
                   "test ! -e m/src/runtime/context.c; find m -exec touch -d 2020-01-01 {} +");
    emit_lookup("2", "3, 2, 7", "m");
    ck_assert_str_eq(shell_succeeds(folder, "ls m/src/mine.c; find m -type f -newermt 2021-01-01"),
                     "m/src/mine.c\nm/weights.bin\n");
    assert_contains(
        shell_fails(folder, "echo all: >Makefile; atc --model=m.yaml --emit=c --output=."),
        "hint: name a new folder");
    assert_contains(shell_fails(folder, "atc --model=m.yaml --emit=c --output=m.yaml"),
                    "hint: name a new folder");
}
END_TEST

START_TEST(what_needs_a_package_is_refused)
{
    write_lookup("2", "1, 2, 3");
    shell_succeeds(folder, "ln -s \"$ROOT\"/samples/args_refresh s");
    assert_contains(shell_fails(folder, "atc --model=m.yaml --emit=c --output=m --verify"),
                    "--verify needs a package");
    assert_contains(
        shell_fails(folder, "atc --model=m.yaml --emit=c --output=m --soc_version=x86-64,aarch64"),
        "for one target");
    assert_contains(
        shell_fails(folder, "atc --model=s/model.yaml --custom_op=s/scale.c --emit=c --output=m"),
        "cannot hold custom operators");
    assert_contains(
        shell_fails(folder, "atc --model=m.yaml --output=m --soc_version=x86-64-v4-vnni,znver4"),
        "need the same instructions");
    shell_succeeds(folder, "test ! -e m; test ! -e m.om");
}
END_TEST

START_TEST(the_compiler_sees_nothing_of_weights_or_places)
{
    write_lookup("2", "1, 2, 3");
    shell_succeeds(folder,
                   "printf '#!/bin/sh\\necho \"$@\" >>$LOG; cat *.c >>$LOG; exec cc \"$@\"' >spy\n"
                   "chmod +x spy; CC=./spy LOG=$PWD/a atc --model=m.yaml --output=a; mkdir other");
    write_lookup("2", "0.5, 9, 4");
    shell_succeeds(folder,
                   "CC=./spy TMPDIR=$PWD/other LOG=$PWD/b atc --model=m.yaml --output=other/b\n"
                   "grep -q model.c a; cmp a b; ! cmp -s a.om other/b.om");
}
END_TEST

#if defined(__x86_64__) && !defined(__SANITIZE_ADDRESS__)
#define ON_CPU(name) "qemu-x86_64 -cpu " name " \"$(command -v om2)\" "
#else
#define ON_CPU(name) "om2 "
#endif

/* `part` is one of the manifest's `weight_parts`. */
static bool opens_with_damage(const Package *sound, const Json *part)
{
    Span whole = sound->directory.archive;
    g_autofree unsigned char *bytes = g_memdup2(whole.data, whole.size);
    bytes[sound->weights.data - whole.data + item_of(part, 0)->integer] ^= 1;
    Package package;
    Failure failure;
    bool opens = package_open_memory((Span){ bytes, whole.size }, &package, &failure);
    ck_assert(!opens || !package_verify_other_weights(&package, &failure));
    assert_contains(failure.message, "weights.bin fails its checksum");
    package_close(&package);
    return opens;
}

/* Every target reads the table, and then a matrix. */
static void assert_only_used_weights_are_checked(const char *path)
{
    Package package;
    Failure failure;
    ck_assert(package_open_file(path, &package, &failure));
    ck_assert(package_verify_other_weights(&package, &failure));
    const Json *lists = member_of(package.manifest, "weight_parts");
    const Json *own = item_of(lists, package.model);
    int spared = 0;
    for (size_t i = 0; i < lists->count; i++) {
        const Json *parts = item_of(lists, i);
        ck_assert_uint_eq(parts->count, 2);
        ck_assert(!opens_with_damage(&package, item_of(parts, 0)));
        const Json *matrix = item_of(parts, 1);
        bool is_own = item_of(matrix, 0)->integer == item_of(item_of(own, 1), 0)->integer;
        ck_assert(opens_with_damage(&package, matrix) == !is_own);
        spared += !is_own;
    }
    ck_assert_int_gt(spared, 0);
    package_close(&package);
}

/* The weights of a matrix differ between these targets, and those of a table do not. */
START_TEST(the_best_of_several_targets_runs)
{
    shell_succeeds(
        folder,
        "echo \"{inputs: {i: {type: i64, shape: [9]}}, outputs: [y], constants: {"
        " t: {type: f32, shape: [100, 40], data: [$(seq -s, 4000)]},"
        " w: {type: f32, shape: [40, 50], data: [$(seq -s, -999 1000)]}},"
        " nodes: [{out: x, op: Gather, in: [t, i]}, {out: y, op: MatMul, in: [x, w]}]}\" >m.yaml\n"
        "unset CC; atc --model=m.yaml --output=m --soc_version='native, aarch64,x86-64,' --verify\n"
        "atc --model=m.yaml --output=one --soc_version=x86-64\n"
        "head -c 72 /dev/zero >i.bin; om2 run one.om --input=i.bin --output-dir=one\n" ON_CPU(
            "qemu64") "run m.om --input=i.bin --output-dir=m; diff -r one m\n"
                      "size() { unzip -p $1 data/constants/weights.bin | wc -c; }\n"
                      "test $(size m.om) -gt $(size one.om); test $(size m.om) -lt $((2 * $(size "
                      "one.om)))");
    g_autofree char *best = g_strdup_printf("yes, as %s\n", target_name(target_native()));
    assert_contains(shell_succeeds(folder, "om2 inspect m.om"), best);
    g_autofree char *described =
        g_strdup_printf("\"target\": \"%s\"", target_name(target_native()));
    assert_contains(shell_succeeds(folder, "om2 inspect m.om --json"), described);
    assert_only_used_weights_are_checked(scratch_path(folder, "m.om"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    /* The time of these is all in cc, which the sanitisers do not see. */
    if (!IS_SANITIZED) {
        tcase_add_loop_test(tests, field_cases_are_right_when_built_in, 0, G_N_ELEMENTS(setups));
        tcase_add_test(tests, static_models_link_together_and_use_no_heap);
        tcase_add_loop_test(tests, any_name_will_do_for_a_folder, 0, 4);
        tcase_add_test(tests, a_dynamic_model_explains_faults_as_its_package_does);
    }
    tcase_add_test(tests, a_folder_keeps_what_is_not_ours_or_has_not_changed);
    tcase_add_test(tests, what_needs_a_package_is_refused);
    tcase_add_test(tests, the_compiler_sees_nothing_of_weights_or_places);
    tcase_add_test(tests, the_best_of_several_targets_runs);
}
