/* Where a run's time goes: `om2 bench --profile`. */
#ifndef ATC_OM2_PROFILE_H
#define ATC_OM2_PROFILE_H

#include "atc/runner/runner.h"

#include <jansson.h>

/* Over all its calls in one run. A count is NAN if the package's formula for it cannot be read. */
typedef struct TaskProfile {
    json_t *record; /* in debug.json */
    int64_t calls;
    double operations, bytes;
    double us; /* the median over the runs */
} TaskProfile;

/* It began when the call before it ended. */
typedef struct TaskCall {
    size_t task;
    double end_us; /* since the run began */
} TaskCall;

typedef struct Profile {
    json_t *debug;
    TaskProfile *tasks;
    size_t task_count;
    GArray *calls; /* TaskCall: those of the fastest run */
    guint runs;
} Profile;

/* Runs the model for about `seconds`, and reads the clock after each task. */
Profile *profile_new(Runner *runner, const char *package, double seconds, GError **error);
void profile_free(Profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

/* profile_report.c: a table of kernels, the slowest first. */
void profile_print(const Profile *profile);
/* A new list of the tasks that ran, in model order. */
json_t *profile_json(const Profile *profile);
/* In the Trace Event format, which Perfetto and chrome://tracing open. */
bool profile_write_trace(const Profile *profile, const char *model, const char *path,
                         GError **error);

#endif
