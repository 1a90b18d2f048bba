/* The custom operators that one compilation can use. Once filled, a set never changes, so any
 * number of threads may query it. It must outlive the graphs that were lowered with it. */
#ifndef GRAPH_CUSTOM_OPS_H
#define GRAPH_CUSTOM_OPS_H

#include "graph/prototype.h"
#include "registry/plugin.h"

/* A plugin's two builds. They are one library, unless the target is another machine. */
typedef struct PluginBuilds {
    const char *path;    /* for messages */
    Plugin *host;        /* open in this process */
    GBytes *target;      /* what a package carries; NULL if none was found */
    bool is_from_folder; /* so that an earlier plugin may hide its operators */
} PluginBuilds;

typedef struct CustomOp {
    const Om2Operator *def;
    Prototype prototype;
    const PluginBuilds *plugin;
} CustomOp;

void plugin_builds_free(PluginBuilds *builds);

/* Takes a reference to `plugins`, an array that owns its PluginBuilds, in order of precedence. */
CustomOps *custom_ops_new(GPtrArray *plugins, GError **error);
CustomOps *custom_ops_ref(CustomOps *ops);
void custom_ops_unref(CustomOps *ops);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CustomOps, custom_ops_unref)

/* Whether it was made from plugins with the same paths and bytes. */
bool custom_ops_has_plugins(const CustomOps *ops, const GPtrArray *plugins);

/* NULL if there is none, or `ops` is NULL. AIR has no domains, so there the type alone counts. */
const CustomOp *custom_ops_find(const CustomOps *ops, const char *domain, const char *type,
                                Om2OpBackend backend);
/* Whether either backend has the node's operator. */
bool custom_ops_know(const CustomOps *ops, const Node *node);
/* The CustomOps of one backend, which the set owns. */
const GPtrArray *custom_ops_list(const CustomOps *ops, Om2OpBackend backend);

#endif
