/* `om2 inspect --html`: the files of page/ and a package's records, as one page. */
#ifndef ATC_OM2_PAGE_H
#define ATC_OM2_PAGE_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

/* `package` is what `om2 inspect --json` prints. `profile_path` is NULL, or a file of what
 * `om2 bench --profile --json` printed for that package. */
bool page_write(const char *path, const char *package_path, json_t *package,
                const char *profile_path, GError **error);

#endif
