/* Compiles graphs that use the plugins of test/data/custom/, and runs them in this process. */
#ifndef TEST_SUPPORT_PLUGINS_H
#define TEST_SUPPORT_PLUGINS_H

#include "om2.h"
#include "test/support/shell.h"

/* Each test's own, with host.so and device.so in it. */
extern ScratchFolder *folder;
void add_plugin_fixtures(TCase *tests);

/* The start of a graph with one input. */
#define INPUT_X(shape) "inputs: {x: {type: f32, shape: " shape "}}\n"

/* These write the graph to m.yaml, compile it to m.om with both plugins, and return what atc
 * printed. */
const char *compile_graph(const char *flags, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *refuse_graph(const char *flags, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* What `om2 inspect --tasks` says of m.om. */
const char *inspect_package(void);

typedef struct Running {
    Om2Model *model;
    Om2Context *context;
} Running;

Running start_package(const char *name, int threads);
void stop_package(Running *running);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Running, stop_package)

/* `inputs` are f32, as "1 2 3; 4 5"; the last open axis takes the elements, and others are 1.
 * Returns the outputs in the same form, or the error. It lasts until the next call. */
const char *run_numbers(const Running *running, const char *inputs);
/* The same, for one run of m.om. */
const char *run_once(const char *inputs);

#endif
