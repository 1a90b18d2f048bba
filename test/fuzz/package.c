/* The package target. An input that starts as ZIP archives do is read as it is. Any other is the
 * texts of manifest.json, meta.json and debug.json between form feeds, and is first made into a
 * package whose checksums are right. */
#include "atc/om2/command.h"
#include "atc/package_info.h"
#include "atc/runner/input_shapes.h"
#include "package/format.h"
#include "package/parts.h"
#include "runtime/model.h"
#include "test/fuzz/targets.h"

#include <zip.h>

/* `data` must last until the archive is closed. */
static void add_entry(zip_t *archive, json_t *checksums, const char *name, const void *data,
                      size_t size)
{
    zip_int64_t index = zip_file_add(archive, name, zip_source_buffer(archive, data, size, 0), 0);
    zip_set_file_compression(archive, index, ZIP_CM_STORE, 0);
    json_object_set_new(checksums, name, json_string(checksum_of(data, size).text));
}

static void write_package(const char *path, const char *manifest_text, const char *meta,
                          const char *debug)
{
    static const char weights[1 << 12];
    g_autoptr(json_t) meta_json = json_loads(meta, 0, NULL);
    size_t weight_bytes = json_integer_value(json_object_get(meta_json, "weight_bytes"));
    g_autoptr(json_t) checksums = json_object();
    zip_t *archive = zip_open(path, ZIP_CREATE | ZIP_TRUNCATE, NULL);
    add_entry(archive, checksums, ENTRY_WEIGHTS, weights, MIN(weight_bytes, sizeof weights));
    add_entry(archive, checksums, model_entry(0, ENTRY_META).text, meta, strlen(meta));
    add_entry(archive, checksums, model_entry(0, ENTRY_DEBUG).text, debug, strlen(debug));

    g_autoptr(json_t) manifest = json_loads(manifest_text, 0, NULL);
    json_object_set(manifest, "checksums", checksums);
    g_autofree char *repaired = json_dumps(manifest, 0);
    const char *text = repaired ? repaired : manifest_text;
    add_entry(archive, NULL, ENTRY_MANIFEST, text, strlen(text));
    g_assert_cmpint(zip_close(archive), ==, 0);
}

/* What om2 and a context do with the metadata before the first run. */
static void prepare_inputs(const ModelMeta *meta)
{
    Om2Model model = { .meta = meta };
    g_autofree Om2Tensor *inputs = g_new0(Om2Tensor, meta->input_count);
    for (size_t i = 0; i < meta->input_count; i++) {
        const Om2Port *port = &meta->inputs[i];
        inputs[i].kind = port->kind;
        inputs[i].rank = port->kind == OM2_KIND_TENSOR ? port->rank : 0;
        memcpy(inputs[i].shape, port->shape, sizeof port->shape);
    }
    /* The model's name stands in for om2's --input_shape, whose grammar needs a model. */
    parse_input_shapes(&model, meta->name, inputs, NULL);
    share_input_sizes(&model, inputs);
    choose_input_sizes(&model, inputs);
    g_free(input_shapes_text(&model, inputs));

    Parts parts = { 0 };
    Failure failure;
    parts_init(&parts, meta->inputs, meta->input_count, meta->input_parts, &failure);
    parts_clear(&parts);
}

bool fuzz_package(const char *path, GError **error)
{
    g_autofree char *contents = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, &contents, &size, error))
        return false;
    if (!g_str_has_prefix(contents, "PK")) {
        g_autofree char *padded = g_strconcat(contents, "\f\f", NULL);
        g_auto(GStrv) texts = g_strsplit(padded, "\f", 4);
        write_package(path, texts[0], texts[1], texts[2]);
        g_clear_pointer(&contents, g_free);
        if (!g_file_get_contents(path, &contents, &size, error))
            return false;
    }

    /* Exactly the bytes, so that ASan sees any read past them. */
    g_autofree unsigned char *bytes = g_memdup2(contents, size);
    Package package;
    Failure failure;
    if (!package_open_memory((Span){ bytes, size }, &package, &failure))
        return compile_error(error, COMPILE_ERROR_FILE, "%s", failure.message);
    package_native_library(&package, &(Span){ 0 }, &failure);
    prepare_inputs(&package.meta);
    package_close(&package);

    g_autoptr(GString) text = g_string_new(NULL);
    return describe_package(path, text, error) &&
           command_inspect((char *[]){ "inspect", "--tasks", (char *)path, NULL }, error);
}
