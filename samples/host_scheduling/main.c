/* Builds Sub(Add(Sub(x, y), y), z) and runs it online, in float and in float16.
 *
 *     main PLUGIN host      x and y are small and z is dynamic, so Add runs on its HostCPU kernel
 *     main PLUGIN aicore    all are large and static, so Add keeps the built-in kernel
 */
#include <atc.h>

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

enum { SMALL = 4, LARGE = 1024 };

/* The numbers 0 to 7, as float16. */
static const uint16_t halves[] = { 0, 0x3c00, 0x4000, 0x4200, 0x4400, 0x4500, 0x4600, 0x4700 };

typedef union Elements {
    float floats[LARGE];
    uint16_t halves[LARGE];
} Elements;

/* Element i is first + i % 4. */
static Om2Tensor ramp(Om2Type type, int64_t count, int first, Elements *elements)
{
    for (int64_t i = 0; i < count; i++) {
        if (type == OM2_F32)
            elements->floats[i] = (float)(first + i % 4);
        else
            elements->halves[i] = halves[first + i % 4];
    }
    return (Om2Tensor){ .type = type,
                        .rank = 1,
                        .shape = { count },
                        .data = elements,
                        .capacity = count * om2_type_size(type) };
}

static AtcValue apply(AtcGraph *graph, const char *name, const char *type, AtcValue a, AtcValue b)
{
    return atc_result(atc_add_node(graph, name, type, 2, (AtcValue[]){ a, b }, 1), 0);
}

static void run(AtcSession *session, Om2Type type, bool is_dynamic)
{
    int64_t count = is_dynamic ? SMALL : LARGE;
    AtcGraph *graph = atc_graph_new("scheduling");
    AtcValue x = atc_add_input(graph, "x", type, 1, &count);
    AtcValue y = atc_add_input(graph, "y", type, 1, &count);
    AtcValue z = atc_add_input(graph, "z", type, 1, &(int64_t){ is_dynamic ? OM2_OPEN : count });
    AtcValue sum = apply(graph, "add", "Add", apply(graph, "sub", "Sub", x, y), y);
    atc_add_output(graph, "result", apply(graph, "last_sub", "Sub", sum, z));

    static Elements elements[3];
    Om2Tensor inputs[] = { ramp(type, count, 4, &elements[0]), ramp(type, count, 2, &elements[1]),
                           ramp(type, count, 1, &elements[2]) };
    Om2Tensor output = { 0 };
    if (!atc_run(session, graph, 3, inputs, 1, &output))
        errx(EXIT_FAILURE, "%s", atc_error(session));
    for (int64_t i = 0; i < count; i++) {
        if (type == OM2_F32 ? ((float *)output.data)[i] != 3
                            : ((uint16_t *)output.data)[i] != halves[3])
            errx(EXIT_FAILURE, "element %lld is not 3", (long long)i);
    }
    printf("%s: all %lld results are 3\n", om2_type_name(type), (long long)count);
    atc_graph_free(graph);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(EXIT_FAILURE, "usage: main PLUGIN host|aicore");
    AtcSession *session = atc_session_new();
    if (!atc_load_plugin(session, argv[1]))
        errx(EXIT_FAILURE, "%s", atc_error(session));
    run(session, OM2_F32, strcmp(argv[2], "host") == 0);
    run(session, OM2_F16, strcmp(argv[2], "host") == 0);
    atc_session_free(session);
    return EXIT_SUCCESS;
}
