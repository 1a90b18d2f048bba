#include "emit/package.h"

#include "emit/custom.h"
#include "emit/records.h"
#include "emit/weight_queue.h"

bool emit_package(const char *path, const TargetBuild *builds, size_t count,
                  const char *const *options, const char *const *attributes,
                  GCancellable *cancellable, GError **error)
{
    const Program *last = builds[count - 1].program;
    g_autofree PackageContents *contents = g_new(PackageContents, count);
    g_autoptr(GPtrArray) kernels = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (size_t i = 0; i < count; i++) {
        contents[i] = program_records(builds[i].program, builds[i].sources);
        contents[i].meta.weight_bytes = last->weight_bytes;
        contents[i].attributes = attributes;
        contents[i].library = builds[i].library;
        if (i > 0) {
            contents[i].custom_files = contents[i - 1].custom_files;
            contents[i].custom_file_count = contents[i - 1].custom_file_count;
        }
        if (!add_custom_records(builds[i].program, &contents[i], kernels, error))
            return false;
    }
    g_autoptr(WeightQueue) queue = weight_queue_new(last);
    contents->options = options;
    contents->weights = queued_weights(queue);
    return package_write(path, contents, count, cancellable, error);
}
