/* Finds operators among the families' tables. */
#include "ops/operators.h"

static const OpDef *const families[] = {
    activation_ops, attention_ops,     constant_ops,    control_ops,  conv_ops,
    einsum_ops,     elementwise_ops,   grid_sample_ops, indexing_ops, iteration_ops,
    matmul_ops,     normalization_ops, pad_ops,         pool_ops,     quantize_ops,
    random_ops,     recurrent_ops,     reduce_ops,      reshape_ops,  resize_ops,
    selection_ops,  sequence_ops,      slice_ops,       split_ops,
};

static void *index_by_name(void *unused)
{
    (void)unused;
    GHashTable *table = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
        for (const OpDef *def = families[i]; def->name; def++)
            g_hash_table_insert(table, (char *)def->name, (OpDef *)def);
    }
    return table;
}

static GHashTable *operators(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, index_by_name, NULL);
}

const OpDef *operator_find(const char *domain, const char *name)
{
    return domain && *domain ? NULL : g_hash_table_lookup(operators(), name);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(const OpDef *const *)a)->name, (*(const OpDef *const *)b)->name);
}

GPtrArray *operator_list(void)
{
    GPtrArray *list = g_ptr_array_new();
    GHashTableIter iterator;
    void *def = NULL;
    g_hash_table_iter_init(&iterator, operators());
    while (g_hash_table_iter_next(&iterator, NULL, &def))
        g_ptr_array_add(list, def);
    g_ptr_array_sort(list, compare_names);
    return list;
}
