#include "runtime/operators.h"

#include "registry/call.h"

#include <stdio.h>
#include <stdlib.h>

static bool deserialize(LoadedOperator *loaded, Span bytes, Failure *failure)
{
    void *copy = NULL;
    if (posix_memalign(&copy, OM2_ALIGNMENT, bytes.size) != 0)
        return failed_allocation(failure);
    OpCall call = { .op = loaded->op, .failure = failure };
    if (!op_deserialize(&call, memcpy(copy, bytes.data, bytes.size), bytes.size)) {
        free(copy);
        return false;
    }
    loaded->kernel = copy;
    loaded->state = call.state;
    return true;
}

static bool load_operator(LoadedOperator *loaded, const Package *package,
                          const OperatorRecord *record, Failure *failure)
{
    Span image, kernel;
    if (!package_entry(package, record->library, &image, failure))
        return false;
    loaded->plugin = plugin_open(image, failure);
    if (!loaded->plugin)
        return false;
    loaded->op = plugin_find(loaded->plugin, record->domain, record->type,
                             record->is_device ? OM2_OP_DEVICE : OM2_OP_HOST);
    if (!loaded->op || (record->kernel && !loaded->op->deserialize))
        return failed(failure, OM2_BAD_PACKAGE,
                      "%s does not have it as it was compiled\n"
                      "  hint: build the host's and the target's plugin from the same source",
                      record->library);
    return !record->kernel || (package_entry(package, record->kernel, &kernel, failure) &&
                               deserialize(loaded, kernel, failure));
}

static const Om2Operator *operator_at(const Operators *operators, int32_t index)
{
    return (size_t)index < operators->count ? operators->items[index].op : NULL;
}

/* The compiler saw the host's build of each plugin, and this is the target's. */
static bool check_node(const Operators *operators, const Om2CustomNode *node, Failure *failure)
{
    const Om2Operator *op = operator_at(operators, node->operator_index);
    const Om2Operator *inferrer = operator_at(operators, node->inference_index);
    bool valid = op && (node->queried_outputs || operator_can_run(op)) &&
                 (node->inference_index < 0 || (inferrer && inferrer->infer));
    return valid ||
           failed(failure, OM2_BAD_PACKAGE,
                  "node \"%.100s\": its operator lacks a callback that it was compiled for",
                  node->name);
}

void failure_at_node(Failure *failure, const char *name, const char *type)
{
    char title[256];
    snprintf(title, sizeof title, "node \"%.100s\" (%.100s)", name, type);
    failure_prefix(failure, title);
}

static const char *first_user(const Operators *operators, size_t index)
{
    for (size_t i = 0; i < operators->node_count; i++) {
        const Om2CustomNode *node = &operators->nodes[i];
        if ((size_t)node->operator_index == index || (size_t)node->inference_index == index)
            return node->name;
    }
    return "";
}

bool operators_load(Operators *operators, const Package *package, const Library *code,
                    Failure *failure)
{
    const ModelMeta *meta = &package->meta;
    if (meta->custom_node_count == 0)
        return true;
    operators->items = calloc(meta->operator_count + 1, sizeof *operators->items);
    if (!operators->items)
        return failed_allocation(failure);
    operators->nodes = library_symbol(code, OM2_CUSTOM_NODES_NAME, failure);
    if (!operators->nodes)
        return false;
    operators->node_count = meta->custom_node_count;
    while (operators->count < meta->operator_count) {
        size_t index = operators->count++;
        if (!load_operator(&operators->items[index], package, &meta->operators[index], failure)) {
            failure_at_node(failure, first_user(operators, index), meta->operators[index].type);
            return false;
        }
    }
    for (size_t i = 0; i < operators->node_count; i++) {
        if (!check_node(operators, &operators->nodes[i], failure))
            return false;
    }
    return true;
}

void operators_unload(Operators *operators)
{
    for (size_t i = operators->count; i-- > 0;) {
        LoadedOperator *loaded = &operators->items[i];
        if (loaded->kernel && loaded->op->release)
            loaded->op->release(loaded->state);
        free(loaded->kernel);
        plugin_close(loaded->plugin);
    }
    free(operators->items);
    *operators = (Operators){ 0 };
}
