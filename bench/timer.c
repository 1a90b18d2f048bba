/* Times one engine on one model, a turn at a time, for contestant.py.
 *
 *   time-ENGINE MODEL THREADS INPUT_COUNT TENSOR...
 *
 * The tensors are the inputs and then the outputs, each as "TYPE RANK DIMENSION... NAME" with
 * ONNX's number for the type. Standard input brings the inputs' bytes, and then a double for each
 * turn: its length in seconds. A turn is answered by a double, the median seconds per run, and by
 * the outputs' bytes.
 */
#include "bench/engine.h"

#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

enum { CACHE_LINE = 64, MAX_SAMPLES = 1 << 16 };

static const double WARM_UP_SHARE = 0.25;
/* Shorter runs are timed in batches, so that reading the clock costs about a thousandth. */
static const double SHORTEST_SAMPLE_SECONDS = 30e-6;

void *allocate(size_t bytes)
{
    void *memory = aligned_alloc(CACHE_LINE, (bytes / CACHE_LINE + 1) * CACHE_LINE);
    if (!memory)
        err(EXIT_FAILURE, "cannot allocate %zu bytes", bytes);
    return memset(memory, 0, bytes);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Wakes the workers and refills the caches. Returns the mean seconds per run. */
static double warm_up(double seconds)
{
    double start = now(), elapsed;
    long runs = 0;
    do {
        engine_run();
        runs++;
        elapsed = now() - start;
    } while (elapsed < seconds);
    return elapsed / (double)runs;
}

static double median_run_seconds(double seconds)
{
    static double samples[MAX_SAMPLES];
    long batch = 1 + (long)(SHORTEST_SAMPLE_SECONDS / warm_up(seconds * WARM_UP_SHARE));
    double start = now(), deadline = start + seconds * (1 - WARM_UP_SHARE);
    size_t count = 0;
    do {
        for (long run = 0; run < batch; run++)
            engine_run();
        double end = now();
        samples[count++] = (end - start) / (double)batch;
        start = end;
    } while (start < deadline && count < MAX_SAMPLES);

    qsort(samples, count, sizeof *samples, compare_doubles);
    return (samples[(count - 1) / 2] + samples[count / 2]) / 2;
}

static Buffer parse_buffer(char *text)
{
    Buffer buffer = { .type = (Om2Type)strtol(text, &text, 10) };
    buffer.rank = (int)strtol(text, &text, 10);
    buffer.bytes = om2_type_size(buffer.type);
    if (buffer.bytes == 0 || buffer.rank > OM2_MAX_RANK)
        errx(EXIT_FAILURE, "cannot time a tensor of type %s and rank %d",
             om2_type_name(buffer.type), buffer.rank);
    for (int axis = 0; axis < buffer.rank; axis++) {
        buffer.shape[axis] = strtoll(text, &text, 10);
        buffer.bytes *= (size_t)buffer.shape[axis];
    }
    buffer.name = text + 1;
    buffer.data = allocate(buffer.bytes);
    return buffer;
}

static Workload read_workload(int argc, char **argv)
{
    if (argc < 5)
        errx(EXIT_FAILURE, "this program is started by `make bench`");
    size_t tensor_count = (size_t)argc - 4;
    Workload workload = { .model_path = argv[1],
                          .threads = (int)strtol(argv[2], NULL, 10),
                          .input_count = strtoul(argv[3], NULL, 10) };
    Buffer *buffers = allocate(tensor_count * sizeof *buffers);
    for (size_t i = 0; i < tensor_count; i++) {
        buffers[i] = parse_buffer(argv[4 + i]);
        if (i < workload.input_count &&
            fread(buffers[i].data, 1, buffers[i].bytes, stdin) != buffers[i].bytes)
            errx(EXIT_FAILURE, "input \"%s\" is cut short", buffers[i].name);
    }
    workload.inputs = buffers;
    workload.outputs = buffers + workload.input_count;
    workload.output_count = tensor_count - workload.input_count;
    return workload;
}

static void take_turn(const Workload *workload, double seconds, FILE *replies)
{
    /* NaNs, so that an earlier turn's results cannot pass for this one's. */
    for (size_t i = 0; i < workload->output_count; i++)
        memset(workload->outputs[i].data, 0xFF, workload->outputs[i].bytes);

    double median = median_run_seconds(seconds);

    fwrite(&median, sizeof median, 1, replies);
    for (size_t i = 0; i < workload->output_count; i++)
        fwrite(workload->outputs[i].data, 1, workload->outputs[i].bytes, replies);
    fflush(replies);
}

int main(int argc, char **argv)
{
    /* Between turns this process is stopped, and would not notice its parent's end. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* What an engine prints must not land among the replies. */
    FILE *replies = fdopen(dup(STDOUT_FILENO), "wb");
    if (!replies || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        err(EXIT_FAILURE, "standard output");

    static Workload workload;
    workload = read_workload(argc, argv);
    engine_prepare(&workload);
    for (double seconds; fread(&seconds, sizeof seconds, 1, stdin) == 1;)
        take_turn(&workload, seconds, replies);
    return EXIT_SUCCESS;
}
