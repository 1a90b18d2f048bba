#include "atc/om2/page.h"

#include "emit/source.h"
#include "frontend/files.h"
#include "package/documents.h"

/* From make/runtime.mk, with the scripts in the order in which they run. */
extern const EmbeddedFile page_files[];

#define PROFILE_HINT "\n  hint: make it with om2 bench PACKAGE --profile --json > FILE"

static bool check_profile(json_t *profile, const json_t *package, GError **error)
{
    json_t *tasks;
    if (json_unpack_ex(profile, NULL, 0, "{so sF si}", "tasks", &tasks, "median_us", &(double){ 0 },
                       "threads", &(int){ 0 }) != 0 ||
        !json_is_array(tasks))
        return compile_error(error, COMPILE_ERROR_FILE, "%s" PROFILE_HINT,
                             json_object_get(profile, "traceEvents")
                                 ? "this is a trace, not a profile"
                                 : "it has no times of tasks");
    for (size_t i = 0; i < json_array_size(tasks); i++) {
        json_t *task = json_array_get(tasks, i);
        json_int_t index;
        bool is_ours = json_unpack(task, "{sI sI sF}", "task", &index, "calls", &(json_int_t){ 0 },
                                   "us", &(double){ 0 }) == 0;
        const json_t *record =
            is_ours ? json_array_get(json_object_get(package, "tasks"), (size_t)index) : NULL;
        /* Once these are known to agree, the page needs them only once. */
        static const char *const shared[] = { "kernel", "description", "nodes" };
        for (size_t j = 0; j < G_N_ELEMENTS(shared); j++) {
            is_ours &=
                json_equal(json_object_get(task, shared[j]), json_object_get(record, shared[j]));
            json_object_del(task, shared[j]);
        }
        if (!is_ours)
            return compile_error(error, COMPILE_ERROR_FILE,
                                 "its tasks are not this package's" PROFILE_HINT);
    }
    return true;
}

static json_t *read_profile(const char *path, const json_t *package, GError **error)
{
    json_error_t cause;
    g_autoptr(json_t) profile = json_load_file(path, 0, &cause);
    if (!profile)
        g_set_error(error, COMPILE_ERROR, COMPILE_ERROR_FILE, "%s%s" PROFILE_HINT,
                    json_error_code(&cause) == json_error_cannot_open_file ? ""
                                                                           : "it is not JSON: ",
                    cause.text);
    if (profile && check_profile(profile, package, error))
        return g_steal_pointer(&profile);
    g_prefix_error(error, "--profile=%s: ", path);
    return NULL;
}

/* Only a "<" can end a script or change how it is read, and JSON has none outside strings. */
static int print_without_markup(const char *text, size_t size, void *stream)
{
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '<')
            fputs("\\u003c", stream);
        else
            fputc(text[i], stream);
    }
    return 0;
}

static void print_files(FILE *stream, const char *extension)
{
    for (const EmbeddedFile *file = page_files; file->name; file++) {
        if (g_str_has_suffix(file->name, extension))
            fputs(file->text, stream);
    }
}

static void print_page(FILE *stream, const void *data)
{
    fputs("<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
          "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
          "<title>om2 inspect</title>\n<style>\n",
          stream);
    print_files(stream, ".css");
    fputs("</style>\n", stream);
    print_files(stream, ".html");
    fputs("<script type=\"application/json\" id=\"data\">", stream);
    json_dump_callback(data, print_without_markup, stream, JSON_COMPACT | JSON_REAL_PRECISION(7));
    fputs("</script>\n<script type=\"module\">\n", stream);
    print_files(stream, ".js");
    fputs("</script>\n</html>\n", stream);
}

bool page_write(const char *path, const char *package_path, json_t *package,
                const char *profile_path, GError **error)
{
    g_autoptr(json_t) profile = profile_path ? read_profile(profile_path, package, error) : NULL;
    if (profile_path && !profile)
        return false;
    g_autofree char *file = g_filename_display_basename(package_path);
    g_autoptr(json_t) data =
        json_pack("{ss sO sO*}", "file", file, "package", package, "profile", profile);
    if (replace_file(path, print_page, data, error))
        return true;
    g_prefix_error(error, "--html=%s: ", path);
    return false;
}
