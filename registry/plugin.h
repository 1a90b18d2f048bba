/* The plugins that are open in this process. Any thread may call these.
 *
 * A plugin is known by its bytes, never by its name: equal bytes share one library, and different
 * bytes never do. One that the dynamic linker will not unload is kept, to be used again.
 */
#ifndef REGISTRY_PLUGIN_H
#define REGISTRY_PLUGIN_H

#include "om2_op.h"
#include "package/zip_directory.h"

typedef struct Plugin Plugin;

/* Runs the library's constructors, unless it is open already, and checks its table. `image` is
 * copied. NULL on failure. */
Plugin *plugin_open(Span image, Failure *failure);
/* Accepts NULL. */
void plugin_close(Plugin *plugin);

/* In today's layout, and with a domain that is never NULL. They last while the plugin is open. */
const Om2Operator *plugin_operators(const Plugin *plugin, size_t *count);
/* NULL if it has none under this key. */
const Om2Operator *plugin_find(const Plugin *plugin, const char *domain, const char *type,
                               Om2OpBackend backend);

/* "host" or "device". */
const char *backend_name(Om2OpBackend backend);

/* Whether it has what its backend runs. One that has not may still infer for the other backend. */
static inline bool operator_can_run(const Om2Operator *op)
{
    return op->backend == OM2_OP_HOST ? op->execute != NULL : op->launch || op->annotate;
}

#endif
