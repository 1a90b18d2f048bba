#include "runtime/faults.h"

#include "package/shape_text.h"

static void append_node(const SourceNode *node, Failure *failure)
{
    failure_append(failure, " \"%.100s\" (%.40s)", node->name, node->op);
}

/* Leaves the message as it is if there are none. */
static void name_nodes(const SourceNode *nodes, size_t count, Failure *failure)
{
    if (count > 0)
        failure_set(failure, OM2_BAD_DATA, "%s", count == 1 ? "node" : "one of the nodes");
    for (size_t i = 0; i < count && i < MAX_NAMED_NODES; i++) {
        failure_append(failure, "%s", i ? "," : "");
        append_node(&nodes[i], failure);
    }
    if (count > MAX_NAMED_NODES)
        failure_append(failure, " and %zu more", count - MAX_NAMED_NODES);
}

void explain_task(const TaskRecord *task, Om2Outcome outcome, Failure *failure)
{
    failure_set(failure, OM2_BAD_DATA, "task %d", outcome.task);
    name_nodes(task->nodes, task->node_count, failure);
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

void explain_guard(const ModelMeta *meta, const GuardRecord *guard, const int64_t *sizes,
                   Failure *failure)
{
    failure_set(failure, OM2_BAD_SHAPE, "node");
    append_node(&guard->node, failure);
    failure_append(failure, ": %.300s", guard->reason);
    if (*guard->condition)
        failure_append(failure, " (%.400s)", guard->condition);
    bool only_shapes = guard->symbol_count > 0;
    for (size_t i = 0; i < guard->symbol_count; i++) {
        size_t symbol = (size_t)guard->symbols[i];
        if (symbol < meta->symbol_count && !append_symbol(meta, (int)symbol, sizes, failure))
            only_shapes = false;
    }
    failure_append(failure, "\n  hint: check the %s of the model's inputs",
                   only_shapes ? "shapes" : "shapes and values");
}
