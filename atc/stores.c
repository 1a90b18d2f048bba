#include "atc/stores.h"

#include <pthread.h>

struct Stores {
    pthread_mutex_t lock;
    GArray *loaded;
    CustomOps *current;
};

Stores *stores_new(void)
{
    Stores *stores = g_new(Stores, 1);
    *stores = (Stores){ PTHREAD_MUTEX_INITIALIZER, plugin_files_new(), NULL };
    return stores;
}

void stores_free(Stores *stores)
{
    custom_ops_unref(stores->current);
    g_array_unref(stores->loaded);
    pthread_mutex_destroy(&stores->lock);
    g_free(stores);
}

bool stores_load(Stores *stores, const char *path, GError **error)
{
    pthread_mutex_lock(&stores->lock);
    bool added = plugin_files_add(stores->loaded, path, error);
    pthread_mutex_unlock(&stores->lock);
    return added;
}

static GPtrArray *gather_plugins(const Stores *stores, char *const *paths,
                                 const PluginTarget *target, GError **error)
{
    g_autoptr(GArray) files = plugin_files_new();
    for (guint i = 0; i < stores->loaded->len; i++) {
        PluginFile file = g_array_index(stores->loaded, PluginFile, i);
        file.library = file.library ? g_bytes_ref(file.library) : NULL;
        g_array_append_val(files, file);
    }
    for (; paths && *paths; paths++) {
        if (**paths && !plugin_files_add(files, *paths, error))
            return NULL;
    }
    return plugin_files_search(files, target->target, error) ? build_plugins(files, target, error)
                                                             : NULL;
}

static CustomOps *refresh(Stores *stores, char *const *paths, const PluginTarget *target,
                          GError **error)
{
    g_autoptr(GPtrArray) plugins = gather_plugins(stores, paths, target, error);
    if (!plugins)
        return NULL;
    if (!stores->current || !custom_ops_has_plugins(stores->current, plugins)) {
        CustomOps *fresh = custom_ops_new(plugins, error);
        if (!fresh)
            return NULL;
        custom_ops_unref(stores->current);
        stores->current = fresh;
    }
    return custom_ops_ref(stores->current);
}

CustomOps *stores_refresh(Stores *stores, char *const *paths, const PluginTarget *target,
                          GError **error)
{
    pthread_mutex_lock(&stores->lock);
    CustomOps *ops = refresh(stores, paths, target, error);
    pthread_mutex_unlock(&stores->lock);
    return ops;
}

CustomOps *stores_query(Stores *stores)
{
    pthread_mutex_lock(&stores->lock);
    CustomOps *ops = stores->current ? custom_ops_ref(stores->current) : NULL;
    pthread_mutex_unlock(&stores->lock);
    return ops;
}
