/* om2 inspect: describes a package. It goes to the reader and not to libom2, so it runs none of the
 * package's code and works for any target. */
#include "atc/om2/command.h"
#include "atc/om2/description.h"
#include "atc/om2/page.h"
#include "atc/package_info.h"
#include "graph/error.h"

static bool check_page_options(const char *package, const char *page, const char *profile,
                               GError **error)
{
    if (profile && !page)
        return compile_error(error, COMPILE_ERROR_OPTION,
                             "only the page shows a profile\n  hint: add --html=FILE");
    if (is_same_file(page, package) || is_same_file(page, profile))
        return compile_error(error, COMPILE_ERROR_OPTION,
                             "--html=%s would overwrite a file that the page is made from\n"
                             "  hint: give the page a name of its own, such as model.html",
                             page);
    return true;
}

bool command_inspect(char **arguments, GError **error)
{
    gboolean as_json = FALSE, with_tasks = FALSE;
    g_autofree char *page = NULL;
    g_autofree char *profile = NULL;
    const GOptionEntry entries[] = {
        { "tasks", 0, 0, G_OPTION_ARG_NONE, &with_tasks,
          "Also list the tasks, with their source nodes", NULL },
        { "json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print everything as one JSON object", NULL },
        { "html", 0, 0, G_OPTION_ARG_FILENAME, (void *)&page,
          "Write a page of the kernels, the arena and the streams", "FILE" },
        { "profile", 0, 0, G_OPTION_ARG_FILENAME, (void *)&profile,
          "For the page: what om2 bench --profile --json printed", "FILE" },
        { 0 },
    };
    const Usage usage = {
        .summary = "Verifies a package's checksums and describes its model.",
        .details = "It never runs the package's code, and works for any target.\n\n"
                   "Example:\n"
                   "  om2 bench model.om2 --profile --json > profile.json\n"
                   "  om2 inspect model.om2 --html=model.html --profile=profile.json\n",
        .options = entries,
    };
    g_autofree char *path = parse_command_line(arguments, &usage, error);
    if (!path || !check_page_options(path, page, profile, error))
        return false;

    g_auto(Package) package = { 0 };
    Failure failure;
    bool is_sound = package_open_file(path, &package, &failure) &&
                    package_verify_other_weights(&package, &failure);
    g_autoptr(json_t) json = is_sound ? package_json(&package, true, &failure) : NULL;
    if (!json)
        return compile_error(error, COMPILE_ERROR_FILE, "%s: %s", path, failure.message);
    if (page && !page_write(page, path, json, profile, error))
        return false;
    if (as_json) {
        json_dumpf(json, stdout, JSON_INDENT(2));
        putchar('\n');
    } else if (!page || with_tasks) {
        print_description(&package, json, with_tasks);
    }
    return true;
}
