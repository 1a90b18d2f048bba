/* Finds operators among the families' tables. */
#include "ops/operators.h"

#include "ops/air.h"

static const OpDef *const families[] = {
    activation_ops, attention_ops,     constant_ops,    control_ops,  conv_ops,
    einsum_ops,     elementwise_ops,   grid_sample_ops, indexing_ops, iteration_ops,
    matmul_ops,     normalization_ops, pad_ops,         pool_ops,     quantize_ops,
    random_ops,     recurrent_ops,     reduce_ops,      reshape_ops,  resize_ops,
    selection_ops,  sequence_ops,      slice_ops,       split_ops,
};

static const OpDef *const air_families[] = {
    air_control_ops, air_image_ops, air_index_ops, air_math_ops, air_shape_ops,
};

typedef struct Domain {
    const OpDef *const *families;
    size_t count;
    GOnce once;
} Domain;

static void *index_by_name(void *pointer)
{
    const Domain *domain = pointer;
    GHashTable *table = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < domain->count; i++) {
        for (const OpDef *def = domain->families[i]; def->name; def++)
            g_hash_table_insert(table, (char *)def->name, (OpDef *)def);
    }
    return table;
}

/* NULL for a domain that has no built-in operators. */
static GHashTable *operators(const char *name)
{
    static Domain onnx = { families, G_N_ELEMENTS(families), G_ONCE_INIT };
    static Domain air = { air_families, G_N_ELEMENTS(air_families), G_ONCE_INIT };
    Domain *domain = !name || !*name ? &onnx : g_str_equal(name, AIR_DOMAIN) ? &air : NULL;
    return domain ? g_once(&domain->once, index_by_name, domain) : NULL;
}

const OpDef *operator_find(const char *domain, const char *name)
{
    GHashTable *table = operators(domain);
    return table ? g_hash_table_lookup(table, name) : NULL;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(const OpDef *const *)a)->name, (*(const OpDef *const *)b)->name);
}

GPtrArray *operator_list(const char *domain)
{
    GPtrArray *list = g_ptr_array_new();
    GHashTableIter iterator;
    void *def = NULL;
    g_hash_table_iter_init(&iterator, operators(domain));
    while (g_hash_table_iter_next(&iterator, NULL, &def))
        g_ptr_array_add(list, def);
    g_ptr_array_sort(list, compare_names);
    return list;
}
