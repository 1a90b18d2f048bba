/* What the flags mean for one compilation. */
#ifndef ATC_JOB_H
#define ATC_JOB_H

#include "atc/flags.h"
#include "atc/gears.h"
#include "backend/backend.h"
#include "emit/cc.h"
#include "frontend/air.h"

/* The values of --mode. */
typedef enum Mode {
    MODE_COMPILE = 0,
    MODE_JSON = 1,
    MODE_CHECK = 3,
    MODE_DUMP_JSON = 5,
    MODE_DESCRIBE = 6,
} Mode;

/* The work on one model. It borrows all that it points to, except `output` and `custom_ops`. */
typedef struct Job {
    const Flags *flags;
    GString *notes; /* lines for the user */
    Mode mode;
    bool emits_c;      /* `output` is then a folder */
    const char *model; /* or the file of --om */
    const char *dump_folder, *check_report;
    InputLayout layout;
    GearOption gears;
    char *output;                                     /* the package, the JSON, or NULL */
    Graph *(*read)(const char *path, GError **error); /* NULL for a package */
    AirModel *in_memory; /* stands for the file, if not NULL; `model` then only names it */
    const Machine *machines[TARGET_COUNT]; /* by rising target */
    guint machine_count;
    const Machine *machine;  /* of those, the one that would run here, or else the first */
    const char *ascend_name; /* the --soc_version that `machine` stands in for, or NULL */
    WeightFormat weight_format;
    Toolchain toolchain; /* for `machine` */
    CustomOps *custom_ops;
} Job;

/* Clear the job whether or not this succeeds. */
bool job_from_flags(Job *job, const Flags *flags, GString *notes, GError **error);
PlanOptions plan_options(const Job *job, const Machine *machine);
/* "name=value" for each flag that the package depends on, but no path. */
GStrv recorded_options(const Job *job);
void job_clear(Job *job);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Job, job_clear)

#endif
