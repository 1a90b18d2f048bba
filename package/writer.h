/* Writes OM2 packages (docs/package.md). The same contents always give the same bytes. */
#ifndef PACKAGE_WRITER_H
#define PACKAGE_WRITER_H

#include "package/meta.h"
#include "package/plan.h"
#include "package/target.h"

#include <gio/gio.h>

typedef struct PackageSource {
    const char *name; /* relative to src/ */
    GBytes *bytes;
} PackageSource;

typedef struct WeightBlob {
    size_t offset;
    size_t size;
    unsigned readers; /* bit N is set if the package's target N reads it */
} WeightBlob;

/* Returns a new reference to exactly the bytes of blob `index`, or NULL with `error` set. */
typedef GBytes *WeightProducer(void *user_data, size_t index, GError **error);

/* The model's `weight_bytes` bytes of weights, which are asked for one blob at a time.
 * Blobs are in order of offset and do not overlap; what they leave uncovered is zero. `produce` is
 * called once for each, in order, on the thread that called package_write(). */
typedef struct PackageWeights {
    const WeightBlob *blobs;
    size_t blob_count;
    WeightProducer *produce;
    void *user_data;
} PackageWeights;

/* Strings may hold any bytes, and a null one is stored as empty. */
typedef struct PackageContents {
    ModelMeta meta;
    const TaskRecord *tasks; /* meta.task_count of them */
    const PackagePlan *plan; /* may be NULL */
    const GuardRecord *guards;
    size_t guard_count;
    const SubModelRecord *sub_models;
    size_t sub_model_count;
    const char *const *attributes; /* the root model's, in the same form as a sub-model's */
    Target target;
    const char *const *options; /* NULL, or NULL-terminated "name=value" strings, without paths */
    const PackageSource *sources;
    size_t source_count;
    GBytes *library;
    const PackageSource *custom_files; /* named in full, as the operators' records name them */
    size_t custom_file_count;
    PackageWeights weights;
} PackageContents;

/* `contents` has the model for each of `count` targets. The options and the weights are the first
 * one's, and serve all. Custom files of the same name are stored once.
 *
 * Creates or atomically replaces the file at `path`. After a failure or a cancellation, an older
 * file is intact and nothing else is left. The error is the producer's, or else a G_IO_ERROR that
 * names the path. `cancellable` may be NULL. */
bool package_write(const char *path, const PackageContents *contents, size_t count,
                   GCancellable *cancellable, GError **error);

#endif
