/* Computes constants from what they depend on, depth first and without recursion, keeping each
 * intermediate result only until its last use. */
#include "graph/evaluate.h"

#include "graph/compute.h"

typedef struct Slot {
    Tensor *tensor;
    int uses_left;
} Slot;

static void slot_free(void *slot)
{
    tensor_unref(((Slot *)slot)->tensor);
    g_free(slot);
}

/* From Value to Slot. */
static GHashTable *slots_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, slot_free);
}

static Slot *slot_of(GHashTable *slots, const Value *value)
{
    Slot *slot = g_hash_table_lookup(slots, value);
    if (!slot) {
        slot = g_new0(Slot, 1);
        slot->tensor = value->contents ? tensor_ref(value->contents) : NULL;
        g_hash_table_insert(slots, (void *)value, slot);
    }
    return slot;
}

typedef struct Visit {
    const Node *node;
    int next_operand;
} Visit;

/* The nodes that the wanted values need, producers first. Counts the uses of each slot. */
static GPtrArray *plan(GHashTable *slots, int count, Value *const *wanted)
{
    GPtrArray *order = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(Visit));
    const Node root = { .input_count = count, .in = (Value **)wanted };
    g_array_append_vals(path, &(Visit){ .node = &root }, 1);
    while (path->len > 0) {
        Visit *visit = &g_array_index(path, Visit, path->len - 1);
        if (visit->next_operand == visit->node->input_count) {
            if (visit->node != &root)
                g_ptr_array_add(order, (void *)visit->node);
            g_array_set_size(path, path->len - 1);
            continue;
        }
        const Value *operand = visit->node->in[visit->next_operand++];
        Slot *slot = slot_of(slots, operand);
        slot->uses_left++;
        g_assert(slot->tensor || operand->node);
        if (!slot->tensor && g_hash_table_add(seen, operand->node))
            g_array_append_vals(path, &(Visit){ .node = operand->node }, 1);
    }
    return order;
}

static bool run_node(GHashTable *slots, const Node *node, GError **error)
{
    g_autofree const Tensor **in = g_new(const Tensor *, node->input_count);
    g_autofree Tensor **out = g_new(Tensor *, node->output_count);
    for (int i = 0; i < node->input_count; i++)
        in[i] = slot_of(slots, node->in[i])->tensor;
    if (!compute_node(node, in, out, error))
        return false;

    for (int port = 0; port < node->output_count; port++) {
        Slot *slot = g_hash_table_lookup(slots, node->out[port]);
        if (slot && !slot->tensor)
            slot->tensor = out[port];
        else
            tensor_unref(out[port]);
    }
    for (int i = 0; i < node->input_count; i++) {
        if (--slot_of(slots, node->in[i])->uses_left == 0)
            g_hash_table_remove(slots, node->in[i]);
    }
    return true;
}

static bool fill_slots(GHashTable *slots, int count, Value *const *wanted, GError **error)
{
    g_autoptr(GPtrArray) order = plan(slots, count, wanted);
    for (guint i = 0; i < order->len; i++) {
        if (!run_node(slots, order->pdata[i], error))
            return false;
    }
    return true;
}

Tensor *evaluate_constant(const Value *value, GError **error)
{
    g_assert(value->is_constant);
    if (value->contents)
        return tensor_ref(value->contents);
    g_autoptr(GHashTable) slots = slots_new();
    if (!fill_slots(slots, 1, (Value *const *)&value, error))
        return NULL;
    return tensor_ref(slot_of(slots, value)->tensor);
}
