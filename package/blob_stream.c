#include "package/blob_stream.h"

#include <errno.h>

struct BlobStream {
    PackageWeights blobs;
    size_t size;
    GCancellable *cancellable;
    size_t position;
    size_t index;    /* of the first blob that is not finished */
    GBytes *current; /* that blob, once the position has reached it */
    XXH3_state_t *hash;
    GError *error;
};

BlobStream *blob_stream_new(const PackageWeights *blobs, size_t size, GCancellable *cancellable)
{
    size_t end = 0;
    for (size_t i = 0; i < blobs->blob_count; i++) {
        g_assert(blobs->blobs[i].offset >= end);
        end = blobs->blobs[i].offset + blobs->blobs[i].size;
    }
    g_assert(end <= size);

    BlobStream *stream = g_new(BlobStream, 1);
    *stream = (BlobStream){
        .blobs = *blobs, .size = size, .cancellable = cancellable, .hash = XXH3_createState()
    };
    if (XXH3_64bits_reset(stream->hash) != XXH_OK)
        g_error("out of memory");
    return stream;
}

void blob_stream_free(BlobStream *stream)
{
    g_bytes_unref(stream->current);
    XXH3_freeState(stream->hash);
    g_clear_error(&stream->error);
    g_free(stream);
}

/* Fills up to `*count` bytes from the gap or blob at the position, and says how many. */
static bool read_piece(BlobStream *stream, char *buffer, size_t *count)
{
    const WeightBlob *blob =
        stream->index < stream->blobs.blob_count ? &stream->blobs.blobs[stream->index] : NULL;
    if (!blob || stream->position < blob->offset) {
        *count = MIN(*count, (blob ? blob->offset : stream->size) - stream->position);
        memset(buffer, 0, *count);
        return true;
    }

    if (!stream->current) {
        stream->current =
            stream->blobs.produce(stream->blobs.user_data, stream->index, &stream->error);
        if (!stream->current)
            return false;
        g_assert(g_bytes_get_size(stream->current) == blob->size);
    }
    size_t done = stream->position - blob->offset;
    *count = MIN(*count, blob->size - done);
    if (*count > 0)
        memcpy(buffer, (const char *)g_bytes_get_data(stream->current, NULL) + done, *count);
    if (done + *count == blob->size) {
        g_clear_pointer(&stream->current, g_bytes_unref);
        stream->index++;
    }
    return true;
}

static zip_int64_t read_stream(BlobStream *stream, char *buffer, size_t capacity)
{
    size_t filled = 0;
    while (filled < capacity &&
           (stream->position < stream->size || stream->index < stream->blobs.blob_count)) {
        size_t count = capacity - filled;
        if (stream->error ||
            g_cancellable_set_error_if_cancelled(stream->cancellable, &stream->error) ||
            !read_piece(stream, buffer + filled, &count))
            return -1;
        filled += count;
        stream->position += count;
    }
    XXH3_64bits_update(stream->hash, buffer, filled);
    return (zip_int64_t)filled;
}

static zip_int64_t serve(void *user_data, void *data, zip_uint64_t size, zip_source_cmd_t command)
{
    BlobStream *stream = user_data;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_READABLE;
    case ZIP_SOURCE_READ:
        return read_stream(stream, data, size);
    case ZIP_SOURCE_STAT:
        /* Told the size, libzip uses ZIP64 only if it must. */
        *(zip_stat_t *)data = (zip_stat_t){ .valid = ZIP_STAT_SIZE, .size = stream->size };
        return sizeof(zip_stat_t);
    case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&(zip_error_t){ .zip_err = ZIP_ER_READ, .sys_err = ECANCELED },
                                 data, size);
    default:
        return 0;
    }
}

zip_source_t *blob_stream_source(BlobStream *stream, zip_t *archive)
{
    return zip_source_function(archive, serve, stream);
}

Checksum blob_stream_checksum(const BlobStream *stream)
{
    return checksum_from_hash(XXH3_64bits_digest(stream->hash));
}

bool blob_stream_check(const BlobStream *stream, GError **error)
{
    if (stream->error)
        g_propagate_error(error, g_error_copy(stream->error));
    return !stream->error;
}
