/* A loaded model with a context and filled buffers: what `om2 run`, `om2 bench` and
 * `atc --verify` start from. */
#ifndef ATC_RUNNER_RUNNER_H
#define ATC_RUNNER_RUNNER_H

#include "frontend/onnx.h"
#include "om2.h"

typedef struct RunnerOptions {
    char **inputs; /* the values of --input */
    char *input_shape;
    int threads;
    bool invent_inputs;     /* fill those that have no file at random, instead of failing */
    bool runs_once;         /* so the run may consume its inputs */
    const char *files_flag; /* for hints, if it is not --input */
} RunnerOptions;

void runner_options_clear(RunnerOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunnerOptions, runner_options_clear)

/* The rows of a GOptionEntry table that fill in a RunnerOptions. */
GOptionEntry runner_input_option(RunnerOptions *options);
GOptionEntry runner_input_shape_option(RunnerOptions *options);
GOptionEntry runner_threads_option(RunnerOptions *options);

typedef struct Runner {
    Om2Model *model;
    Om2Context *context;
    int threads;
    Om2Tensor *inputs;
    Om2Tensor *outputs; /* the context's, unless the port's size is fixed */
    GPtrArray *memory;  /* GBytes: what the others point to */
    bool runs_once;
    bool invented;    /* some input is random */
    bool chose_sizes; /* and nothing said what size it should be */
    const char *files_flag;
} Runner;

Runner *runner_new(const char *package, const RunnerOptions *options, GError **error);
void runner_free(Runner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Runner, runner_free)

bool runner_run(Runner *runner, GError **error);

/* Views that must not outlive the buffer. */
Tensor *buffer_as_tensor(const Om2Tensor *buffer);
OnnxValue buffer_as_value(const Om2Port *port, const Om2Tensor *buffer);

#endif
