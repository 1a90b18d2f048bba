/* Prints what a package has in meta.json and debug.json as constant C. */
#include "emit/folder_interface.h"
#include "package/text.h"

#include <inttypes.h>

/* As a package would hold it. */
static const char *c_text(Text *text, const char *bytes)
{
    g_autofree char *valid = package_text(bytes ? bytes : "");
    return c_string(text, valid);
}

static const char *c_integer(Text *text, int64_t value)
{
    return value == INT64_MIN   ? "INT64_MIN"
           : value == INT64_MAX ? "INT64_MAX"
                                : piece(text, "%" PRId64, value);
}

static const char *c_sizes(Text *text, int rank, const int64_t *sizes)
{
    const char *list = rank > 0 ? c_integer(text, sizes[0]) : "0";
    for (int axis = 1; axis < rank; axis++)
        list = piece(text, "%s, %s", list, c_integer(text, sizes[axis]));
    return piece(text, "{ %s }", list);
}

static const char *c_enumerator(Text *text, const char *family, const char *name)
{
    g_autofree char *capitals = g_strdelimit(g_ascii_strup(name, -1), "-", '_');
    return piece(text, "%s_%s", family, capitals);
}

const char *c_target(Text *text, Target target)
{
    return c_enumerator(text, "TARGET", target_name(target));
}

/* C has no empty arrays, so an empty table is left out. */
static void open_table(Text *text, const char *type, const char *name, size_t count)
{
    if (count == 0)
        return;
    text_line(text, "static const %s %s[] = {", type, name);
    text->depth++;
}

static const char *table_name(const char *name, size_t count)
{
    return count > 0 ? name : "NULL";
}

static void close_table(Text *text)
{
    if (text->depth == 0)
        return;
    text->depth--;
    text_line(text, "};\n");
}

static void print_ports(Text *text, const char *name, const Om2Port *ports, size_t count)
{
    open_table(text, "Om2Port", name, count);
    for (const Om2Port *port = ports; port < ports + count; port++) {
        text_line(text, "{ %s, %s, %s, %d, %s, %zu,", c_text(text, port->name),
                  port->kind == OM2_KIND_SEQUENCE ? "OM2_KIND_SEQUENCE" : "OM2_KIND_TENSOR",
                  c_enumerator(text, "OM2", om2_type_name(port->type)), port->rank,
                  c_sizes(text, port->rank, port->shape), port->bytes);
        for (int axis = 0; axis < port->rank; axis++) {
            const Om2Dimension *open = &port->open[axis];
            if (port->shape[axis] == OM2_OPEN)
                text_line(text, "  .open[%d] = { %s, %s, %s, %d },", axis,
                          c_text(text, open->label), c_integer(text, open->low),
                          c_integer(text, open->high), open->symbol);
        }
        text_line(text, "  .is_optional = %d, .spent_after = %zu },", port->is_optional,
                  port->spent_after);
    }
    close_table(text);
}

static void print_sizes(Text *text, const ModelMeta *meta)
{
    open_table(text, "SymbolRecord", "symbols", meta->symbol_count);
    for (const SymbolRecord *it = meta->symbols; it < meta->symbols + meta->symbol_count; it++)
        text_line(text, "{ %s, %s, %s },", c_text(text, it->name), c_integer(text, it->low),
                  c_integer(text, it->high));
    close_table(text);

    open_table(text, "GearShape", "gears", meta->gear_count * meta->input_count);
    for (size_t i = 0; i < meta->gear_count * meta->input_count; i++)
        text_line(text, "{ %s },",
                  c_sizes(text, meta->inputs[i % meta->input_count].rank, meta->gears[i].sizes));
    close_table(text);

    open_table(text, "CacheRecord", "caches", meta->cache_count);
    for (const CacheRecord *it = meta->caches; it < meta->caches + meta->cache_count; it++)
        text_line(text, "{ { %zu, %zu, %d }, %d },", it->ports.input, it->ports.output,
                  it->ports.axis, it->room_symbol);
    close_table(text);
}

static const char *c_node(Text *text, const SourceNode *node)
{
    return piece(text, "{ %s, %s }", c_text(text, node->name), c_text(text, node->op));
}

/* Only what explains a fault. */
static void print_tasks(Text *text, const TaskRecord *tasks, size_t count)
{
    open_table(text, "TaskRecord", "tasks", count);
    for (const TaskRecord *task = tasks; task < tasks + count; task++) {
        text_line(text, "{ .node_count = %zu, .nodes = (const SourceNode[]){", task->node_count);
        for (size_t i = 0; i < task->node_count; i++)
            text_line(text, "    %s,", c_node(text, &task->nodes[i]));
        text_line(text, "    { 0 } } },");
    }
    close_table(text);
}

static void print_guards(Text *text, const GuardRecord *guards, size_t count)
{
    open_table(text, "GuardRecord", "guards", count);
    for (size_t i = 0; i < count; i++) {
        const GuardRecord *guard = &guards[i];
        const char *symbols = "";
        for (size_t j = 0; j < guard->symbol_count; j++)
            symbols = piece(text, "%s%d, ", symbols, guard->symbols[j]);
        text_line(text, "{ %s, %s,", c_node(text, &guard->node), c_text(text, guard->reason));
        text_line(text, "  %s, (const int[]){ %s0 }, %zu },", c_text(text, guard->condition),
                  symbols, guard->symbol_count);
    }
    close_table(text);
}

static void print_attributes(Text *text, const Json *attributes)
{
    open_table(text, "char *const", "attributes", 1);
    for (size_t i = 0; i < attributes->count; i++) {
        const Json *attribute = item_of(attributes, i);
        text_line(text, "%s, %s,", c_text(text, attribute->key), c_text(text, attribute->string));
    }
    text_line(text, "NULL");
    close_table(text);
}

static void print_list(Text *text, const char *name, const char *counter, size_t count)
{
    if (count > 0)
        text_line(text, ".%s = %s, .%s = %zu,", name, name, counter, count);
}

static void print_meta(Text *text, const ModelMeta *meta)
{
    text_line(text, ".name = %s,", c_text(text, meta->name));
    print_list(text, "inputs", "input_count", meta->input_count);
    print_list(text, "outputs", "output_count", meta->output_count);
    if (meta->input_parts.count > 0)
        text_line(text, ".input_parts = { input_parts, %zu },", meta->input_parts.count);
    if (meta->output_parts.count > 0)
        text_line(text, ".output_parts = { output_parts, %zu },", meta->output_parts.count);
    text_line(text, ".arena_bytes = %zu, .scratch_bytes = %zu,", meta->arena_bytes,
              meta->scratch_bytes);
    text_line(text, ".is_dynamic = %s, .slot_count = %zu,", meta->is_dynamic ? "true" : "false",
              meta->slot_count);
    print_list(text, "symbols", "symbol_count", meta->symbol_count);
    print_list(text, "gears", "gear_count", meta->gear_count);
    print_list(text, "caches", "cache_count", meta->cache_count);
}

void print_model_tables(Text *text, const PackageContents *contents, const ModelMeta *meta,
                        const Json *meta_json)
{
    print_ports(text, "inputs", meta->inputs, meta->input_count);
    print_ports(text, "outputs", meta->outputs, meta->output_count);
    print_ports(text, "input_parts", meta->input_parts.ports, meta->input_parts.count);
    print_ports(text, "output_parts", meta->output_parts.ports, meta->output_parts.count);
    print_sizes(text, meta);
    print_tasks(text, contents->tasks, meta->task_count);
    print_guards(text, contents->guards, contents->guard_count);
    print_attributes(text, member_of(meta_json, "attributes"));

    text_line(text, "const BuiltIn built_in = {");
    text->depth++;
    text_line(text, "%s,", c_target(text, contents->target));
    text_line(text, "{");
    text->depth++;
    print_meta(text, meta);
    text->depth--;
    text_line(text, "},");
    text_line(text, "%s, %s, attributes,", table_name("tasks", meta->task_count),
              table_name("guards", contents->guard_count));
    text->depth--;
    text_line(text, "};");
}
