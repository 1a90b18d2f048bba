/* Says what stopped a run, and in which of the source graph's nodes. */
#ifndef RUNTIME_FAULTS_H
#define RUNTIME_FAULTS_H

#include "om2_abi.h"
#include "package/reader.h"

/* `sizes` are the frame's. Not for OM2_FAULT_SERVICE, which the service itself explains. */
void explain_fault(const Package *package, Om2Outcome outcome, const int64_t *sizes,
                   Failure *failure);

#endif
