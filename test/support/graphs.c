#include "test/support/graphs.h"

#include "frontend/yaml.h"

#include <check.h>

/* For test/fuzz/seed.py. */
static void keep_graph(const char *folder, const char *text)
{
    g_autofree char *path = g_strdup_printf("%s/%08x.yaml", folder, g_str_hash(text));
    ck_assert(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, NULL));
}

Graph *parse_or_fail(const char *text)
{
    const char *folder = g_getenv("KEEP_GRAPHS_IN");
    if (folder)
        keep_graph(folder, text);
    g_autoptr(GError) error = NULL;
    Graph *graph = yaml_parse(text, &error);
    ck_assert_msg(graph, "%s", error ? error->message : "");
    return graph;
}

void assert_nodes(const Graph *graph, const char *expected)
{
    /* Those of subgraphs are indented. */
    g_autofree char *text = yaml_to_string(graph);
    const char *first = strchr(strstr(text, "\nnodes:") + 1, '\n') + 1;
    g_autofree char *nodes = g_strndup(first, strstr(first - 1, "\noutputs:") + 1 - first);
    /* Check aborts on a message of more than 4 KB. */
    ck_assert_msg(strcmp(nodes, expected) == 0, "the nodes are\n%.1500sand should be\n%.1500s",
                  nodes, expected);
}
