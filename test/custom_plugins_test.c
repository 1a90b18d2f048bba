/* Plugins: finding, refreshing, packaging, loading and unloading them. */
#include "atc/stores.h"
#include "frontend/air_model.h"
#include "frontend/yaml.h"
#include "test/support/plugins.h"
#include "test/support/suite.h"

#include <pthread.h>

#define ONE_NODE(type) \
    INPUT_X("[1]") "nodes: [{out: y, domain: test, op: " type ", in: [x]}]\noutputs: [y]"
#define REFUSED(command) "status=0; " command " || status=$?; test $status = 255"
#define ATC "atc --model=m.yaml --output=m "
#define CROSS_CC "aarch64-linux-gnu-gcc"

static const char *path_of(const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_intern_string(path);
}

static void write_graph(const char *graph)
{
    ck_assert(g_file_set_contents(path_of("m.yaml"), graph, -1, NULL));
}

static const char *list_custom_entries(void)
{
    return shell_succeeds(folder, "unzip -Z1 m.om | sed -n 's,^data/custom_ops/,,p'");
}

START_TEST(a_package_carries_the_plugins_and_kernels_that_it_uses)
{
    compile_graph("--soc_version=x86-64", "inputs: {x: {type: f32, shape: [1]}}\n"
                                          "constants: {c: [0.]}\n"
                                          "nodes:\n"
                                          "- {out: a, domain: test, op: Portable, in: [x]}\n"
                                          "- {out: b, domain: test, op: Portable, in: [a]}\n"
                                          "- {out: folded, domain: test, op: Portable, in: [c]}\n"
                                          "- {out: positive, op: Sign, in: [folded]}\n"
                                          "outputs: [b, positive]");
    ck_assert_str_eq(list_custom_entries(), "shared_libs/host.so\nbinaries_x86-64/Portable.bin\n");
    ck_assert_str_eq(shell_succeeds(folder, "rm *.so; unzip -p m.om '*/Portable.bin'"), "x86-64");
    ck_assert_str_eq(run_once("1"), "13; 1");
    shell_succeeds(folder, "unzip -q m.om; make -s -C data/model_0/src");
}
END_TEST

START_TEST(a_detached_subgraph_has_its_operators_packaged)
{
    compile_graph("", INPUT_X("[1]") "nodes: [{out: y, op: Neg, in: [x]}]\noutputs: [y]");
    g_autoptr(Graph) graph = yaml_read(path_of("m.yaml"), NULL);
    g_autoptr(AirModel) model = air_from_graph(graph, NULL);
    Air__Graph *detached = air_new_graph(model, "detached");
    air_add_op(model, detached, "unused", "Portable", 1);
    air_append(model, model->proto, graph, detached);
    ck_assert(air_save(model, path_of("m.air"), NULL));

    shell_succeeds(folder, "atc --model=m.air --output=m --soc_version=x86-64 --custom_op=host.so");
    ck_assert_str_eq(list_custom_entries(), "shared_libs/host.so\nbinaries_x86-64/Portable.bin\n");
    ck_assert_str_eq(run_once("2"), "-2");
}
END_TEST

START_TEST(operators_that_are_not_portable_or_write_nothing_still_run)
{
    compile_graph("", "inputs: {x: {type: f32, shape: [1]}}\n"
                      "nodes: [{out: a, domain: test, op: Hollow, in: [x]}, {out: y, domain: test, "
                      "op: Fixed, in: [a]}]\n"
                      "outputs: [y]");
    ck_assert_str_eq(list_custom_entries(), "shared_libs/host.so\nshared_libs/device.so\n");
    ck_assert_str_eq(run_once("5"), "5");
}
END_TEST

START_TEST(plugins_that_a_model_does_not_use_change_no_byte)
{
    compile_graph("", INPUT_X("[n]") "nodes: [{out: y, op: Add, in: [x, x]}]\noutputs: [y]");
    shell_succeeds(folder, "atc --model=m.yaml --output=plain; cmp m.om plain.om\n"
                           "if unzip -p m.om | grep -a 'DISPATCH_\\|stream_num'; then false; fi");
}
END_TEST

START_TEST(a_c_file_gives_the_same_package_wherever_it_is)
{
    write_graph(ONE_NODE("Sum"));
    shell_succeeds(folder,
                   "for place in a 'b c'; do mkdir \"$place\"\n"
                   "cp \"$ROOT/test/data/custom/host.c\" \"$place/body.h\"\n"
                   "echo '#include \"body.h\"' >\"$place/-my op.c\"\n" ATC
                   "--custom_op=\"$place/-my op.c\" --depfile=m.d; mv m.om \"$place\"; done\n"
                   "cmp a/m.om 'b c/m.om'; grep -q op.c m.d");
}
END_TEST

START_TEST(folders_are_searched_in_order_and_other_libraries_passed_over)
{
    write_graph("inputs: {x: {type: f32, shape: [1]}}\n"
                "nodes: [{out: a, domain: test, op: Shift, in: [x]}, {out: y, domain: test, op: "
                "Fixed, in: [a]}]\n"
                "outputs: [y]");
    shell_succeeds(folder,
                   "deep=second/op_graph/lib/linux/$(uname -m); mkdir -p first $deep\n"
                   "for amount in 10 20; do c++ -shared -fPIC -I\"$ROOT/include\" -DAMOUNT=$amount "
                   "\"$ROOT/test/data/custom/statics.cpp\" -o $amount.so; done\n"
                   "mv 10.so first/op.so; mv 20.so $deep/other.so; mv device.so $deep/op.so\n"
                   "echo 'int other;' | cc -shared -x c - -o first/a.so; echo text >first/b.so\n"
                   "ASCEND_CUSTOM_OPP_PATH=missing::first:second " ATC);
    ck_assert_str_eq(list_custom_entries(), "shared_libs/op.so\nshared_libs/op-2.so\n");
    ck_assert_str_eq(run_once("1"), "12");
}
END_TEST

#define BAD_PLUGIN(text) "printf '#include <om2_op.h>\\n%s\\n' '" text "' >p.c; plugin=p.c"
#define BAD_OPERATOR(fields)                                                          \
    BAD_PLUGIN("static int f(Om2OpContext *c) { return 0; }"                          \
               " static const Om2Operator all[] = { { .type = \"T\", " fields " } };" \
               " OM2_OP_PLUGIN(all)")

static const struct {
    const char *script, *message;
} bad_plugins[] = {
    { "plugin=none.so", "none.so: " },
    { "plugin=m.yaml", "m.yaml is neither a .c file nor a whole 64-bit shared library" },
    { "head -c 9000 host.so >p.so; plugin=p.so", "nor a whole 64-bit shared library" },
    { "echo 'int a;' | cc -shared -x c - -o p.so; plugin=p.so", "does not export om2_op_plugin" },
    { "cp host.so p.so; echo >>p.so; plugin=host.so,p.so", "both have Sum for the host" },
    { BAD_PLUGIN("int a = ;"), "p.c:2:9: error" },
    { BAD_PLUGIN("int a;"), "p.c does not define om2_op_plugin" },
    { BAD_PLUGIN("const Om2OpPlugin *om2_op_plugin(void) { return 0; }"), "gives no valid table" },
    { BAD_PLUGIN("const Om2OpPlugin *om2_op_plugin(void)"
                 " { static Om2OpPlugin p = { 99 }; return &p; }"),
      "it has version 99 of the operator interface" },
    { BAD_OPERATOR(".outputs = \"y\", .launch = f"), "its operator T has neither execute" },
    { BAD_OPERATOR(".outputs = \"y:float\", .execute = f"), "of T: \"float\" is not a type" },
    { BAD_OPERATOR(".outputs = \"y* z\", .execute = f"), "\"z\" is out of place" },
    { BAD_OPERATOR(".outputs = \"y\", .attributes = \"a\", .execute = f"), "has no valid kind" },
};

START_TEST(a_bad_plugin_is_refused_with_its_cause)
{
    write_graph(ONE_NODE("Sum"));
    g_autofree char *script =
        g_strconcat(bad_plugins[_i].script, "\n" REFUSED(ATC "--custom_op=$plugin"), NULL);
    assert_contains(shell_succeeds(folder, script), bad_plugins[_i].message);
}
END_TEST

#ifdef __x86_64__
START_TEST(cross_compiling_needs_both_builds)
{
#define CROSS "CC=" CROSS_CC " " ATC "--soc_version=aarch64 "
#define IS_FOR_ARM "\nunzip -p m.om '*/host.so' | od -An -j18 -N1 -tu1 | grep -qw 183; rm m.om"
    write_graph(ONE_NODE("Portable"));
    shell_succeeds(folder, "mkdir arm; cp \"$ROOT/test/data/custom/host.c\" .\n" CROSS_CC
                           " -shared -fPIC -I\"$ROOT/include\" host.c -o arm/host.so");
    assert_contains(shell_succeeds(folder, REFUSED(ATC "--custom_op=arm/host.so")),
                    "arm/host.so is built for aarch64, but the package is for x86_64");
    assert_contains(shell_succeeds(folder, REFUSED(CROSS "--custom_op=host.so")),
                    "is built for x86_64, and the package is for aarch64");
    assert_contains(shell_succeeds(folder, REFUSED(CROSS "--custom_op=arm/host.so")),
                    "also pass a host build");
    shell_succeeds(folder, CROSS "--custom_op=arm/host.so,host.so" IS_FOR_ARM);
    shell_succeeds(folder, CROSS
                   "--custom_op=host.c\n"
                   "test $(unzip -p m.om '*/binaries_aarch64/Portable.bin') = aarch64" IS_FOR_ARM);
    shell_succeeds(folder, "lib=opp/op_graph/lib/linux; mkdir -p $lib/x86_64\n"
                           "mv arm $lib/aarch64; mv host.so $lib/x86_64\n"
                           "ASCEND_CUSTOM_OPP_PATH=opp " CROSS IS_FOR_ARM);
}
END_TEST
#endif

typedef struct Footprint {
    guint descriptors, mappings;
} Footprint;

/* Anonymous mappings are left out: allocators, above all the sanitisers', make them at will. */
static Footprint footprint(void)
{
    Footprint counts = { 0 };
    g_autoptr(GDir) descriptors = g_dir_open("/proc/self/fd", 0, NULL);
    while (g_dir_read_name(descriptors))
        counts.descriptors++;
    g_autofree char *maps = NULL;
    ck_assert(g_file_get_contents("/proc/self/maps", &maps, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(maps, "\n", -1);
    for (char **line = lines; *line; line++) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
        counts.mappings += strchr(*line, '/') != NULL;
#else
        counts.mappings++;
#endif
    }
    return counts;
}

static void assert_footprint(Footprint before)
{
    Footprint after = footprint();
    ck_assert_uint_eq(after.descriptors, before.descriptors);
    ck_assert_uint_eq(after.mappings, before.mappings);
}

/* The second set of flags makes libraries that the dynamic linker never unloads. */
static void make_twin_packages(int flavour)
{
    write_graph(ONE_NODE("Shift"));
    g_autofree char *script = g_strdup_printf(
        "for amount in 2 3; do\n"
        "g++ -shared -fPIC %s -I\"$ROOT/include\" -DAMOUNT=$amount "
        "\"$ROOT/test/data/custom/statics.cpp\" -o libop.so\n"
        "nm -D libop.so | grep -q ' u '\n"
        "atc --model=m.yaml --output=$amount --custom_op=libop.so; done; rm libop.so",
        flavour ? "-Wl,-z,nodelete" : "");
    shell_succeeds(folder, script);
}

static void run_twin(const char *name, const char *result)
{
    g_auto(Running) running = start_package(name, 1);
    ck_assert_str_eq(run_numbers(&running, "10"), result);
}

START_TEST(plugins_of_one_name_work_side_by_side_and_in_turn_without_leaks)
{
    make_twin_packages(_i);
    {
        g_auto(Running) two = start_package("2.om", 1);
        run_twin("3.om", "13");
        run_twin("2.om", "12");
        ck_assert_str_eq(run_numbers(&two, "10"), "12");
    }
    Footprint before = footprint();
    for (int i = 0; i < 500; i++) {
        run_twin("3.om", "13");
        run_twin("2.om", "12");
    }
    assert_footprint(before);
}
END_TEST

START_TEST(a_thousand_loads_with_streams_and_kernels_leak_nothing)
{
    compile_graph("--soc_version=x86-64",
                  "inputs: {x: {type: f32, shape: [1]}}\n"
                  "nodes:\n"
                  "- {out: a, domain: test, op: Portable, in: [x]}\n"
                  "- {out: b, domain: test, op: Updated, in: [a], blocks: [9999]}\n"
                  "- {out: y, domain: test, op: Attached, in: [b], keys: [p]}\n"
                  "outputs: [y]");
    run_twin("m.om", "18");
    Footprint before = footprint();
    for (int i = 0; i < 1000; i++)
        run_twin("m.om", "18");
    assert_footprint(before);
}
END_TEST

START_TEST(a_load_that_fails_midway_leaks_nothing)
{
    compile_graph("", "inputs: {x: {type: f32, shape: [1]}}\n"
                      "nodes:\n"
                      "- {out: a, domain: test, op: Fixed, in: [x]}\n"
                      "- {out: b, domain: test, op: Portable, in: [a]}\n"
                      "- {out: y, domain: test, op: Stale, in: [b]}\n"
                      "outputs: [y]");
    Footprint before = { 0 };
    for (int i = 0; i < 20; i++) {
        /* The first load may grow the heap. */
        before = i == 1 ? footprint() : before;
        Om2Model *model = NULL;
        ck_assert_int_eq(om2_load_file(path_of("m.om"), &model), OM2_OPERATOR_FAILED);
        assert_contains(om2_last_error(),
                        "node \"y\" (Stale): deserialize failed: the kernel is stale");
    }
    assert_footprint(before);
}
END_TEST

static CustomOps *refresh(Stores *stores)
{
    return stores_refresh(stores, NULL, &(PluginTarget){ .target = target_native() }, NULL);
}

static bool has(const CustomOps *ops, const char *type, Om2OpBackend backend)
{
    return custom_ops_find(ops, "test", type, backend) != NULL;
}

START_TEST(a_refresh_sees_new_plugins_and_otherwise_does_nothing)
{
    g_autoptr(Stores) stores = stores_new();
    g_autoptr(CustomOps) empty = refresh(stores), still_empty = refresh(stores);
    ck_assert_ptr_eq(empty, still_empty);

    ck_assert(stores_load(stores, path_of("host.so"), NULL));
    g_autoptr(CustomOps) stale = stores_query(stores), host = refresh(stores),
                         same = refresh(stores);
    ck_assert_ptr_eq(stale, empty);
    ck_assert_ptr_eq(host, same);
    ck_assert(has(host, "Both", OM2_OP_HOST) && !has(host, "Both", OM2_OP_DEVICE));

    g_setenv("ASCEND_CUSTOM_OPP_PATH", folder, TRUE);
    g_autoptr(CustomOps) both = refresh(stores);
    ck_assert(has(both, "Both", OM2_OP_HOST) && has(both, "Both", OM2_OP_DEVICE));
    ck_assert(!has(host, "Both", OM2_OP_DEVICE));
}
END_TEST

static Stores *shared_stores;
static const char *plugin_paths[2];

/* Returns non-NULL if anything was amiss. */
static void *use_stores(void *number)
{
    int which = GPOINTER_TO_INT(number) % 2;
    bool ok = true;
    for (int i = 0; i < 50; i++) {
        g_autoptr(Stores) own = stores_new();
        Stores *stores = i % 2 ? own : shared_stores;
        ok &= stores_load(stores, plugin_paths[which], NULL);
        g_autoptr(CustomOps) refreshed = refresh(stores), queried = stores_query(stores);
        ok &= has(refreshed, "Both", which) && has(queried, "Both", which);
    }
    return GINT_TO_POINTER(!ok);
}

START_TEST(stores_are_safe_from_many_threads)
{
    pthread_t threads[6];
    shared_stores = stores_new();
    plugin_paths[OM2_OP_HOST] = path_of("host.so");
    plugin_paths[OM2_OP_DEVICE] = path_of("device.so");
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, use_stores, GSIZE_TO_POINTER(i)), 0);
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++) {
        void *failed = NULL;
        pthread_join(threads[i], &failed);
        ck_assert_ptr_null(failed);
    }
    stores_free(shared_stores);
}
END_TEST

void add_tests(TCase *tests)
{
    add_plugin_fixtures(tests);
#ifdef __x86_64__
    tcase_add_test(tests, a_package_carries_the_plugins_and_kernels_that_it_uses);
    tcase_add_test(tests, cross_compiling_needs_both_builds);
    tcase_add_test(tests, a_thousand_loads_with_streams_and_kernels_leak_nothing);
#endif
    tcase_add_test(tests, a_detached_subgraph_has_its_operators_packaged);
    tcase_add_test(tests, operators_that_are_not_portable_or_write_nothing_still_run);
    tcase_add_test(tests, plugins_that_a_model_does_not_use_change_no_byte);
    tcase_add_test(tests, a_c_file_gives_the_same_package_wherever_it_is);
    tcase_add_test(tests, folders_are_searched_in_order_and_other_libraries_passed_over);
    tcase_add_loop_test(tests, a_bad_plugin_is_refused_with_its_cause, 0,
                        G_N_ELEMENTS(bad_plugins));
    tcase_add_loop_test(tests, plugins_of_one_name_work_side_by_side_and_in_turn_without_leaks, 0,
                        2);
    tcase_add_test(tests, a_load_that_fails_midway_leaks_nothing);
    tcase_add_test(tests, a_refresh_sees_new_plugins_and_otherwise_does_nothing);
    tcase_add_test(tests, stores_are_safe_from_many_threads);
}
