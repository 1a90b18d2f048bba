/* Writing packages, and reading them back. */
#include "package/reader.h"
#include "test/support/sample_package.h"
#include "test/support/suite.h"

#include <signal.h>
#include <sys/resource.h>

static void open_or_fail(const Sample *sample, Package *package)
{
    Failure failure;
    ck_assert_msg(package_open_file(sample->path, package, &failure), "%s", failure.message);
}

START_TEST(metadata_survives_and_stays_text)
{
    g_autoptr(Sample) sample = sample_new("");
    Package package;
    open_or_fail(sample, &package);

    const ModelMeta *meta = &package.meta;
    ck_assert_str_eq(meta->name, "sample \"\x1b\\xe9 模型");
    ck_assert_uint_eq(meta->input_count, 3);
    ck_assert_str_eq(meta->inputs[1].name, "x=\\xff");
    ck_assert_int_eq(meta->inputs[1].type, OM2_I64);
    ck_assert_int_eq(meta->inputs[1].rank, 0);
    ck_assert_uint_eq(meta->inputs[2].bytes, 0);
    ck_assert_int_eq(meta->outputs[0].shape[1], 3);
    ck_assert_uint_eq(meta->outputs[0].bytes, 24);
    ck_assert_uint_eq(meta->arena_bytes, 24);
    ck_assert_uint_eq(meta->scratch_bytes, 4);
    package_close(&package);
}
END_TEST

typedef struct DynamicRecords {
    Om2Port input, output;
    SymbolRecord symbols[2];
    GearShape gear;
    CacheRecord cache;
} DynamicRecords;

static void make_dynamic(Sample *sample, DynamicRecords *records)
{
    *records = (DynamicRecords){
        .input = { "past", .type = OM2_F32, .rank = 2, .shape = { 2, OM2_OPEN },
                   .open[1] = { "n", .symbol = 1 } },
        .output = { "present", .type = OM2_F32, .rank = 2, .shape = { 2, OM2_OPEN },
                    .open[1] = { .label = "n + 1" } },
        .symbols = { { "room", INT64_MIN, INT64_MAX }, { "n", 3, 9 } },
        .gear = { { 2, 5 } },
        .cache = { .ports.axis = 1 },
    };
    ModelMeta *meta = &sample->contents.meta;
    meta->is_dynamic = true;
    meta->inputs = &records->input;
    meta->outputs = &records->output;
    meta->symbols = records->symbols;
    meta->gears = &records->gear;
    meta->caches = &records->cache;
    meta->input_count = meta->output_count = meta->gear_count = meta->cache_count = 1;
    meta->symbol_count = 2;
    meta->slot_count = 7;
}

START_TEST(dynamic_records_survive)
{
    g_autoptr(Sample) sample = sample_new("");
    DynamicRecords records;
    make_dynamic(sample, &records);
    sample_write(sample);
    Package package;
    open_or_fail(sample, &package);

    const ModelMeta *meta = &package.meta;
    const Om2Dimension *open = &meta->inputs[0].open[1];
    ck_assert(meta->is_dynamic && meta->slot_count == 7);
    ck_assert(open->symbol == 1 && open->low == 3 && open->high == 9);
    ck_assert(meta->symbols[0].low == INT64_MIN && meta->symbols[0].high == INT64_MAX);
    ck_assert_str_eq(meta->outputs[0].open[1].label, "n + 1");
    ck_assert_int_eq(gear_shape(meta, 0, 0)[1], 5);
    ck_assert_int_eq(meta->caches[0].ports.axis, 1);
    package_close(&package);
}
END_TEST

START_TEST(a_record_that_points_nowhere_is_refused)
{
    g_autoptr(Sample) sample = sample_new("");
    DynamicRecords records;
    int *const indices[] = { &records.input.open[1].symbol, &records.cache.ports.axis,
                             &records.cache.room_symbol };
    for (size_t i = 0; i < G_N_ELEMENTS(indices); i++) {
        make_dynamic(sample, &records);
        *indices[i] = 2;
        sample_write(sample);
        Package package;
        Failure failure;
        ck_assert(!package_open_file(sample->path, &package, &failure));
        assert_contains(failure.message, "meta.json has a missing or impossible value");
    }
}
END_TEST

START_TEST(unzip_accepts_it)
{
    g_autoptr(Sample) sample = sample_new("");
    char *command[] = { "unzip", "-t", sample->path, NULL };
    g_autofree char *listing = NULL;
    int status;
    ck_assert(g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &listing, NULL,
                           &status, NULL));
    ck_assert_msg(status == 0, "%s", listing);
    assert_contains(listing, "data/model_0/src/model.c");
}
END_TEST

START_TEST(bytes_depend_on_neither_folder_nor_time_zone)
{
    g_setenv("TZ", "UTC0", TRUE);
    tzset();
    g_autoptr(Sample) first = sample_new("");
    g_setenv("TZ", "XYZ-13", TRUE);
    tzset();
    g_autoptr(Sample) second = sample_new("");
    g_autoptr(GBytes) a = sample_bytes(first);
    g_autoptr(GBytes) b = sample_bytes(second);
    ck_assert(g_bytes_equal(a, b));

    /* The first entry's time and date: the start of 1980, not the present. */
    ck_assert_mem_eq((const char *)g_bytes_get_data(a, NULL) + 10, "\0\0\x21\0", 4);
}
END_TEST

static const WeightBlob ragged_blobs[] = {
    { 64, 100001, 1 }, { 100065, 0, 1 }, { 100065, 3, 1 }, { 150000, 70000, 1 }
};
enum { RAGGED_SIZE = 220100 };

typedef struct Producer {
    size_t calls;
    int alive;
    size_t stop_at;            /* the call that fails, counted from 1 */
    GCancellable *cancellable; /* if set, that call cancels instead */
    void *blob;
} Producer;

static void release_blob(void *user_data)
{
    Producer *producer = user_data;
    g_free(producer->blob);
    producer->alive--;
}

static GBytes *produce_ragged(void *user_data, size_t index, GError **error)
{
    Producer *producer = user_data;
    ck_assert_uint_eq(index, producer->calls++);
    ck_assert_int_eq(producer->alive, 0);
    if (producer->calls == producer->stop_at) {
        g_cancellable_cancel(producer->cancellable);
        if (!producer->cancellable) {
            g_set_error(error, G_IO_ERROR, G_IO_ERROR_BUSY, "the producer's own words");
            return NULL;
        }
    }
    size_t size = ragged_blobs[index].size;
    producer->alive++;
    producer->blob = memset(g_malloc(size + 1), (int)index + 1, size);
    return g_bytes_new_with_free_func(producer->blob, size, release_blob, producer);
}

static void use_ragged_weights(Sample *sample, Producer *producer)
{
    sample->contents.meta.weight_bytes = RAGGED_SIZE;
    sample->contents.weights =
        (PackageWeights){ ragged_blobs, G_N_ELEMENTS(ragged_blobs), produce_ragged, producer };
}

START_TEST(weights_stream_one_blob_at_a_time_onto_a_page)
{
    g_autoptr(Sample) sample = sample_new("");
    Producer producer = { 0 };
    use_ragged_weights(sample, &producer);
    sample_write(sample);
    ck_assert_uint_eq(producer.calls, G_N_ELEMENTS(ragged_blobs));

    g_autofree char *expected = g_malloc0(RAGGED_SIZE);
    for (size_t i = 0; i < G_N_ELEMENTS(ragged_blobs); i++)
        memset(expected + ragged_blobs[i].offset, (int)i + 1, ragged_blobs[i].size);
    Package package;
    open_or_fail(sample, &package);
    ck_assert_uint_eq((uintptr_t)package.weights.data % 4096, 0);
    ck_assert_uint_eq(package.weights.size, RAGGED_SIZE);
    ck_assert_mem_eq(package.weights.data, expected, RAGGED_SIZE);
    package_close(&package);
}
END_TEST

START_TEST(a_model_may_have_no_weights)
{
    g_autoptr(Sample) sample = sample_new("");
    sample->contents.meta.weight_bytes = 0;
    sample->contents.weights = (PackageWeights){ 0 };
    sample->contents.options = NULL;
    sample_write(sample);
    Package package;
    open_or_fail(sample, &package);
    ck_assert_uint_eq(package.weights.size, 0);
    ck_assert_uint_eq((uintptr_t)package.weights.data % 4096, 0);
    package_close(&package);
}
END_TEST

/* Checks that the older package, and nothing else, is in the folder afterwards. */
static GError *fail_to_write(const Sample *sample, GCancellable *cancellable)
{
    g_autoptr(GBytes) before = sample_bytes(sample);
    GError *error = NULL;
    ck_assert(!package_write(sample->path, &sample->contents, 1, cancellable, &error));
    g_autoptr(GBytes) after = sample_bytes(sample);
    ck_assert(g_bytes_equal(before, after));
    ck_assert_uint_eq(count_folder_entries(sample->folder), 1);
    return error;
}

START_TEST(a_failing_producer_leaves_the_older_package)
{
    g_autoptr(Sample) sample = sample_new("");
    Producer producer = { .stop_at = 3 };
    use_ragged_weights(sample, &producer);
    g_autoptr(GError) error = fail_to_write(sample, NULL);
    ck_assert_str_eq(error->message, "the producer's own words");
}
END_TEST

START_TEST(cancelling_leaves_the_older_package)
{
    g_autoptr(Sample) sample = sample_new("");
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    Producer producer = { .stop_at = 4, .cancellable = cancellable };
    use_ragged_weights(sample, &producer);
    g_autoptr(GError) error = fail_to_write(sample, cancellable);
    ck_assert(g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED));
    ck_assert_int_eq(producer.alive, 0);
}
END_TEST

/* A limit on the size of files stands in for a full disk, at every stage down to the last byte. */
START_TEST(running_out_of_space_leaves_the_older_package)
{
    g_autoptr(Sample) sample = sample_new("");
    g_autoptr(GBytes) whole = sample_bytes(sample);
    signal(SIGXFSZ, SIG_IGN);
    struct rlimit original;
    getrlimit(RLIMIT_FSIZE, &original);
    for (ssize_t room = (ssize_t)g_bytes_get_size(whole) - 1; room >= 0; room -= 199) {
        g_autoptr(GError) error = NULL;
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){ (rlim_t)room, original.rlim_max });
        bool written = package_write(sample->path, &sample->contents, 1, NULL, &error);
        setrlimit(RLIMIT_FSIZE, &original);

        ck_assert_msg(!written, "written into %zd bytes", room);
        assert_contains(error->message, "sample.om2: File too large");
        g_autoptr(GBytes) after = sample_bytes(sample);
        ck_assert(g_bytes_equal(whole, after));
        ck_assert_uint_eq(count_folder_entries(sample->folder), 1);
    }
}
END_TEST

START_TEST(an_unusable_path_is_named)
{
    g_autoptr(Sample) sample = sample_new("");
    g_autofree char *nowhere = g_build_filename(sample->folder, "missing", "a.om2", NULL);
    g_autoptr(GError) error = NULL;
    ck_assert(!package_write(nowhere, &sample->contents, 1, NULL, &error));
    assert_contains(error->message, "missing/a.om2: No such file or directory");
    g_clear_error(&error);
    ck_assert(!package_write(sample->folder, &sample->contents, 1, NULL, &error));
    assert_contains(error->message, "not a regular file");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, metadata_survives_and_stays_text);
    tcase_add_test(tests, dynamic_records_survive);
    tcase_add_test(tests, a_record_that_points_nowhere_is_refused);
    tcase_add_test(tests, unzip_accepts_it);
    tcase_add_test(tests, bytes_depend_on_neither_folder_nor_time_zone);
    tcase_add_test(tests, weights_stream_one_blob_at_a_time_onto_a_page);
    tcase_add_test(tests, a_model_may_have_no_weights);
    tcase_add_test(tests, a_failing_producer_leaves_the_older_package);
    tcase_add_test(tests, cancelling_leaves_the_older_package);
    tcase_add_test(tests, running_out_of_space_leaves_the_older_package);
    tcase_add_test(tests, an_unusable_path_is_named);
}
