#include "atc/precheck.h"

#include "atc/graph_edits.h"
#include "atc/output_files.h"
#include "passes/lower.h"

typedef struct Check {
    const Graph *source;
    GHashTable *failures; /* Node to GError */
    GPtrArray *lowerable; /* the nodes that neither failed nor depend on one that did */
} Check;

/* Lowering walks a graph's nodes whether or not an output needs them. */
static GError *lowering_failure(const Check *check, guint node_count)
{
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_autoptr(GPtrArray) nodes = g_ptr_array_copy(check->lowerable, NULL, NULL);
    g_ptr_array_set_size(nodes, (int)node_count);
    Graph part = *check->source;
    part.nodes = nodes;
    part.outputs = part.output_names = none;
    GError *error = NULL;
    graph_unref(lower_operators(&part, &error));
    return error;
}

static void look_up_operators(const Check *check)
{
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    g_ptr_array_set_size(nodes, 1);
    Graph part = *check->source;
    part.nodes = nodes;
    for (guint i = 0; i < check->source->nodes->len; i++) {
        GError *error = NULL;
        nodes->pdata[0] = graph_node(check->source, i);
        if (!check_supported(&part, &error))
            g_hash_table_insert(check->failures, nodes->pdata[0], error);
    }
}

static void find_lowerable(const Check *check)
{
    g_autoptr(GHashTable) blocked = g_hash_table_new(NULL, NULL);
    g_ptr_array_set_size(check->lowerable, 0);
    for (guint i = 0; i < check->source->nodes->len; i++) {
        Node *node = graph_node(check->source, i);
        g_autoptr(GPtrArray) readings = node_readings(node);
        bool is_blocked = g_hash_table_contains(check->failures, node);
        for (guint j = 0; j < readings->len; j++)
            is_blocked |= g_hash_table_contains(blocked, (*(Value **)readings->pdata[j])->node);
        if (is_blocked)
            g_hash_table_add(blocked, node);
        else
            g_ptr_array_add(check->lowerable, node);
    }
}

/* Lowering stops at its first failure, so this bisects for that node. False if there is none. */
static bool find_next_failure(const Check *check)
{
    find_lowerable(check);
    guint good = 0, bad = check->lowerable->len;
    g_autoptr(GError) of_inputs = lowering_failure(check, good);
    if (of_inputs)
        g_ptr_array_set_size(check->lowerable, 0);
    GError *failure = of_inputs ? NULL : lowering_failure(check, bad);
    if (!failure)
        return false;
    while (bad - good > 1) {
        guint middle = good + (bad - good) / 2;
        GError *earlier = lowering_failure(check, middle);
        if (earlier) {
            g_error_free(failure);
            failure = earlier;
        }
        *(earlier ? &bad : &good) = middle;
    }
    g_hash_table_insert(check->failures, check->lowerable->pdata[good], failure);
    return true;
}

static json_t *describe_node(const Node *node, const char *result, const GError *failure)
{
    return json_pack("{so so so ss so*}", "name", json_text(node->origin.name), "type",
                     json_text(node->origin.op_type), "domain",
                     json_text(node->domain ? node->domain : ""), "result", result, "cause",
                     failure ? json_pack("[o]", json_error(failure)) : NULL);
}

bool write_check_report(const Graph *source, const GError *failure, const char *path,
                        GError **error)
{
    g_autoptr(GHashTable) failures =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_error_free);
    g_autoptr(GPtrArray) lowerable = g_ptr_array_copy(source->nodes, NULL, NULL);
    Check check = { source, failures, lowerable };
    if (failure) {
        look_up_operators(&check);
        while (find_next_failure(&check)) {
        }
    }

    json_t *nodes = json_array();
    int passed = 0, failed = (int)g_hash_table_size(failures);
    for (guint i = 0, next = 0; i < source->nodes->len; i++) {
        const Node *node = graph_node(source, i);
        const GError *cause = g_hash_table_lookup(failures, node);
        bool passes = next < lowerable->len && lowerable->pdata[next] == node;
        next += passes;
        if (node->op == IR_CONSTANT && !cause)
            continue;
        passed += passes;
        json_array_append_new(nodes, describe_node(node,
                                                   cause    ? "failed"
                                                   : passes ? "success"
                                                            : "unchecked",
                                                   cause));
    }
    g_autoptr(json_t) report = json_pack(
        "{so ss si si si so* so}", "name", json_text(source->name), "result",
        failure ? "failed" : "success", "total", (int)json_array_size(nodes), "pass", passed,
        "fail", failed, "error", failure ? json_error(failure) : NULL, "op", nodes);
    return write_json(path, report, error);
}
