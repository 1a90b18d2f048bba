#include "package/archive_file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20 };

typedef struct ArchiveFile {
    char *path;
    char *temporary_path; /* set while that file exists */
    FILE *stream;
    int error; /* the errno of the latest failure */
    char buffer[HUGE_PAGE];
} ArchiveFile;

static void roll_back(ArchiveFile *file)
{
    g_clear_pointer(&file->stream, fclose);
    if (file->temporary_path)
        unlink(file->temporary_path);
    g_clear_pointer(&file->temporary_path, g_free);
}

static bool begin(ArchiveFile *file)
{
    g_autofree char *folder = g_path_get_dirname(file->path);
    g_autofree char *path = g_build_filename(folder, ".om2-XXXXXX", NULL);
    int descriptor = g_mkstemp_full(path, O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return false;
    file->temporary_path = g_steal_pointer(&path);
    file->stream = fdopen(descriptor, "w");
    if (!file->stream) {
        close(descriptor);
        return false;
    }
    return setvbuf(file->stream, file->buffer, _IOFBF, sizeof file->buffer) == 0;
}

static bool commit(ArchiveFile *file)
{
    if (fclose(g_steal_pointer(&file->stream)) != 0 ||
        rename(file->temporary_path, file->path) != 0)
        return false;
    g_clear_pointer(&file->temporary_path, g_free);
    return true;
}

/* What libzip expects of a command: `result`, or -1 with the cause kept for later. */
static zip_int64_t answer(ArchiveFile *file, bool succeeded, zip_int64_t result)
{
    if (!succeeded)
        file->error = errno;
    return succeeded ? result : -1;
}

static zip_int64_t serve(void *user_data, void *data, zip_uint64_t size, zip_source_cmd_t command)
{
    ArchiveFile *file = user_data;
    const zip_source_args_seek_t *seek = data;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_WRITABLE;
    case ZIP_SOURCE_BEGIN_WRITE:
        return answer(file, begin(file), 0);
    case ZIP_SOURCE_WRITE:
        return answer(file, fwrite(data, 1, size, file->stream) == size, (zip_int64_t)size);
    case ZIP_SOURCE_SEEK_WRITE:
        return answer(file, fseeko(file->stream, seek->offset, seek->whence) == 0, 0);
    case ZIP_SOURCE_TELL_WRITE:
        return ftello(file->stream);
    case ZIP_SOURCE_COMMIT_WRITE:
        return answer(file, commit(file), 0);
    case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&(zip_error_t){ .zip_err = ZIP_ER_WRITE, .sys_err = file->error },
                                 data, size);
    case ZIP_SOURCE_ROLLBACK_WRITE:
        roll_back(file);
        return 0;
    case ZIP_SOURCE_FREE:
        roll_back(file);
        g_free(file->path);
        g_free(file);
        return 0;
    default:
        /* To the commands that read, it is an empty file. */
        return 0;
    }
}

zip_t *archive_file_new(const char *path)
{
    ArchiveFile *file = g_new0(ArchiveFile, 1);
    file->path = g_strdup(path);
    zip_source_t *source = zip_source_function_create(serve, file, NULL);
    zip_t *archive = source ? zip_open_from_source(source, ZIP_CREATE | ZIP_TRUNCATE, NULL) : NULL;
    if (!archive)
        g_error("out of memory");
    return archive;
}
