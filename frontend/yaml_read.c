/* The sections of a graph in the YAML form, and the names that they define. */
#include "frontend/spelling.h"
#include "frontend/typing_slips.h"
#include "frontend/yaml.h"
#include "frontend/yaml_reader.h"
#include "graph/builder.h"

#include <inttypes.h>

Definition *yaml_define(const YamlScope *scope, const Item *name)
{
    if (!item_expect(name, ITEM_SCALAR, "a name", scope->error))
        return NULL;
    const Definition *first = g_hash_table_lookup(scope->definitions, name->text);
    if (first) {
        item_set_error(scope->error, name,
                       "\"%s\" is defined twice, also at %d:%d\n"
                       "  hint: give each input, constant and result its own name",
                       escaped_name(name->text), first->name->line, first->name->column);
        return NULL;
    }
    Definition *definition = g_new0(Definition, 1);
    definition->name = name;
    g_hash_table_insert(scope->definitions, name->text, definition);
    return definition;
}

const Definition *yaml_look_up(const YamlScope *scope, const Item *name)
{
    if (!item_expect(name, ITEM_SCALAR, "the name of a value", scope->error))
        return NULL;
    for (const YamlScope *place = scope; place; place = place->outer) {
        const Definition *definition = g_hash_table_lookup(place->definitions, name->text);
        if (definition)
            return definition;
    }
    g_autofree const char **known =
        (const char **)g_hash_table_get_keys_as_array(scope->definitions, NULL);
    const char *hint = "list it under inputs or constants, or as a node's out";
    item_set_error(scope->error, name, "nothing defines \"%s\"\n  hint: %s",
                   escaped_name(name->text),
                   strpbrk(name->text, ", ") ? "write several names as a list: [a, b]"
                                             : spelling_hint(name->text, known, hint));
    return NULL;
}

bool yaml_read_opset(const Item *item, const char *domain, int *opset, GError **error)
{
    int64_t version = 0;
    if (!item_to_int(item, &version, error))
        return false;
    *opset = (int)version;
    return check_opset(domain, version, error) || item_blame(error, item);
}

static bool read_kind(const Item *item, ValueKind *kind, GError **error)
{
    for (*kind = VALUE_TENSOR; yaml_kind_names[*kind]; ++*kind) {
        if (strcmp(item->text, yaml_kind_names[*kind]) == 0)
            return true;
    }
    return item_error(error, item, "unknown kind \"%s\"\n  hint: use tensor, sequence or optional",
                      escaped_name(item->text));
}

static bool read_input(const YamlScope *scope, const Item *name, const Item *declaration)
{
    static const char *const keys[] = { "type", "shape", "kind", NULL };
    GError **error = scope->error;
    Definition *definition = yaml_define(scope, name);
    if (!definition ||
        (declaration && declaration->kind != ITEM_NULL &&
         !item_expect(declaration, ITEM_MAP, "{type: f32, shape: [1, 3]}", error)) ||
        !map_check_keys(declaration, keys, error))
        return false;

    Value *input = definition->value = graph_add_input(scope->graph, name->text, OM2_NO_TYPE, NULL);
    const Item *type = map_find(declaration, "type"), *shape = map_find(declaration, "shape");
    const Item *kind = map_find(declaration, "kind");
    if ((type && !item_to_type(type, &input->type, error)) ||
        (shape &&
         !item_to_shape(shape, name->text, scope->graph->symbol_source, &input->shape, error)) ||
        (kind && !read_kind(kind, &input->kind, error)))
        return false;
    return type || scope->depth > 0 || input->kind != VALUE_TENSOR ||
           item_error(error, name,
                      "input \"%s\" has no type\n  hint: write %s: {type: f32, shape: [1, 3]}",
                      escaped_name(name->text), escaped_name(name->text));
}

static bool read_constant(const YamlScope *scope, const Item *name, const Item *item)
{
    Definition *definition = yaml_define(scope, name);
    g_autoptr(Tensor) tensor =
        definition ? item_to_tensor(item ? item : name, scope->files, scope->error) : NULL;
    if (!tensor)
        return false;
    definition->value = graph_add_constant(scope->graph, name->text, tensor);
    definition->value->node->origin.line = name->line;
    definition->value->node->origin.column = name->column;
    return true;
}

static bool read_output(const YamlScope *scope, const Item *name, const Item *value)
{
    if (value && value->kind == ITEM_MAP)
        return item_error(scope->error, value,
                          "an output takes its type and shape from its node\n"
                          "  hint: list the names alone: outputs: [%s]",
                          escaped_name(name->text));
    const Definition *definition =
        yaml_look_up(scope, value && value->kind != ITEM_NULL ? value : name);
    if (definition)
        graph_add_output(scope->graph, name->text, definition->value);
    return definition != NULL;
}

/* `item` is NULL for a name that stands alone. */
typedef bool ReadEntry(const YamlScope *scope, const Item *name, const Item *item);

/* A section is a mapping, or a list of names and mappings. */
static bool read_section(const YamlScope *scope, const Item *section, ReadEntry *read_entry)
{
    bool ok = true;
    for (guint i = 0; ok && i < list_length(section); i++) {
        const Item *part = list_at(section, i), *name = map_find(part, "name");
        if (name && name->kind == ITEM_SCALAR && map_length(part) > 1 && part != section)
            return item_error(scope->error, part,
                              "the name is the key here, not a field\n"
                              "  hint: write %s: {...} without \"name\"",
                              escaped_name(name->text));
        if (part->kind != ITEM_MAP)
            ok = read_entry(scope, part, NULL);
        for (guint j = 0; ok && j < map_length(part); j++)
            ok = read_entry(scope, map_key(part, j), map_value(part, j));
    }
    return ok;
}

/* Before any other check, since a later version may have other keys. */
static bool check_version(const Item *item, GError **error)
{
    int64_t version = YAML_FORM_VERSION;
    if (item && !item_to_int(item, &version, error))
        return false;
    return version == YAML_FORM_VERSION ||
           item_error(error, item,
                      "this compiler reads version %d of the YAML form, not %" PRId64 "\n"
                      "  hint: use a newer compiler; or did you mean \"opset\"?",
                      YAML_FORM_VERSION, version);
}

static bool check_outline(const Item *item, GError **error)
{
    static const char *const keys[] = { "version",   "name",     "opset",   "inputs",
                                        "constants", "nodes",    "outputs", "guards",
                                        "symbols",   "producer", NULL };
    const Item *name = map_find(item, "name"), *producer = map_find(item, "producer");
    return item_expect(item, ITEM_MAP, "a mapping with inputs, nodes and outputs", error) &&
           check_version(map_find(item, "version"), error) && map_check_keys(item, keys, error) &&
           (!name || item_expect(name, ITEM_SCALAR, "the graph's name", error)) &&
           (!producer || item_expect(producer, ITEM_SCALAR, "the name of a program", error));
}

/* `scope` still has the graph and definitions of what encloses it, if anything does. */
static Graph *read_graph(YamlScope scope, const Item *item)
{
    if (!check_outline(item, scope.error))
        return NULL;
    const Item *name = map_find(item, "name"), *opset = map_find(item, "opset");
    const char *title = name ? name->text : "";
    g_autoptr(Graph) graph =
        scope.graph ? ir_new_body(&(Builder){ .graph = scope.graph }, title) : graph_new(title);
    g_autoptr(GHashTable) definitions =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    scope.graph = graph;
    scope.definitions = definitions;
    const Item *producer = map_find(item, "producer");
    if (producer)
        scope.is_from_pytorch = g_ascii_strcasecmp(producer->text, PYTORCH_PRODUCER) == 0;

    bool ok = (!opset || yaml_read_opset(opset, "", &scope.opset, scope.error)) &&
              yaml_read_symbols(&scope, map_find(item, "symbols")) &&
              yaml_read_guards(&scope, map_find(item, "guards")) &&
              read_section(&scope, map_find(item, "inputs"), read_input) &&
              read_section(&scope, map_find(item, "constants"), read_constant) &&
              yaml_read_nodes(&scope, map_find(item, "nodes")) &&
              read_section(&scope, map_find(item, "outputs"), read_output);
    if (ok && graph->outputs->len == 0 && scope.depth == 0)
        ok = item_error(scope.error, item,
                        "the graph has no outputs\n  hint: list its results, as in outputs: [y]");
    return ok && graph_sort(graph, scope.error) ? g_steal_pointer(&graph) : NULL;
}

Graph *yaml_read_subgraph(const YamlScope *outer, const Item *item, bool sees_outer)
{
    YamlScope scope = *outer;
    scope.outer = sees_outer ? outer : NULL;
    if (++scope.depth <= MAX_GRAPH_DEPTH)
        return read_graph(scope, item);
    item_set_error(scope.error, item,
                   "subgraphs are nested more than %d levels deep\n"
                   "  hint: flatten the graph's control flow",
                   MAX_GRAPH_DEPTH);
    return NULL;
}

static Graph *read_text(const char *text, size_t size, const char *path, GError **error)
{
    g_autoptr(GPtrArray) items = NULL;
    const Item *root = tree_parse(text, size, &items, error);
    g_autoptr(SideFiles) files = side_files_new(path);
    YamlScope scope = { .opset = YAML_DEFAULT_OPSET, .files = files, .error = error };
    Graph *graph = root ? read_graph(scope, root) : NULL;
    if (!graph)
        hint_at_typing_slip(text, size, error);
    return graph;
}

Graph *yaml_parse(const char *text, GError **error)
{
    return read_text(text, strlen(text), ".", error);
}

Graph *yaml_read(const char *path, GError **error)
{
    g_autoptr(GBytes) contents = map_file(path, error);
    if (!contents || !refuse_lfs_pointer(contents, error))
        return NULL;
    size_t size = 0;
    const char *text = g_bytes_get_data(contents, &size);
    return read_text(text ? text : "", size, path, error);
}
