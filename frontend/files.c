#include "frontend/files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

struct SideFiles {
    char *folder;
    GHashTable *mapped; /* location to GBytes */
};

static GBytes *map_descriptor(int descriptor, GError **error)
{
    struct stat status = { 0 };
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
        g_set_error(error, COMPILE_ERROR, COMPILE_ERROR_FILE,
                    S_ISDIR(status.st_mode)
                        ? "this is a folder, not a file\n  hint: name the file inside it"
                        : "this is a pipe or a device\n  hint: save its contents to a file first");
        return NULL;
    }
    g_autoptr(GError) cause = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(descriptor, FALSE, &cause);
    if (file)
        return g_mapped_file_get_bytes(file);
    g_set_error(error, COMPILE_ERROR, COMPILE_ERROR_FILE, "%s",
                g_error_matches(cause, G_FILE_ERROR, G_FILE_ERROR_NOMEM)
                    ? "there is not enough memory to map the file\n  hint: raise `ulimit -v`"
                    : "the file cannot be mapped\n  hint: copy it to an ordinary file system");
    return NULL;
}

static _Thread_local GPtrArray *recorded_paths;

void record_mapped_files(GPtrArray *paths)
{
    recorded_paths = paths;
}

GBytes *map_file(const char *path, GError **error)
{
    if (recorded_paths)
        g_ptr_array_add(recorded_paths, g_strdup(path));
    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        g_set_error(error, COMPILE_ERROR, COMPILE_ERROR_FILE,
                    "cannot open the file: %s\n  hint: check that it is there and may be read",
                    g_strerror(errno));
        return NULL;
    }
    GBytes *contents = map_descriptor(descriptor, error);
    close(descriptor);
    return contents;
}

bool refuse_lfs_pointer(GBytes *contents, GError **error)
{
    static const char start[] = "version https://git-lfs";
    size_t size = 0;
    const void *data = g_bytes_get_data(contents, &size);
    if (size < strlen(start) || memcmp(data, start, strlen(start)) != 0)
        return true;
    return compile_error(error, COMPILE_ERROR_FILE,
                         "this is a Git LFS pointer, not the file that it stands for\n"
                         "  hint: install git-lfs and run `git lfs pull` in the repository");
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *list_folder(const char *folder, GError **error)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
    if (!listing)
        return NULL;
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(listing));)
        g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}

char *expand_home(const char *path)
{
    return g_str_has_prefix(path, "~/") ? g_strconcat(g_get_home_dir(), path + 1, NULL)
                                        : g_strdup(path);
}

/* Closes `descriptor`. */
static bool print_into(int descriptor, FilePrinter *print, const void *contents)
{
    FILE *stream = fdopen(descriptor, "w");
    if (!stream) {
        close(descriptor);
        return false;
    }
    print(stream, contents);
    bool is_complete = !ferror(stream);
    return fclose(stream) == 0 && is_complete;
}

static bool print_and_rename(const char *path, FilePrinter *print, const void *contents)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *temporary = g_build_filename(folder, ".om2-XXXXXX", NULL);
    int descriptor = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return false;
    if (print_into(descriptor, print, contents) && rename(temporary, path) == 0)
        return true;
    int cause = errno;
    unlink(temporary);
    errno = cause;
    return false;
}

static bool print_in_place(const char *path, FilePrinter *print, const void *contents)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    return descriptor >= 0 && print_into(descriptor, print, contents);
}

bool replace_file(const char *path, FilePrinter *print, const void *contents, GError **error)
{
    struct stat status;
    bool is_special = lstat(path, &status) == 0 && !S_ISREG(status.st_mode);
    return (is_special ? print_in_place : print_and_rename)(path, print, contents) ||
           compile_error(error, COMPILE_ERROR_FILE,
                         "cannot write the file: %s\n"
                         "  hint: check that its folder is there, may be written and has room",
                         g_strerror(errno));
}

static void print_text(FILE *stream, const void *text)
{
    fputs(text, stream);
}

bool replace_text_file(const char *path, const char *text, GError **error)
{
    return replace_file(path, print_text, text, error);
}

SideFiles *side_files_new(const char *model_path)
{
    SideFiles *files = g_new(SideFiles, 1);
    files->folder = g_path_get_dirname(model_path);
    files->mapped =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    return files;
}

void side_files_free(SideFiles *files)
{
    g_hash_table_unref(files->mapped);
    g_free(files->folder);
    g_free(files);
}

static bool check_location(const char *location, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(location, "/", -1);
    if (!g_path_is_absolute(location) && !g_strv_contains((const char *const *)parts, ".."))
        return true;
    return compile_error(error, COMPILE_ERROR_FILE,
                         "the path may lead outside the model's folder\n"
                         "  hint: put the file beside the model, and name it without \"..\" "
                         "or a leading \"/\"");
}

/* `files` owns the result. */
static GBytes *whole_file(SideFiles *files, const char *location, GError **error)
{
    GBytes *known = g_hash_table_lookup(files->mapped, location);
    if (known || !check_location(location, error))
        return known;
    g_autofree char *path = g_build_filename(files->folder, location, NULL);
    g_autoptr(GBytes) contents = map_file(path, error);
    if (!contents || !refuse_lfs_pointer(contents, error))
        return NULL;
    g_hash_table_insert(files->mapped, g_strdup(location), g_bytes_ref(contents));
    return contents;
}

static bool check_range(size_t size, uint64_t offset, size_t length, GError **error)
{
    if (offset <= size && length <= size - offset)
        return true;
    return compile_error(error, COMPILE_ERROR_FILE,
                         "the file has %zu bytes, too few for %zu at offset %" PRIu64 "\n"
                         "  hint: it is cut short or belongs to another model; copy it again",
                         size, length, offset);
}

GBytes *side_files_slice(SideFiles *files, const char *location, uint64_t offset, size_t length,
                         GError **error)
{
    GBytes *contents = whole_file(files, location, error);
    if (contents && check_range(g_bytes_get_size(contents), offset, length, error))
        return g_bytes_new_from_bytes(contents, offset, length);
    g_prefix_error(error, "side file \"%s\": ", escaped_name(location));
    return NULL;
}

GBytes *side_files_whole(SideFiles *files, const char *location, size_t length, GError **error)
{
    g_autoptr(GBytes) start = side_files_slice(files, location, 0, length, error);
    if (!start)
        return NULL;
    size_t size = g_bytes_get_size(g_hash_table_lookup(files->mapped, location));
    if (size == length)
        return g_steal_pointer(&start);
    g_set_error(error, COMPILE_ERROR, COMPILE_ERROR_FILE,
                "side file \"%s\" has %zu bytes, but the tensor has %zu\n"
                "  hint: check the type and shape, or give an offset to read a part of the file",
                escaped_name(location), size, length);
    return NULL;
}
