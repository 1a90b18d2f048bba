/* One session compiles a graph before and after its plugin is loaded. */
#include <atc.h>

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

static void try_graph(AtcSession *session, AtcGraph *graph)
{
    float x[] = { 3, -4 };
    Om2Tensor input = {
        .type = OM2_F32, .rank = 1, .shape = { 2 }, .data = x, .capacity = sizeof x
    };
    Om2Tensor output = { 0 };
    bool ran = atc_run(session, graph, 1, &input, 1, &output);
    printf("%s, ", atc_has_operator(session, NULL, "LateSquare", ATC_HOST) ? "known" : "unknown");
    if (ran)
        printf("%g %g\n", ((float *)output.data)[0], ((float *)output.data)[1]);
    else
        printf("%s\n",
               strstr(atc_error(session), "not supported") ? "refused" : atc_error(session));
}

int main(int argc, char **argv)
{
    AtcGraph *graph = atc_graph_new("late");
    AtcValue x = atc_add_input(graph, "x", OM2_F32, 1, (int64_t[]){ 2 });
    atc_add_output(graph, "y",
                   atc_result(atc_add_node(graph, "square", "LateSquare", 1, &x, 1), 0));

    AtcSession *session = atc_session_new();
    try_graph(session, graph);
    if (!atc_load_plugin(session, argc > 1 ? argv[1] : "square.so"))
        errx(EXIT_FAILURE, "%s", atc_error(session));
    try_graph(session, graph);
    atc_session_free(session);
    atc_graph_free(graph);
    return EXIT_SUCCESS;
}
