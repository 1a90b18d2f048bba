/* Says what stopped a run, and in which of the source graph's nodes. */
#ifndef RUNTIME_FAULTS_H
#define RUNTIME_FAULTS_H

#include "om2_abi.h"
#include "package/failure.h"
#include "package/meta.h"

/* A fused task can have hundreds, and the cause must still fit in the message. */
enum { MAX_NAMED_NODES = 12 };

/* Reads only the nodes that it names. */
void explain_task(const TaskRecord *task, Om2Outcome outcome, Failure *failure);
/* `sizes` are the frame's. */
void explain_guard(const ModelMeta *meta, const GuardRecord *guard, const int64_t *sizes,
                   Failure *failure);

#endif
