/* Finds operators among the families' tables. */
#include "ops/operators.h"

#include "ops/air/air.h"

#define FAMILIES(...) ((const OpDef *const[]){ __VA_ARGS__, NULL })

const Domain operator_domains[] = {
    { "", NEWEST_OPSET,
      FAMILIES(activation_ops, attention_ops, cast_ops, constant_ops, control_ops, conv_ops,
               conv_transpose_ops, deform_conv_ops, determinant_ops, einsum_ops, elementwise_ops,
               fourier_ops, grid_sample_ops, indexing_ops, iteration_ops, linear_attention_ops,
               loss_ops, matmul_ops, ngram_ops, normalization_ops, pad_ops, pool_ops, quantize_ops,
               random_ops, recurrent_ops, reduce_ops, region_ops, reshape_ops, resize_ops,
               selection_ops, sequence_ops, sequence_split_ops, signal_ops, slice_ops, split_ops,
               text_ops, unpool_ops) },
    { "ai.onnx.ml", 5,
      FAMILIES(feature_ops, label_ops, linear_model_ops, svm_ops, tree_ensemble_ops) },
    { "ai.onnx.preview", 1, FAMILIES(preview_attention_ops) },
    { "ai.onnx.preview.training", 1, FAMILIES(gradient_ops, optimizer_ops) },
    { "com.microsoft", 1,
      FAMILIES(distance_ops, fused_attention_ops, fused_layer_ops, fused_product_ops,
               grouped_attention_ops, murmur_ops, packed_weight_ops, quantized_layer_ops,
               quantized_recurrent_ops, tokenizer_ops) },
    { AIR_DOMAIN, INT_MAX,
      FAMILIES(air_control_ops, air_conv_ops, air_image_ops, air_index_ops, air_math_ops,
               air_pool_ops, air_shape_ops) },
    { 0 },
};

const Domain *domain_find(const char *name)
{
    for (const Domain *domain = operator_domains; domain->name; domain++) {
        if (g_str_equal(domain->name, name ? name : ""))
            return domain;
    }
    return NULL;
}

static void *index_by_name(void *pointer)
{
    const Domain *domain = pointer;
    GHashTable *table = g_hash_table_new(g_str_hash, g_str_equal);
    for (const OpDef *const *family = domain->families; *family; family++) {
        for (const OpDef *def = *family; def->name; def++)
            g_hash_table_insert(table, (char *)def->name, (OpDef *)def);
    }
    return table;
}

/* NULL for a domain that has no built-in operators. */
static GHashTable *operators(const char *name)
{
    static GOnce indices[G_N_ELEMENTS(operator_domains)];
    const Domain *domain = domain_find(name);
    if (!domain)
        return NULL;
    return g_once(&indices[domain - operator_domains], index_by_name, (void *)domain);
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
