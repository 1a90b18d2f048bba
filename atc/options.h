/* The compiler's options: one table, and what their values mean. */
#ifndef ATC_OPTIONS_H
#define ATC_OPTIONS_H

#include "atc/gears.h"
#include "backend/machine.h"
#include "emit/cc.h"
#include "graph/graph.h"

typedef enum Option {
    OPTION_MODEL,
    OPTION_OUTPUT,
    OPTION_FRAMEWORK,
    OPTION_INPUT_SHAPE,
    OPTION_BATCH_GEARS,
    OPTION_IMAGE_GEARS,
    OPTION_DIMS_GEARS,
    OPTION_SOC_VERSION,
    OPTION_DUMP_GRAPH,
    OPTION_JOBS,
    OPTION_COUNT
} Option;

/* One compilation. Strings are borrowed from the options, except `output`. */
typedef struct Job {
    const char *model, *input_shape, *dump_folder;
    GearOption gears;
    char *output;
    Graph *(*read)(const char *path, GError **error);
    const Machine *machine;
    Toolchain toolchain;
} Job;

/* `values` holds the text of each option, or NULL. Clear the job whether or not this succeeds. */
bool job_from_options(Job *job, char *const values[OPTION_COUNT], GError **error);
void job_clear(Job *job);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Job, job_clear)

#endif
