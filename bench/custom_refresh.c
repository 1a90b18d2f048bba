/* Counts and times argument refresh, for bench/custom.py: with buffers that stay, and that move.
 *
 *   custom-refresh PACKAGE
 */
#include "atc/om2/clock.h"
#include "bench/custom_ops.h"
#include "om2.h"

#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

/* Batches are short, so that few of them are interrupted. */
enum { BATCHES = 5001, RUNS_PER_BATCH = 20 };

static void check(Om2Status status)
{
    if (status != OM2_OK)
        errx(EXIT_FAILURE, "%s", om2_last_error());
}

static void measure(const Om2Model *model, Om2Context *context, bool moves)
{
    static float x[2][BENCH_ELEMENTS], y[2][BENCH_ELEMENTS];
    Om2Tensor inputs[2], outputs[2];
    for (int side = 0; side < 2; side++) {
        inputs[side] = om2_tensor(om2_input(model, 0), x[side]);
        outputs[side] = om2_tensor(om2_output(model, 0), y[side]);
    }
    check(om2_run(context, inputs, outputs));
    Om2CustomCounts before = om2_custom_counts(context);
    double times[BATCHES];
    for (int batch = 0; batch < BATCHES; batch++) {
        double start = now_us();
        for (int run = 1; run <= RUNS_PER_BATCH; run++)
            check(om2_run(context, &inputs[moves && run % 2], &outputs[moves && run % 2]));
        times[batch] = (now_us() - start) / RUNS_PER_BATCH;
    }
    qsort(times, BATCHES, sizeof *times, compare_times);

    Om2CustomCounts after = om2_custom_counts(context);
    const double runs = (double)BATCHES * RUNS_PER_BATCH;
    printf("%-26s %8.2f us; per run %g refreshes, %g recordings, %g bytes copied\n",
           moves ? "device, addresses move" : "device, addresses stay", times[BATCHES / 2],
           (double)(after.refreshes - before.refreshes) / runs,
           (double)(after.recordings - before.recordings) / runs,
           (double)(after.copied_bytes - before.copied_bytes) / runs);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        errx(EXIT_FAILURE, "this program is started by `make bench`");
    Om2Model *model;
    Om2Context *context;
    check(om2_load_file(argv[1], &model));
    check(om2_context_create(model, 1, &context));
    measure(model, context, false);
    measure(model, context, true);
    om2_context_destroy(context);
    om2_unload(model);
    return EXIT_SUCCESS;
}
