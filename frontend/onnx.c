/* Reading an ONNX model: first every node and name, then the links between them. */
#include "frontend/onnx.h"

#include "frontend/branch_sizes.h"
#include "frontend/onnx_reader.h"

#include <inttypes.h>

static bool link_node(const UnlinkedNode *unlinked, GError **error)
{
    Node *node = unlinked->node;
    for (int i = 0; i < node->input_count; i++) {
        if (!names_resolve(unlinked->names, &unlinked->proto->input[i], &node->in[i], error)) {
            g_autofree char *place = origin_to_string(&node->origin);
            g_prefix_error(error, "%s: ", place);
            return false;
        }
    }
    return true;
}

static bool link_graph(const UnlinkedGraph *unlinked, GError **error)
{
    for (size_t i = 0; i < unlinked->proto->n_output; i++) {
        const OnnxText *name = &unlinked->proto->output[i]->name;
        Value *value = NULL;
        if (names_resolve(unlinked->names, name, &value, error) && !value)
            g_set_error(error, COMPILE_ERROR, COMPILE_ERROR_INVALID,
                        "it has no value\n  hint: name it after the output of a node");
        if (!value) {
            g_prefix_error(error, "output %zu of graph \"%s\": ", i,
                           escaped_name(unlinked->graph->name));
            return false;
        }
        graph_add_output(unlinked->graph, onnx_text(*name), value);
    }
    return graph_sort(unlinked->graph, error);
}

static bool link_all(const OnnxReader *reader)
{
    bool ok = true;
    for (guint i = 0; ok && i < reader->unlinked_nodes->len; i++)
        ok = link_node(&g_array_index(reader->unlinked_nodes, UnlinkedNode, i), reader->error);
    for (guint i = 0; ok && i < reader->unlinked_graphs->len; i++)
        ok = link_graph(&g_array_index(reader->unlinked_graphs, UnlinkedGraph, i), reader->error);
    return ok;
}

static bool check_model(const Onnx__Model *model, GError **error)
{
    for (size_t i = 0; i < model->n_opset_import; i++) {
        const Onnx__Opset *import = model->opset_import[i];
        if (!*canonical_domain(onnx_text(import->domain)) &&
            !check_opset("", import->version, error))
            return false;
    }
    return model->graph->n_output > 0 ||
           compile_error(error, COMPILE_ERROR_INVALID,
                         "the graph has no outputs\n  hint: export the model again");
}

static void add_property(Graph *graph, const char *name, OnnxText value)
{
    if (value.len > 0)
        g_ptr_array_add(graph->properties, g_strconcat(name, "=", onnx_text(value), NULL));
}

static void read_properties(Graph *graph, const Onnx__Model *model)
{
    add_property(graph, "producer", model->producer_name);
    add_property(graph, "domain", model->domain);
    add_property(graph, "description", model->doc_string);
    add_property(graph, "graph_description", model->graph->doc_string);
    if (model->has_model_version)
        g_ptr_array_add(graph->properties,
                        g_strdup_printf("version=%" PRId64, model->model_version));
    for (size_t i = 0; i < model->n_metadata_props; i++) {
        const Onnx__Property *property = model->metadata_props[i];
        g_autoptr(GString) key = g_string_new(onnx_text(property->key));
        g_string_replace(key, "%", "%25", 0);
        g_string_replace(key, "=", "%3D", 0);
        g_ptr_array_add(graph->properties,
                        g_strconcat("metadata.", key->str, "=", onnx_text(property->value), NULL));
    }
}

static void clear_unlinked_graph(void *unlinked)
{
    graph_unref(((UnlinkedGraph *)unlinked)->graph);
}

Graph *onnx_read(const char *path, GError **error)
{
    g_autoptr(Onnx__Model) model = onnx_unpack_file(path, &onnx__model__descriptor, error);
    if (!model || !check_model(model, error))
        return NULL;

    g_autoptr(SideFiles) files = side_files_new(path);
    g_autoptr(GHashTable) functions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) tensors =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)tensor_unref);
    g_autoptr(GHashTable) subgraphs = g_hash_table_new_full(NULL, NULL, NULL, onnx_message_free);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func((GDestroyNotify)names_free);
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(UnlinkedNode));
    g_autoptr(GArray) graphs = g_array_new(FALSE, FALSE, sizeof(UnlinkedGraph));
    g_array_set_clear_func(graphs, clear_unlinked_graph);
    OnnxReader reader = { model, files, functions, tensors,       subgraphs,
                          names, nodes, graphs,    .error = error };

    Graph *graph =
        onnx_index_functions(&reader) ? onnx_read_graph(&reader, NULL, model->graph) : NULL;
    if (!graph || !link_all(&reader))
        return NULL;
    separate_branch_sizes(graph);
    read_properties(graph, model);
    return graph_ref(graph);
}
