/* Everything is written into a hidden folder first, and then moved into place. */
#include "emit/files.h"
#include "emit/folder.h"
#include "emit/weight_queue.h"

#include <errno.h>
#include <glib/gstdio.h>

#define WEIGHTS_NAME "weights.bin"

static bool starts_with(const char *path, const char *mark)
{
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) && g_str_has_prefix(text, mark);
}

bool folder_may_be_written(const char *path)
{
    g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);
    if (!entries)
        return !g_file_test(path, G_FILE_TEST_EXISTS);
    g_autofree char *makefile = g_build_filename(path, "Makefile", NULL);
    return !g_dir_read_name(entries) || starts_with(makefile, FOLDER_MARK);
}

static bool write_error(const char *path, GError **error)
{
    return compile_error(error, COMPILE_ERROR_FILE,
                         "cannot write %s: %s\n  hint: choose another place", path,
                         g_strerror(errno));
}

static bool fill_weights(FILE *file, const char *name, const Program *program,
                         GCancellable *cancellable, GError **error)
{
    g_autoptr(WeightQueue) queue = weight_queue_new(program);
    PackageWeights weights = queued_weights(queue);
    for (size_t i = 0; i < weights.blob_count; i++) {
        if (g_cancellable_set_error_if_cancelled(cancellable, error))
            return false;
        g_autoptr(GBytes) blob = weights.produce(weights.user_data, i, error);
        if (!blob)
            return false;
        size_t size = weights.blobs[i].size;
        if (fseeko(file, (off_t)weights.blobs[i].offset, SEEK_SET) != 0 ||
            (size > 0 && fwrite(g_bytes_get_data(blob, NULL), 1, size, file) != size))
            return write_error(name, error);
    }
    return (fflush(file) == 0 && ftruncate(fileno(file), program->weight_bytes) == 0) ||
           write_error(name, error);
}

static bool stage_weights(const char *staging, const Program *program, GCancellable *cancellable,
                          GError **error)
{
    g_autofree char *path = g_build_filename(staging, WEIGHTS_NAME, NULL);
    FILE *file = fopen(path, "we");
    if (!file)
        return write_error(path, error);
    bool is_filled = fill_weights(file, path, program, cancellable, error);
    bool is_closed = fclose(file) == 0;
    return is_filled && (is_closed || write_error(path, error));
}

static bool have_same_bytes(const char *a, const char *b)
{
    g_autoptr(GMappedFile) first = g_mapped_file_new(a, FALSE, NULL);
    g_autoptr(GMappedFile) second = g_mapped_file_new(b, FALSE, NULL);
    if (!first || !second)
        return false;
    size_t size = g_mapped_file_get_length(first);
    return size == g_mapped_file_get_length(second) &&
           (size == 0 || memcmp(g_mapped_file_get_contents(first),
                                g_mapped_file_get_contents(second), size) == 0);
}

static bool move_into_place(const char *staging, const char *folder, const char *name,
                            GError **error)
{
    g_autofree char *from = g_build_filename(staging, name, NULL);
    g_autofree char *to = g_build_filename(folder, name, NULL);
    g_autofree char *parent = g_path_get_dirname(to);
    return have_same_bytes(from, to) ||
           (g_mkdir_with_parents(parent, 0777) == 0 && g_rename(from, to) == 0) ||
           write_error(to, error);
}

/* Those of an earlier model, which a build that takes every .c would trip over. */
static void remove_stale_sources(const char *staging, const char *folder, const char *name)
{
    g_autofree char *old = g_build_filename(folder, name, NULL);
    g_autofree char *staged = g_build_filename(staging, name, NULL);
    if (g_file_test(old, G_FILE_TEST_IS_SYMLINK))
        return;
    g_autoptr(GDir) entries = g_dir_open(old, 0, NULL);
    for (const char *entry; entries && (entry = g_dir_read_name(entries));) {
        g_autofree char *inner = g_build_filename(name, entry, NULL);
        remove_stale_sources(staging, folder, inner);
    }
    if (g_str_has_suffix(name, ".c") && !g_file_test(staged, G_FILE_TEST_EXISTS) &&
        starts_with(old, SOURCE_MARK))
        (void)g_unlink(old);
}

static bool write_through(const char *staging, const char *folder, const GArray *files,
                          const Program *program, GCancellable *cancellable, GError **error)
{
    bool ok =
        stage_weights(staging, program, cancellable, error) && write_sources(staging, files, error);
    if (ok)
        remove_stale_sources(staging, folder, "src");
    for (guint i = 0; ok && i < files->len; i++)
        ok = move_into_place(staging, folder, g_array_index(files, PackageSource, i).name, error);
    return ok && move_into_place(staging, folder, WEIGHTS_NAME, error);
}

bool write_folder(const char *path, const GArray *files, const Program *program,
                  GCancellable *cancellable, GError **error)
{
    bool is_new = !g_file_test(path, G_FILE_TEST_EXISTS);
    g_autofree char *staging = g_build_filename(path, ".atc-XXXXXX", NULL);
    if (g_mkdir_with_parents(path, 0777) != 0 || !g_mkdtemp(staging))
        return write_error(path, error);
    bool ok = write_through(staging, path, files, program, cancellable, error);
    remove_tree(staging);
    if (!ok && is_new)
        (void)g_rmdir(path);
    return ok;
}
