/* Finds plugins' files, and makes the builds that a compilation needs of each. */
#ifndef ATC_PLUGIN_FILES_H
#define ATC_PLUGIN_FILES_H

#include "emit/cc.h"
#include "graph/custom_ops.h"

typedef struct PluginFile {
    const char *path; /* interned */
    GBytes *library;  /* NULL for C, which is read whenever it is compiled */
    bool is_from_folder;
} PluginFile;

/* What plugins are built for and with. */
typedef struct PluginTarget {
    Target target;
    const Toolchain *toolchain;
    GCancellable *cancellable;
} PluginTarget;

/* An array that owns its PluginFiles. */
GArray *plugin_files_new(void);
/* Fails unless it is C or a plugin. It replaces a file of the same path. */
bool plugin_files_add(GArray *files, const char *path, GError **error);
/* Those in the folders of ASCEND_CUSTOM_OPP_PATH, for this machine and for the target. */
bool plugin_files_search(GArray *files, Target target, GError **error);

/* Opens the host's builds. Returns an array that owns its PluginBuilds. */
GPtrArray *build_plugins(const GArray *files, const PluginTarget *target, GError **error);

#endif
