/* What the flags mean for one compilation. */
#ifndef ATC_OPTIONS_H
#define ATC_OPTIONS_H

#include "atc/flags.h"
#include "atc/gears.h"
#include "backend/machine.h"
#include "backend/weight_format.h"
#include "emit/cc.h"
#include "frontend/air.h"

/* One compilation. Strings are borrowed from the flags, except `output`. */
typedef struct Job {
    const char *model, *input_shape, *dump_folder;
    GearOption gears;
    char *output;
    Graph *(*read)(const char *path, GError **error);
    AirModel *in_memory; /* stands for the file, if not NULL; `model` then only names it */
    const Machine *machine;
    const char *ascend_name; /* the --soc_version that `machine` stands in for, or NULL */
    WeightFormat weight_format;
    Toolchain toolchain;
} Job;

/* Sets `read` for `model`. `framework` is that flag's value, or NULL. */
bool choose_reader(Job *job, const char *framework, GError **error);
/* The flags have passed flags_check(). Clear the job whether or not this succeeds. */
bool job_from_flags(Job *job, const Flags *flags, GError **error);
void job_clear(Job *job);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Job, job_clear)

#endif
