#include "runtime/faults.h"

#include "package/shape_text.h"

static void append_node(json_t *node, Failure *failure)
{
    const char *name = "", *op = "";
    json_unpack(node, "{ss ss}", "name", &name, "op", &op);
    failure_append(failure, " \"%.100s\" (%.40s)", name, op);
}

/* Leaves the message as it is if there are none. */
static void name_nodes(const json_t *nodes, Failure *failure)
{
    /* A fused task can have hundreds, and the cause must still fit in the message. */
    enum { MAX_NAMED = 12 };

    size_t count = json_array_size(nodes);
    if (count > 0)
        failure_set(failure, OM2_BAD_DATA, "%s", count == 1 ? "node" : "one of the nodes");
    for (size_t i = 0; i < count && i < MAX_NAMED; i++) {
        failure_append(failure, "%s", i ? "," : "");
        append_node(json_array_get(nodes, i), failure);
    }
    if (count > MAX_NAMED)
        failure_append(failure, " and %zu more", count - MAX_NAMED);
}

static void explain_task(const json_t *task, Om2Outcome outcome, Failure *failure)
{
    failure_set(failure, OM2_BAD_DATA, "task %d", outcome.task);
    name_nodes(json_object_get(task, "nodes"), failure);
    switch (outcome.fault) {
    case OM2_FAULT_INDEX:
        failure_append(failure, ": an index is out of range");
        break;
    case OM2_FAULT_DIVISION:
        failure_append(failure, ": integer division by zero");
        break;
    default:
        failure_append(failure, ": fault %d", outcome.fault);
    }
    failure_append(failure, "\n  hint: check the values of the model's inputs");
}

/* Returns whether the symbol is an input's dimension. */
static bool append_symbol(const ModelMeta *meta, int symbol, const int64_t *sizes, Failure *failure)
{
    size_t input;
    int axis;
    bool is_dimension = find_input_dimension(meta, symbol, &input, &axis);
    failure_append(failure, "\n  %.100s is %lld", meta->symbols[symbol].name,
                   (long long)sizes[symbol]);
    Om2Dimension range = { .low = meta->symbols[symbol].low, .high = meta->symbols[symbol].high };
    if (sizes[symbol] < range.low || sizes[symbol] > range.high)
        failure_append(failure, ", but must be %s", range_text(&range).text);
    if (is_dimension)
        failure_append(failure, ": dimension %d of %s", axis,
                       port_title("input", input, &meta->inputs[input]).text);
    return is_dimension;
}

static void explain_guard(const ModelMeta *meta, json_t *guard, const int64_t *sizes,
                          Failure *failure)
{
    const char *reason, *condition;
    json_t *node, *symbols;
    if (json_unpack(guard, "{so ss ss so}", "node", &node, "reason", &reason, "condition",
                    &condition, "symbols", &symbols) != 0) {
        failure_set(failure, OM2_BAD_SHAPE, "the sizes break a condition of the model");
        return;
    }
    failure_set(failure, OM2_BAD_SHAPE, "node");
    append_node(node, failure);
    failure_append(failure, ": %.300s", reason);
    if (*condition)
        failure_append(failure, " (%.400s)", condition);
    bool only_shapes = json_array_size(symbols) > 0;
    for (size_t i = 0; i < json_array_size(symbols); i++) {
        size_t symbol = (size_t)json_integer_value(json_array_get(symbols, i));
        if (symbol < meta->symbol_count && !append_symbol(meta, (int)symbol, sizes, failure))
            only_shapes = false;
    }
    failure_append(failure, "\n  hint: check the %s of the model's inputs",
                   only_shapes ? "shapes" : "shapes and values");
}

void explain_fault(const Package *package, Om2Outcome outcome, const int64_t *sizes,
                   Failure *failure)
{
    json_t *debug = package_read_debug(package, failure);
    bool is_guard = outcome.fault == OM2_FAULT_GUARD;
    json_t *record =
        json_array_get(json_object_get(debug, is_guard ? "guards" : "tasks"), (size_t)outcome.task);
    if (is_guard)
        explain_guard(&package->meta, record, sizes, failure);
    else
        explain_task(record, outcome, failure);
    json_decref(debug);
}
