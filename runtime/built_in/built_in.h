/* The runtime of a model that is part of a program, as `atc --emit=c` writes it (docs/deploy.md).
 *
 * These files are copied beside the model's code, with those of libom2 that they use. There every
 * global name gets the model's prefix, in place of om2_ if it has that.
 */
#ifndef RUNTIME_BUILT_IN_BUILT_IN_H
#define RUNTIME_BUILT_IN_BUILT_IN_H

#include "om2_abi.h"
#include "package/meta.h"
#include "package/target.h"

typedef struct BuiltIn {
    Target target;
    ModelMeta meta; /* of a model with the plain interface, only the sizes of its memory */
    const TaskRecord *tasks;
    const GuardRecord *guards;
    const char *const *attributes; /* a name and its value in turn, up to a null name */
} BuiltIn;

/* Generated code defines these. */
extern const BuiltIn built_in;
extern const char built_in_weights[];
Om2Entry om2_model_run;

/* The plain interface: plain.c, and then threads.c and cpu.c, which a program may do without. */
typedef struct Om2Threads Om2Threads;
struct Om2Threads {
    /* A pointer, so that plain.c links without threads.c. It supplies the frame's scratch. */
    Om2Outcome (*run)(Om2Threads *threads, Om2Frame *frame);
};

/* Returns an Om2Fault. */
int run_plain(Om2Threads *threads, void *arena, const void *const *inputs, void *const *outputs);
OM2_API Om2Threads *om2_threads_start(int count);
OM2_API void om2_threads_stop(Om2Threads *threads);
OM2_API int om2_runs_here(void);

/* model.c gives any other model the interface of om2.h. */
OM2_API Om2Status om2_load(Om2Model **model);

#endif
