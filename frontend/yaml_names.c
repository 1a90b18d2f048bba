#include "frontend/yaml_names.h"

struct ValueNames {
    GHashTable *chosen; /* Value to name */
    GHashTable *taken;  /* name to the last suffix tried after it */
};

ValueNames *value_names_new(void)
{
    ValueNames *names = g_new(ValueNames, 1);
    names->chosen = g_hash_table_new(NULL, NULL);
    names->taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_insert(names->taken, g_strdup(""), GINT_TO_POINTER(0));
    return names;
}

void value_names_free(ValueNames *names)
{
    g_hash_table_unref(names->chosen);
    g_hash_table_unref(names->taken);
    g_free(names);
}

static const char *choose(ValueNames *names, const Value *value, const char *wanted)
{
    const char *chosen = g_hash_table_lookup(names->chosen, value);
    if (chosen)
        return chosen;

    g_autofree char *stem = g_utf8_make_valid(wanted ? wanted : "", -1);
    char *name = g_strdup(stem);
    while (g_hash_table_contains(names->taken, name)) {
        int suffix = GPOINTER_TO_INT(g_hash_table_lookup(names->taken, stem)) + 1;
        g_hash_table_insert(names->taken, g_strdup(stem), GINT_TO_POINTER(suffix));
        g_free(name);
        name = g_strdup_printf("%s_%d", stem, suffix);
    }
    g_hash_table_insert(names->taken, name, GINT_TO_POINTER(1));
    g_hash_table_insert(names->chosen, (void *)value, name);
    return name;
}

const char *value_name(ValueNames *names, const Value *value)
{
    return value ? choose(names, value, value->name) : NULL;
}

void value_names_reserve(ValueNames *names, const Graph *graph)
{
    for (guint i = 0; i < graph->inputs->len; i++)
        value_name(names, graph_input(graph, i));
    for (guint i = 0; i < graph->outputs->len; i++) {
        const Value *value = graph_output(graph, i);
        const char *output_name = graph->output_names->pdata[i];
        if (!value->name || value->name == output_name)
            choose(names, value, output_name);
    }
}
