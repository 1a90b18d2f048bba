/* A session's kernel-info stores: which operators it has on each backend.
 *
 * The built-in store is the table in ops/, which has nothing to refresh. The host's and the
 * device's come from plugins. Any thread may call any of these, short of using freed stores.
 */
#ifndef ATC_STORES_H
#define ATC_STORES_H

#include "atc/plugin_files.h"

typedef struct Stores Stores;

Stores *stores_new(void);
void stores_free(Stores *stores);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stores, stores_free)

/* Reads a plugin, for every later refresh to see. */
bool stores_load(Stores *stores, const char *path, GError **error);

/* Brings the stores up to date with the plugins that were loaded, those in `paths` (which may be
 * NULL), and those in ASCEND_CUSTOM_OPP_PATH. Returns a reference to the operators, which later
 * refreshes leave alone. If nothing has changed they are the very same as before. */
CustomOps *stores_refresh(Stores *stores, char *const *paths, const PluginTarget *target,
                          GError **error);
/* A reference to what the last refresh gave, or NULL. */
CustomOps *stores_query(Stores *stores);

#endif
