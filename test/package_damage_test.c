/* Reading packages that are damaged, cut short or of another form. */
#include "package/reader.h"
#include "test/support/sample_package.h"
#include "test/support/suite.h"

#include <zip.h>

static void assert_same_ports(const Om2Model *model, const ModelMeta *meta)
{
    for (size_t i = 0; i < meta->input_count; i++) {
        const Om2Port *port = om2_input(model, i);
        ck_assert(port->type == meta->inputs[i].type && port->rank == meta->inputs[i].rank);
        ck_assert_mem_eq(port->shape, meta->inputs[i].shape, sizeof port->shape);
    }
    ck_assert_str_eq(om2_output(model, 1)->name, meta->outputs[1].name);
}

/* True if it loads, and then it must be right. The copy is exact, so that ASan sees overreads. */
static bool loads(const Sample *sample, const void *bytes, size_t size)
{
    g_autofree void *copy = size ? g_memdup2(bytes, size) : g_malloc(1);
    Om2Model *model;
    Om2Status status = om2_load_memory(copy, size, &model);
    if (status != OM2_OK) {
        ck_assert_msg(status == OM2_BAD_PACKAGE, "%s", om2_last_error());
        return false;
    }
    assert_same_ports(model, &sample->contents.meta);
    Om2Context *context;
    SampleRun run;
    sample_run_init(&run, model);
    ck_assert_int_eq(om2_context_create(model, 1, &context), OM2_OK);
    ck_assert_int_eq(om2_run(context, run.inputs, run.outputs), OM2_OK);
    ck_assert(sample_run_is_right(&run, 0));
    om2_context_destroy(context);
    om2_unload(model);
    return true;
}

static bool is_in_an_entry(Span archive, size_t offset)
{
    static const char *const names[] = { "manifest.json", "data/constants/weights.bin",
                                         "data/model_0/meta.json", "data/model_0/debug.json",
                                         "data/model_0/src/model.c" };
    ZipDirectory directory;
    Failure failure;
    ck_assert(zip_directory_open(archive, &directory, &failure));
    g_autofree char *library =
        g_strdup_printf("data/model_0/%s/libmodel.so", target_name(target_native()));
    for (size_t i = 0; i <= G_N_ELEMENTS(names); i++) {
        ZipEntry entry;
        if (zip_directory_find(&directory, i ? names[i - 1] : library, &entry, &failure) &&
            offset - (size_t)(entry.contents.data - archive.data) < entry.contents.size)
            return true;
    }
    return false;
}

START_TEST(any_damaged_byte_is_refused_or_harmless)
{
    static const unsigned char flips[] = { 0x01, 0x80, 0xff };
    g_autoptr(Sample) sample = sample_new("");
    size_t size;
    g_autofree unsigned char *bytes = g_bytes_unref_to_data(sample_bytes(sample), &size);
    ck_assert(loads(sample, bytes, size));

    for (size_t offset = 0; offset < size; offset++) {
        bool matters = is_in_an_entry((Span){ bytes, size }, offset);
        bytes[offset] ^= flips[_i];
        if (loads(sample, bytes, size) && matters)
            ck_abort_msg("damage at %zu went unnoticed", offset);
        bytes[offset] ^= flips[_i];
    }
}
END_TEST

START_TEST(any_truncation_is_refused)
{
    g_autoptr(Sample) sample = sample_new("");
    size_t size;
    g_autofree unsigned char *bytes = g_bytes_unref_to_data(sample_bytes(sample), &size);
    for (size_t kept = 0; kept < size; kept++)
        ck_assert_msg(!loads(sample, bytes, kept), "%zu bytes loaded", kept);
    assert_contains(om2_last_error(), "its end is missing");
}
END_TEST

START_TEST(a_later_format_is_refused_by_its_version)
{
    g_autoptr(Sample) sample = sample_new("");
    static const char manifest[] = "{\"format_version\": 2}";
    zip_t *archive = zip_open(sample->path, 0, NULL);
    zip_int64_t index =
        zip_file_add(archive, "manifest.json",
                     zip_source_buffer(archive, manifest, strlen(manifest), 0), ZIP_FL_OVERWRITE);
    zip_set_file_compression(archive, (zip_uint64_t)index, ZIP_CM_STORE, 0);
    ck_assert_int_eq(zip_close(archive), 0);

    Om2Model *model;
    ck_assert_int_eq(om2_load_file(sample->path, &model), OM2_UNSUPPORTED);
    assert_contains(om2_last_error(), "format version 2, but this runtime reads up to 1");
}
END_TEST

/* One entry, "a", with every size and offset in ZIP64 form. */
START_TEST(zip64_records_are_followed)
{
    /* clang-format off */
    static const char archive[] =
        "PK\3\4" "\55\0\0\0\0\0\0\0\41\0" "\xac\x2a\x93\xd8" "\2\0\0\0\2\0\0\0" "\1\0\0\0" "a" "hi"
        "PK\1\2" "\55\3\55\0\0\0\0\0\0\0\41\0" "\xac\x2a\x93\xd8" "\xff\xff\xff\xff\xff\xff\xff\xff"
        "\1\0\34\0\0\0" "\0\0\0\0\0\0\0\0" "\xff\xff\xff\xff" "a"
        "\1\0\30\0" "\2\0\0\0\0\0\0\0" "\2\0\0\0\0\0\0\0" "\0\0\0\0\0\0\0\0"
        "PK\6\6" "\54\0\0\0\0\0\0\0" "\55\0\55\0\0\0\0\0\0\0\0\0" "\1\0\0\0\0\0\0\0"
        "\1\0\0\0\0\0\0\0" "\113\0\0\0\0\0\0\0" "\41\0\0\0\0\0\0\0"
        "PK\6\7" "\0\0\0\0" "\154\0\0\0\0\0\0\0" "\1\0\0\0"
        "PK\5\6" "\0\0\0\0" "\xff\xff\xff\xff" "\xff\xff\xff\xff\xff\xff\xff\xff" "\0\0";
    /* clang-format on */
    ZipDirectory directory;
    ZipEntry entry;
    Failure failure;
    Span bytes = { (const unsigned char *)archive, sizeof archive - 1 };
    ck_assert(zip_directory_open(bytes, &directory, &failure));
    ck_assert(zip_directory_find(&directory, "a", &entry, &failure));
    ck_assert_uint_eq(entry.contents.size, 2);
    ck_assert_mem_eq(entry.contents.data, "hi", 2);
    ck_assert(zip_entry_matches_crc(&entry));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, any_damaged_byte_is_refused_or_harmless, 0, 3);
    tcase_add_test(tests, any_truncation_is_refused);
    tcase_add_test(tests, a_later_format_is_refused_by_its_version);
    tcase_add_test(tests, zip64_records_are_followed);
}
