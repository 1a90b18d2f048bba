#include "graph/custom_ops.h"

#include "graph/air_names.h"

#include <stdatomic.h>

struct CustomOps {
    atomic_int holders; /* not GLib's count, which ThreadSanitizer cannot see */
    GPtrArray *plugins;
    GPtrArray *stores[OM2_OP_DEVICE + 1]; /* CustomOp, for each backend */
};

void plugin_builds_free(PluginBuilds *builds)
{
    plugin_close(builds->host);
    g_bytes_unref(builds->target);
    g_free(builds);
}

static void custom_op_free(void *pointer)
{
    CustomOp *op = pointer;
    prototype_clear(&op->prototype);
    g_free(op);
}

/* `domain` is NULL for any. */
static const CustomOp *find_in(const GPtrArray *store, const char *domain, const char *type)
{
    for (guint i = 0; i < store->len; i++) {
        const CustomOp *op = store->pdata[i];
        if (g_str_equal(op->def->type, type) && (!domain || g_str_equal(op->def->domain, domain)))
            return op;
    }
    return NULL;
}

static bool add_operator(CustomOps *ops, const PluginBuilds *plugin, const Om2Operator *def,
                         GError **error)
{
    GPtrArray *store = ops->stores[def->backend];
    const CustomOp *earlier = find_in(store, def->domain, def->type);
    if (earlier && (plugin->is_from_folder || earlier->def == def))
        return true;
    if (earlier)
        return compile_error(error, COMPILE_ERROR_OPTION,
                             "%s and %s both have %s for the %s\n  hint: keep one",
                             earlier->plugin->path, plugin->path, escaped_name(def->type),
                             backend_name(def->backend));
    CustomOp *op = g_new(CustomOp, 1);
    *op = (CustomOp){ .def = def, .plugin = plugin };
    g_ptr_array_add(store, op);
    if (prototype_parse(&op->prototype, def, error))
        return true;
    g_prefix_error(error, "%s: the prototype of %s: ", plugin->path, escaped_name(def->type));
    return false;
}

CustomOps *custom_ops_new(GPtrArray *plugins, GError **error)
{
    g_autoptr(CustomOps) ops = g_new(CustomOps, 1);
    *ops = (CustomOps){ 1,
                        g_ptr_array_ref(plugins),
                        { g_ptr_array_new_with_free_func(custom_op_free),
                          g_ptr_array_new_with_free_func(custom_op_free) } };
    for (guint i = 0; i < plugins->len; i++) {
        const PluginBuilds *plugin = plugins->pdata[i];
        size_t count = 0;
        const Om2Operator *defs = plugin_operators(plugin->host, &count);
        for (size_t j = 0; j < count; j++) {
            if (!add_operator(ops, plugin, &defs[j], error))
                return NULL;
        }
    }
    return g_steal_pointer(&ops);
}

CustomOps *custom_ops_ref(CustomOps *ops)
{
    atomic_fetch_add(&ops->holders, 1);
    return ops;
}

void custom_ops_unref(CustomOps *ops)
{
    if (!ops || atomic_fetch_sub(&ops->holders, 1) > 1)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(ops->stores); i++)
        g_ptr_array_unref(ops->stores[i]);
    g_ptr_array_unref(ops->plugins);
    g_free(ops);
}

bool custom_ops_has_plugins(const CustomOps *ops, const GPtrArray *plugins)
{
    bool same = ops->plugins->len == plugins->len;
    for (guint i = 0; same && i < plugins->len; i++) {
        const PluginBuilds *a = ops->plugins->pdata[i], *b = plugins->pdata[i];
        same =
            a->path == b->path && a->host == b->host && a->is_from_folder == b->is_from_folder &&
            (a->target && b->target ? g_bytes_equal(a->target, b->target) : a->target == b->target);
    }
    return same;
}

const CustomOp *custom_ops_find(const CustomOps *ops, const char *domain, const char *type,
                                Om2OpBackend backend)
{
    if (!ops)
        return NULL;
    if (g_strcmp0(domain, AIR_DOMAIN) != 0)
        return find_in(ops->stores[backend], domain ? domain : "", type);
    /* Both backends must settle on the same domain. */
    const char *preferred[] = { AIR_DOMAIN, "", NULL };
    for (size_t i = 0; i < G_N_ELEMENTS(preferred); i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(ops->stores); j++) {
            const CustomOp *op = find_in(ops->stores[j], preferred[i], type);
            if (op)
                return find_in(ops->stores[backend], op->def->domain, type);
        }
    }
    return NULL;
}

bool custom_ops_know(const CustomOps *ops, const Node *node)
{
    return custom_ops_find(ops, node->domain, node->origin.op_type, OM2_OP_HOST) ||
           custom_ops_find(ops, node->domain, node->origin.op_type, OM2_OP_DEVICE);
}

const GPtrArray *custom_ops_list(const CustomOps *ops, Om2OpBackend backend)
{
    return ops->stores[backend];
}
