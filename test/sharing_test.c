/* Packages that several threads and processes use at once. */
#include "test/support/dynamic_models.h"
#include "test/support/known_run.h"
#include "test/support/suite.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

enum { CALLERS = 8, MODELS = 3 };

/* Callers with an even number share the known runs' models, and the others load their own. */
typedef struct Crowd {
    ScratchFolder *folders[MODELS];
    const char *paths[MODELS];
    Runner *known[MODELS];
    long runs; /* by each caller */
    atomic_long arrivals, wrong_runs;
    pthread_barrier_t barrier;
} Crowd;

static void run_in_turn(Crowd *crowd, Om2Context **contexts, long runs)
{
    for (long i = 0; i < runs; i++) {
        const Runner *known = crowd->known[i % MODELS];
        Om2Tensor outputs[MAX_KNOWN_OUTPUTS] = { 0 };
        if (om2_run(contexts[i % MODELS], known->inputs, outputs) != OM2_OK ||
            !known_run_matches(known, outputs))
            crowd->wrong_runs++;
    }
}

/* Memory is measured between the two waits. */
static void hold_still(Crowd *crowd)
{
    pthread_barrier_wait(&crowd->barrier);
    pthread_barrier_wait(&crowd->barrier);
}

static void *call_models(void *argument)
{
    Crowd *crowd = argument;
    long number = crowd->arrivals++;
    Om2Context *contexts[MODELS];
    for (int i = 0; i < MODELS; i++) {
        Om2Model *own = NULL;
        if (number % 2)
            om2_load_file(crowd->paths[i], &own);
        om2_context_create(number % 2 ? own : crowd->known[i]->model, 1 + (int)(number / 2 % 2),
                           &contexts[i]);
        om2_unload(own);
    }
    run_in_turn(crowd, contexts, crowd->runs / 10);
    hold_still(crowd);
    run_in_turn(crowd, contexts, crowd->runs - crowd->runs / 10);
    hold_still(crowd);
    for (int i = 0; i < MODELS; i++)
        om2_context_destroy(contexts[i]);
    return NULL;
}

static long anonymous_kilobytes(void)
{
    g_autofree char *status = NULL;
    ck_assert(g_file_get_contents("/proc/self/smaps_rollup", &status, NULL, NULL));
    return strtol(strstr(status, "Anonymous:") + strlen("Anonymous:"), NULL, 10);
}

static long measure_still_crowd(Crowd *crowd)
{
    pthread_barrier_wait(&crowd->barrier);
    long kilobytes = anonymous_kilobytes();
    pthread_barrier_wait(&crowd->barrier);
    return kilobytes;
}

/* ATC_RUNS=1000000 makes it a soak test. */
START_TEST(many_threads_get_identical_results_in_flat_memory)
{
    static const char *const models[MODELS][3] = {
        { "rows", "--input_shape='x:512,64;column:512,1'", NULL },
        { "decoder", "", "past:2,2,30,4;fresh:2,2,1,4" },
        { "count", "", NULL },
    };
    const char *runs = g_getenv("ATC_RUNS");
    Crowd crowd = { .runs = (runs ? strtol(runs, NULL, 10) : 8000) / CALLERS };
    for (int i = 0; i < MODELS; i++) {
        crowd.folders[i] = compile_dynamic_model(models[i][0], models[i][1]);
        crowd.paths[i] = scratch_path(crowd.folders[i], "model.om2");
        crowd.known[i] = known_run_new(crowd.folders[i], models[i][2]);
    }
    *(int64_t *)crowd.known[2]->inputs[0].data = 20;
    ck_assert(runner_run(crowd.known[2], NULL));

    pthread_barrier_init(&crowd.barrier, NULL, CALLERS + 1);
    pthread_t callers[CALLERS];
    for (int i = 0; i < CALLERS; i++)
        ck_assert_int_eq(pthread_create(&callers[i], NULL, call_models, &crowd), 0);
    long before = measure_still_crowd(&crowd), after = measure_still_crowd(&crowd);
    for (int i = 0; i < CALLERS; i++)
        pthread_join(callers[i], NULL);
    printf("%ld runs; %ld kB after a tenth, and %ld kB at the end\n", crowd.runs * CALLERS, before,
           after);
    fflush(stdout);
    ck_assert_int_eq(crowd.wrong_runs, 0);
    /* A worker may touch its stack for the first time. The sanitisers' own records keep growing. */
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
    ck_assert_int_le(after - before, 128);
#endif
    for (int i = 0; i < MODELS; i++) {
        runner_free(crowd.known[i]);
        scratch_folder_free(crowd.folders[i]);
    }
}
END_TEST

/* NAME.yaml gives the sum of its input and `count` weights that start at `first`. */
static void write_model(const ScratchFolder *folder, const char *name, int count, int first)
{
    g_autoptr(GString) yaml = g_string_new(NULL);
    g_string_printf(yaml,
                    "inputs: {x: {type: i64, shape: []}}\n"
                    "nodes: [{out: y, op: Add, in: [x, w]}]\n"
                    "outputs: [y]\n"
                    "constants: {w: {type: i64, shape: [%d], data: [%d",
                    count, first);
    for (int i = 1; i < count; i++)
        g_string_append_printf(yaml, ", %d", first + i);
    scratch_write(folder, name, g_string_append(yaml, "]}}\n")->str, -1);
}

/* Of a model from write_model(), by its last element. */
static int64_t first_weight(Runner *runner)
{
    ck_assert(runner_run(runner, NULL));
    int64_t last = runner->outputs[0].shape[0] - 1;
    return ((int64_t *)runner->outputs[0].data)[last] - last - *(int64_t *)runner->inputs[0].data;
}

START_TEST(atc_replaces_a_loaded_package_whose_weights_processes_share)
{
    enum { COUNT = 16384 };
    g_autoptr(ScratchFolder) folder = scratch_folder_new();
    write_model(folder, "old.yaml", COUNT, 100);
    write_model(folder, "new.yaml", 8, 200);
    shell_succeeds(folder, "atc --model=old.yaml --output=model.om2");
    g_autoptr(Runner) old = known_run_new(folder, NULL);

    /* A second process that has loaded it waits here, to write its output into a pipe. */
    const char *script =
        "head -c 8 /dev/zero >x.bin; mkfifo output_0.npy\n"
        "om2 run model.om2 --input=x.bin --output-dir=. >/dev/null &\n"
        "exec 3<output_0.npy\n"
        "awk '/^[0-9a-f]/ { ours = /model.om2/ } ours && /^Shared/ { sum += $2 } END { print sum "
        "}' /proc/$!/smaps\n"
        "atc --model=new.yaml --output=model.om2 >/dev/null; cat <&3 >/dev/null; wait $!";
    long shared_kilobytes = strtol(shell_succeeds(folder, script), NULL, 10);
    ck_assert_int_ge(shared_kilobytes * 1024, COUNT * sizeof(int64_t));

    g_autoptr(Runner) new = known_run_new(folder, NULL);
    ck_assert_int_eq(first_weight(old), 100);
    ck_assert_int_eq(first_weight(new), 200);
}
END_TEST

START_TEST(parallel_compilations_in_one_folder_do_not_collide)
{
    g_autoptr(ScratchFolder) folder = scratch_folder_new();
    write_model(folder, "a.yaml", 4000, 100);
    write_model(folder, "b.yaml", 8, 200);
    const char *left = shell_succeeds(
        folder, "export TMPDIR=$PWD\n"
                "for job in a:a b:b a:either b:either; do\n"
                "  atc --model=${job%:*}.yaml --output=${job#*:} >/dev/null & jobs=\"$jobs $!\"\n"
                "done\n"
                "for job in $jobs; do wait $job || exit; done\n"
                "{ cmp -s either.om a.om || cmp either.om b.om; } && ls -A");
    ck_assert_str_eq(left, "a.om\na.yaml\nb.om\nb.yaml\neither.om\n");
    for (int i = 0; i < 2; i++) {
        shell_succeeds(folder, i ? "mv b.om model.om2" : "mv a.om model.om2");
        g_autoptr(Runner) runner = known_run_new(folder, NULL);
        ck_assert_int_eq(first_weight(runner), i ? 200 : 100);
    }
}
END_TEST

/* So no input can make it print or end the process. */
START_TEST(libom2_links_no_function_that_prints_or_exits)
{
    g_autoptr(ScratchFolder) folder = scratch_folder_new();
    const char *names =
        shell_succeeds(folder, "nm -Du \"$(dirname \"$(command -v om2)\")/../lib/libom2.so\"");
    assert_contains(names, "mmap");
    ck_assert_msg(
        !g_regex_match_simple(" _*(v?[fd]?printf|f?put[sc]|putchar|fwrite|perror|v?errx?|v?warnx?|"
                              "error|abort|[eE]xit|assert_fail|raise|stdout|stderr)(_chk)?\\b",
                              names, 0, 0),
        "%s", names);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, many_threads_get_identical_results_in_flat_memory);
    tcase_add_test(tests, atc_replaces_a_loaded_package_whose_weights_processes_share);
    tcase_add_test(tests, parallel_compilations_in_one_folder_do_not_collide);
    tcase_add_test(tests, libom2_links_no_function_that_prints_or_exits);
}
