/* Builds z = AddCustom(x, y), and saves it as single_add.air. */
#include <atc.h>

#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    const int64_t shape[] = { 7, 9 };
    AtcGraph *graph = atc_graph_new("single_add");
    AtcValue inputs[2];
    inputs[0] = atc_add_input(graph, "x", OM2_F32, 2, shape);
    inputs[1] = atc_add_input(graph, "y", OM2_F32, 2, shape);
    atc_add_output(graph, "z",
                   atc_result(atc_add_node(graph, "add", "AddCustom", 2, inputs, 1), 0));

    AtcSession *session = atc_session_new();
    bool saved = atc_save_graph(session, graph, "single_add.air");
    if (!saved)
        fprintf(stderr, "%s\n", atc_error(session));
    atc_session_free(session);
    atc_graph_free(graph);
    return saved ? EXIT_SUCCESS : EXIT_FAILURE;
}
