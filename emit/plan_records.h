/* A Program's streams and memory, as debug.json tells them. */
#ifndef EMIT_PLAN_RECORDS_H
#define EMIT_PLAN_RECORDS_H

#include "backend/program.h"
#include "package/plan.h"

/* It lasts as long as the program. */
const PackagePlan *plan_records(Program *program);

#endif
