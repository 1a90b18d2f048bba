/* A libzip source that produces its bytes blob by blob while the archive is written, and hashes
 * them on the way. It can be read once. */
#ifndef PACKAGE_BLOB_STREAM_H
#define PACKAGE_BLOB_STREAM_H

#include "package/format.h"
#include "package/writer.h"

#include <zip.h>

typedef struct BlobStream BlobStream;

BlobStream *blob_stream_new(const PackageWeights *blobs, size_t size, GCancellable *cancellable);
void blob_stream_free(BlobStream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BlobStream, blob_stream_free)

/* The stream must outlive the archive. */
zip_source_t *blob_stream_source(BlobStream *stream, zip_t *archive);
/* Of the bytes read so far. */
Checksum blob_stream_checksum(const BlobStream *stream);
/* False if the producer failed or the stream was cancelled, which libzip knows only as a failure
 * to read. */
bool blob_stream_check(const BlobStream *stream, GError **error);

#endif
