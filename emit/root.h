/* Prints the code around the kernels: each sub-model's tables, and the model's entry point. */
#ifndef EMIT_ROOT_H
#define EMIT_ROOT_H

#include "backend/program.h"
#include "emit/text.h"

/* `kernels` names the function of each of the program's tasks. */
void print_root(Text *text, const Program *program, const GPtrArray *kernels);
/* submodel.c: defines run_NUMBER(services, frame). */
void print_submodel(Text *text, const Program *program, guint number, const GPtrArray *kernels);

#endif
