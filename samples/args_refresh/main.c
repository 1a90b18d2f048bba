/* Runs a package with buffers that stay and then move, and prints what that cost. */
#include <om2.h>

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 1000, RUNS = 6 };

static void check(Om2Status status)
{
    if (status != OM2_OK)
        errx(EXIT_FAILURE, "%s", om2_last_error());
}

int main(int argc, char **argv)
{
    Om2Model *model;
    Om2Context *context;
    check(om2_load_file(argc > 1 ? argv[1] : "model.om2", &model));
    check(om2_context_create(model, 0, &context));

    static float x[RUNS / 2][COUNT], y[RUNS / 2][COUNT];
    for (int run = 0; run < RUNS; run++) {
        /* Each pair of buffers serves two runs. */
        float *in = x[run / 2], *out = y[run / 2];
        for (int i = 0; i < COUNT; i++)
            in[i] = (float)(run + i);
        Om2Tensor input = om2_tensor(om2_input(model, 0), in);
        Om2Tensor output = om2_tensor(om2_output(model, 0), out);
        check(om2_run(context, &input, &output));
        for (int i = 0; i < COUNT; i++) {
            if (out[i] != 3 * in[i])
                errx(EXIT_FAILURE, "run %d: element %d is wrong", run, i);
        }
    }
    Om2CustomCounts counts = om2_custom_counts(context);
    printf("%" PRIu64 " recording, %" PRIu64 " refreshes, %" PRIu64 " bytes copied\n",
           counts.recordings, counts.refreshes, counts.copied_bytes);
    om2_context_destroy(context);
    om2_unload(model);
    return EXIT_SUCCESS;
}
