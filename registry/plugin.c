#include "registry/plugin.h"

#include "package/format.h"
#include "registry/elf_image.h"
#include "registry/library.h"

#include <pthread.h>
#include <stdlib.h>

enum { MAX_OPERATORS = 1 << 16 };

struct Plugin {
    Plugin *next;
    XXH128_hash_t hash;
    size_t users; /* 0 if it only could not be unloaded */
    Library library;
    Om2Operator *operators; /* NULL if its table was refused */
    size_t operator_count;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Plugin *plugins;

const char *backend_name(Om2OpBackend backend)
{
    return backend == OM2_OP_HOST ? "host" : "device";
}

static const Om2Operator *find_among(const Om2Operator *operators, size_t count, const char *domain,
                                     const char *type, Om2OpBackend backend)
{
    for (const Om2Operator *op = operators; op < operators + count; op++) {
        if (op->backend == backend && strcmp(op->type, type) == 0 &&
            strcmp(op->domain, domain) == 0)
            return op;
    }
    return NULL;
}

static bool check_operator(const Om2Operator *operators, size_t index, Failure *failure)
{
    const Om2Operator *op = &operators[index];
    if (!op->type || !*op->type)
        return failed(failure, OM2_UNSUPPORTED, "its operator %zu has no type", index);
    const char *fault =
        (unsigned)op->backend > OM2_OP_DEVICE ? "has an unknown backend"
        : op->flags & ~OM2_OP_IMPURE          ? "has an unknown flag"
        : !op->serialize != !op->deserialize  ? "needs both serialize and deserialize, or neither"
        : !operator_can_run(op) && !op->infer
            ? "has neither execute on OM2_OP_HOST nor launch or annotate on OM2_OP_DEVICE"
        : find_among(operators, index, op->domain, op->type, op->backend)
            ? "is registered twice for one backend"
            : NULL;
    return !fault || failed(failure, OM2_UNSUPPORTED, "its operator %.100s %s", op->type, fault);
}

static bool check_table(const Om2OpPlugin *table, Failure *failure)
{
    if (table && (table->version < 1 || table->version > OM2_OP_VERSION))
        return failed(failure, OM2_UNSUPPORTED,
                      "it has version %u of the operator interface, and this is version %d\n"
                      "  hint: build it with this release's om2_op.h",
                      table->version, OM2_OP_VERSION);
    return (table && table->operators && table->operator_size == sizeof(Om2Operator) &&
            table->operator_count <= MAX_OPERATORS) ||
           failed(failure, OM2_UNSUPPORTED,
                  OM2_OP_ENTRY_NAME "() gives no valid table\n"
                                    "  hint: define it with OM2_OP_PLUGIN()");
}

static bool read_table(Plugin *plugin, Failure *failure)
{
    const Om2OpPlugin *(*entry)(void) =
        library_symbol(&plugin->library, OM2_OP_ENTRY_NAME, failure);
    const Om2OpPlugin *table = entry ? entry() : NULL;
    if (!entry || !check_table(table, failure))
        return false;
    Om2Operator *operators = calloc(table->operator_count + 1, sizeof *operators);
    if (!operators)
        return failed_allocation(failure);
    for (size_t i = 0; i < table->operator_count; i++) {
        operators[i] = table->operators[i];
        if (!operators[i].domain || strcmp(operators[i].domain, "ai.onnx") == 0)
            operators[i].domain = "";
        if (!check_operator(operators, i, failure)) {
            free(operators);
            return false;
        }
    }
    plugin->operators = operators;
    plugin->operator_count = table->operator_count;
    return true;
}

static Plugin *load(Span image, XXH128_hash_t hash, Failure *failure)
{
    Plugin *plugin = calloc(1, sizeof *plugin);
    unsigned char *copy = malloc(image.size);
    bool opened = (plugin && copy) || failed_allocation(failure);
    if (opened) {
        elf_keep_statics_private(memcpy(copy, image.data, image.size), image.size);
        opened = library_open((Span){ copy, image.size }, &plugin->library, failure);
    }
    free(copy);
    if (!opened) {
        free(plugin);
        return NULL;
    }
    plugin->hash = hash;
    plugin->next = plugins;
    return plugins = plugin;
}

static void unload_if_unused(Plugin *plugin)
{
    if (plugin->users > 0 || !library_close_unless_resident(&plugin->library))
        return;
    Plugin **link = &plugins;
    while (*link != plugin)
        link = &(*link)->next;
    *link = plugin->next;
    free(plugin->operators);
    free(plugin);
}

Plugin *plugin_open(Span image, Failure *failure)
{
    XXH128_hash_t hash = XXH3_128bits(image.data, image.size);
    pthread_mutex_lock(&lock);
    Plugin *plugin = plugins;
    while (plugin && !XXH128_isEqual(plugin->hash, hash))
        plugin = plugin->next;
    if (!plugin)
        plugin = load(image, hash, failure);
    if (plugin && (plugin->operators || read_table(plugin, failure))) {
        plugin->users++;
    } else if (plugin) {
        unload_if_unused(plugin);
        plugin = NULL;
    }
    pthread_mutex_unlock(&lock);
    return plugin;
}

void plugin_close(Plugin *plugin)
{
    if (!plugin)
        return;
    pthread_mutex_lock(&lock);
    plugin->users--;
    unload_if_unused(plugin);
    pthread_mutex_unlock(&lock);
}

const Om2Operator *plugin_operators(const Plugin *plugin, size_t *count)
{
    *count = plugin->operator_count;
    return plugin->operators;
}

const Om2Operator *plugin_find(const Plugin *plugin, const char *domain, const char *type,
                               Om2OpBackend backend)
{
    return find_among(plugin->operators, plugin->operator_count, domain, type, backend);
}
