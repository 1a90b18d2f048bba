/* The weights come first, where their offset is known and can be padded to a page. The manifest
 * comes last, when their checksum is known. */
#include "package/writer.h"

#include "package/archive_file.h"
#include "package/blob_stream.h"
#include "package/documents.h"

#include <sys/stat.h>

enum {
    WEIGHT_ALIGNMENT = 4096,
    LOCAL_HEADER_SIZE = 30,
    EXTRA_HEADER_SIZE = 4,
    ZIP64_EXTRA_SIZE = 20,
    EXTRA_ALIGNMENT = 0xd935, /* the field that zipalign pads with: the alignment, then zeros */
    DOS_EPOCH = 1 << 5 | 1,   /* 1 January 1980 */
};

typedef struct Writer {
    const PackageContents *contents;
    size_t count;
    zip_t *archive;
    json_t *checksums;
    Checksum *blob_checksums;
    BlobStream *weights;
    GPtrArray *held; /* GBytes that libzip is yet to read */
} Writer;

/* Consumes `source`, which may be NULL after a failure to make it. */
static bool add_entry(zip_t *archive, const char *name, zip_source_t *source)
{
    zip_int64_t added = source ? zip_file_add(archive, name, source, ZIP_FL_ENC_UTF_8) : -1;
    if (added < 0) {
        zip_source_free(source);
        return false;
    }
    zip_uint64_t index = (zip_uint64_t)added;
    const zip_uint32_t mode = S_IFREG | 0644;
    return zip_set_file_compression(archive, index, ZIP_CM_STORE, 0) == 0 &&
           zip_file_set_dostime(archive, index, 0, DOS_EPOCH, 0) == 0 &&
           zip_file_set_external_attributes(archive, index, 0, ZIP_OPSYS_UNIX, mode << 16) == 0;
}

static void set_checksum(Writer *writer, const char *name, Checksum checksum)
{
    json_object_set_new(writer->checksums, name, json_string(checksum.text));
}

static bool add_bytes(Writer *writer, const char *name, GBytes *bytes)
{
    size_t size;
    const void *data = g_bytes_get_data(bytes, &size);
    g_ptr_array_add(writer->held, g_bytes_ref(bytes));
    set_checksum(writer, name, checksum_of(data, size));
    return add_entry(writer->archive, name, zip_source_buffer(writer->archive, data, size, 0));
}

static bool add_weights(Writer *writer)
{
    static const zip_uint8_t padding[WEIGHT_ALIGNMENT] = { WEIGHT_ALIGNMENT & 0xff,
                                                           WEIGHT_ALIGNMENT >> 8 };
    size_t header = LOCAL_HEADER_SIZE + strlen(ENTRY_WEIGHTS) + EXTRA_HEADER_SIZE;
    if (writer->contents->meta.weight_bytes >= UINT32_MAX)
        header += ZIP64_EXTRA_SIZE;

    zip_t *archive = writer->archive;
    return add_entry(archive, ENTRY_WEIGHTS, blob_stream_source(writer->weights, archive)) &&
           zip_file_extra_field_set(archive, 0, EXTRA_ALIGNMENT, ZIP_EXTRA_FIELD_NEW, padding,
                                    (zip_uint16_t)(WEIGHT_ALIGNMENT - header), ZIP_FL_LOCAL) == 0;
}

static bool add_model(Writer *writer, size_t model)
{
    const PackageContents *contents = &writer->contents[model];
    g_autoptr(GBytes) meta = package_meta_document(contents);
    g_autoptr(GBytes) debug = package_debug_document(contents);
    bool added = add_bytes(writer, model_entry(model, ENTRY_META).text, meta) &&
                 add_bytes(writer, model_entry(model, ENTRY_DEBUG).text, debug);
    EntryName folder = model_entry(model, ENTRY_SOURCE_FOLDER);
    for (size_t i = 0; added && i < contents->source_count; i++) {
        g_autofree char *name = g_strconcat(folder.text, contents->sources[i].name, NULL);
        added = add_bytes(writer, name, contents->sources[i].bytes);
    }
    for (size_t i = 0; added && i < contents->custom_file_count; i++) {
        const PackageSource *file = &contents->custom_files[i];
        added = json_object_get(writer->checksums, file->name) ||
                add_bytes(writer, file->name, file->bytes);
    }
    return added &&
           add_bytes(writer, library_entry(model, contents->target).text, contents->library);
}

/* So that a loader need not read what only other targets use. */
static GBytes *produce_and_sum(void *user_data, size_t index, GError **error)
{
    Writer *writer = user_data;
    const PackageWeights *weights = &writer->contents->weights;
    GBytes *blob = weights->produce(weights->user_data, index, error);
    if (blob && writer->count > 1)
        writer->blob_checksums[index] =
            checksum_of(g_bytes_get_data(blob, NULL), g_bytes_get_size(blob));
    return blob;
}

static json_t *weight_parts(const Writer *writer)
{
    const PackageWeights *weights = &writer->contents->weights;
    json_t *lists = json_array();
    for (size_t model = 0; model < writer->count; model++) {
        json_t *parts = json_array();
        for (size_t i = 0; i < weights->blob_count; i++) {
            const WeightBlob *blob = &weights->blobs[i];
            if (blob->readers >> model & 1)
                json_array_append_new(parts, json_pack("[IIs]", (json_int_t)blob->offset,
                                                       (json_int_t)blob->size,
                                                       writer->blob_checksums[i].text));
        }
        json_array_append_new(lists, parts);
    }
    return lists;
}

static GBytes *produce_manifest(void *user_data, G_GNUC_UNUSED size_t index,
                                G_GNUC_UNUSED GError **error)
{
    Writer *writer = user_data;
    set_checksum(writer, ENTRY_WEIGHTS, blob_stream_checksum(writer->weights));
    g_autoptr(json_t) parts = writer->count > 1 ? weight_parts(writer) : NULL;
    return package_manifest_document(writer->contents, writer->count, writer->checksums, parts);
}

static bool write_error(const char *path, zip_error_t *cause, GError **error)
{
    int code = zip_error_system_type(cause) == ZIP_ET_SYS ? zip_error_code_system(cause) : 0;
    g_set_error(error, G_IO_ERROR, code ? g_io_error_from_errno(code) : G_IO_ERROR_FAILED,
                "cannot write %s: %s\n  hint: check that its folder may be written and has room",
                path, code ? g_strerror(code) : zip_error_strerror(cause));
    return false;
}

static zip_t *create_archive(const char *path, GError **error)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        g_set_error(
            error, G_IO_ERROR, G_IO_ERROR_NOT_REGULAR_FILE,
            "cannot write %s: it exists and is not a regular file\n  hint: choose another name",
            path);
        return NULL;
    }
    return archive_file_new(path);
}

bool package_write(const char *path, const PackageContents *contents, size_t count,
                   GCancellable *cancellable, GError **error)
{
    zip_t *archive = create_archive(path, error);
    if (!archive)
        return false;

    g_autoptr(json_t) checksums = json_object();
    size_t blob_count = contents->weights.blob_count;
    g_autofree Checksum *blob_checksums = g_new(Checksum, blob_count);
    for (size_t i = 0; i < blob_count; i++)
        blob_checksums[i] = checksum_from_hash(0);
    g_autoptr(GPtrArray) held = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    Writer writer = { contents, count, archive, checksums, blob_checksums, NULL, held };
    g_autoptr(BlobStream) weights = blob_stream_new(
        &(PackageWeights){ contents->weights.blobs, blob_count, produce_and_sum, &writer },
        contents->meta.weight_bytes, cancellable);
    writer.weights = weights;
    bool added = add_weights(&writer);
    for (size_t i = 0; added && i < count; i++)
        added = add_model(&writer, i);

    /* Checksums are all of one length, so a draft of the manifest gives its size. */
    g_autoptr(GBytes) draft = produce_manifest(&writer, 0, NULL);
    WeightBlob whole = { .size = g_bytes_get_size(draft) };
    g_autoptr(BlobStream) manifest = blob_stream_new(
        &(PackageWeights){ &whole, 1, produce_manifest, &writer }, whole.size, cancellable);

    if (added && add_entry(archive, ENTRY_MANIFEST, blob_stream_source(manifest, archive)) &&
        zip_close(archive) == 0)
        return true;
    if (blob_stream_check(weights, error) && blob_stream_check(manifest, error))
        write_error(path, zip_get_error(archive), error);
    zip_discard(archive);
    return false;
}
