/* contention SECONDS PACKAGE...: throughput when threads outnumber the CPUs, and the costs of
 * idling.
 *
 * Each scenario runs a static package back to back, on inputs of zeros, in child processes. Speeds
 * and CPU time are relative to one thread alone. The last column is the CPUs that the scenario got,
 * its busy process included: well under the machine's count, something else was running.
 */
#include "atc/om2/clock.h"
#include "om2.h"

#include <err.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_CLIENTS = 4, IDLE_US = 200 * 1000, PAUSE_US = 20 * 1000, TIMED_RUNS = 41 };

typedef struct Scenario {
    int processes, contexts; /* the second in each of the first */
    int threads_per_cpu;     /* of each context; 0 for one thread */
    int busy_processes;
} Scenario;

static const Scenario scenarios[] = {
    { 1, 1, 0, 0 }, { 1, 1, 1, 0 }, { 1, 1, 2, 0 }, { 1, 1, 4, 0 }, { 1, 2, 0, 0 },
    { 1, 2, 1, 0 }, { 1, 4, 1, 0 }, { 2, 1, 1, 0 }, { 4, 1, 1, 0 }, { 1, 1, 0, 1 },
    { 1, 1, 1, 1 }, { 1, 1, 4, 1 }, { 1, 1, 0, 2 }, { 1, 1, 1, 2 },
};

/* In memory that the children share. */
typedef struct Trial {
    Om2Model *model;
    int threads, contexts;
    double deadline_us;
    atomic_long runs;
} Trial;

typedef struct Result {
    double runs_per_second, cpu_per_run, cpus;
} Result;

static void check(Om2Status status)
{
    if (status != OM2_OK)
        errx(EXIT_FAILURE, "%s", om2_last_error());
}

typedef struct Client {
    Om2Context *context;
    size_t input_count;
    Om2Tensor *tensors; /* the inputs, and then the outputs */
} Client;

static Client client_new(Om2Model *model, int threads)
{
    Client client = { .input_count = om2_input_count(model) };
    client.tensors = calloc(client.input_count + om2_output_count(model), sizeof(Om2Tensor));
    if (!client.tensors)
        errx(EXIT_FAILURE, "out of memory");
    for (size_t i = 0; i < client.input_count; i++) {
        const Om2Port *port = om2_input(model, i);
        client.tensors[i] = om2_tensor(port, calloc(port->bytes + 1, 1));
    }
    check(om2_context_create(model, threads, &client.context));
    return client;
}

static void client_run(const Client *client)
{
    check(om2_run(client->context, client->tensors, client->tensors + client->input_count));
}

static void client_clear(Client *client)
{
    om2_context_destroy(client->context);
    for (size_t i = 0; i < client->input_count; i++)
        free(client->tensors[i].data);
    free(client->tensors);
}

static void *run_until_deadline(void *argument)
{
    Trial *trial = argument;
    Client client = client_new(trial->model, trial->threads);
    long runs = 0;
    for (; runs == 0 || now_us() < trial->deadline_us; runs++)
        client_run(&client);
    trial->runs += runs;
    client_clear(&client);
    return NULL;
}

static void run_contexts(Trial *trial)
{
    pthread_t callers[MAX_CLIENTS];
    int count = 0;
    for (; count < trial->contexts; count++) {
        if (pthread_create(&callers[count], NULL, run_until_deadline, trial) != 0)
            errx(EXIT_FAILURE, "cannot start a thread");
    }
    while (count > 0)
        pthread_join(callers[--count], NULL);
}

static void keep_busy(Trial *trial)
{
    while (now_us() < trial->deadline_us)
        continue;
}

static pid_t start_child(void (*work)(Trial *), Trial *trial)
{
    pid_t child = fork();
    if (child < 0)
        err(EXIT_FAILURE, "cannot start a process");
    if (child == 0) {
        work(trial);
        _exit(EXIT_SUCCESS);
    }
    return child;
}

static double cpu_seconds(const struct rusage *usage)
{
    return (double)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) +
           1e-6 * (double)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec);
}

static Result measure(Trial *trial, const Scenario *scenario, double seconds)
{
    double start_us = now_us();
    trial->threads =
        scenario->threads_per_cpu ? scenario->threads_per_cpu * om2_default_threads() : 1;
    trial->contexts = scenario->contexts;
    trial->deadline_us = start_us + seconds * 1e6;
    trial->runs = 0;

    pid_t children[2 * MAX_CLIENTS];
    int count = scenario->processes + scenario->busy_processes;
    for (int i = 0; i < count; i++)
        children[i] = start_child(i < scenario->processes ? run_contexts : keep_busy, trial);
    double ours = 0, all = 0;
    for (int i = 0; i < count; i++) {
        int status;
        struct rusage usage;
        if (wait4(children[i], &status, 0, &usage) < 0 || status != 0)
            errx(EXIT_FAILURE, "a child process failed");
        ours += i < scenario->processes ? cpu_seconds(&usage) : 0;
        all += cpu_seconds(&usage);
    }
    double elapsed = (now_us() - start_us) / 1e6, runs = (double)trial->runs;
    return (Result){ runs / elapsed, ours / runs, all / elapsed };
}

static double cpu_us_while_sleeping(void)
{
    struct rusage before, after;
    getrusage(RUSAGE_SELF, &before);
    usleep(IDLE_US);
    getrusage(RUSAGE_SELF, &after);
    return (cpu_seconds(&after) - cpu_seconds(&before)) * 1e6;
}

static double median_run_us(const Client *client, int pause_us)
{
    double times[TIMED_RUNS];
    for (int i = 0; i < TIMED_RUNS; i++) {
        if (pause_us)
            usleep(pause_us);
        double start = now_us();
        client_run(client);
        times[i] = now_us() - start;
    }
    qsort(times, TIMED_RUNS, sizeof *times, compare_times);
    return times[TIMED_RUNS / 2];
}

static void report_idling(Om2Model *model)
{
    Client client = client_new(model, om2_default_threads());
    double rested = median_run_us(&client, PAUSE_US), busy = median_run_us(&client, 0);
    printf("a run: %.0f us after a pause of %d ms, and %.0f us back to back\n", rested,
           PAUSE_US / 1000, busy);
    double first = cpu_us_while_sleeping(), second = cpu_us_while_sleeping();
    printf("idle: %.0f us of CPU in the %d ms after a run, and %.0f us in the next\n\n", first,
           IDLE_US / 1000, second);
    client_clear(&client);
}

static void report(Trial *trial, double seconds)
{
    puts("processes contexts threads busy     runs/s  speed  CPU/run  CPUs");
    Result alone = { 0 };
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) {
        const Scenario *scenario = &scenarios[i];
        Result result = measure(trial, scenario, seconds);
        alone = i == 0 ? result : alone;
        printf("%9d %8d %7d %4d %10.1f %6.2f %8.2f %5.2f\n", scenario->processes,
               scenario->contexts, trial->threads, scenario->busy_processes, result.runs_per_second,
               result.runs_per_second / alone.runs_per_second,
               result.cpu_per_run / alone.cpu_per_run, result.cpus);
    }
    report_idling(trial->model);
}

int main(int argc, char **argv)
{
    double seconds = argc > 2 ? strtod(argv[1], NULL) : 0;
    if (!(seconds > 0))
        errx(EXIT_FAILURE, "usage: contention SECONDS PACKAGE...");
    Trial *trial =
        mmap(NULL, sizeof *trial, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (trial == MAP_FAILED)
        err(EXIT_FAILURE, "cannot map memory");
    /* Or a child that fails would print it all again. */
    setlinebuf(stdout);
    for (int i = 2; i < argc; i++) {
        puts(argv[i]);
        check(om2_load_file(argv[i], &trial->model));
        report(trial, seconds);
        om2_unload(trial->model);
    }
    return EXIT_SUCCESS;
}
