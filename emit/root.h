/* Prints the code around the kernels: each sub-model's tables, and the model's entry point. */
#ifndef EMIT_ROOT_H
#define EMIT_ROOT_H

#include "emit/source.h"
#include "emit/text.h"

/* `sources` has the kernels already. */
void print_root(Text *text, const Program *program, const Sources *sources);
/* submodel.c: defines run_NUMBER(services, frame). */
void print_submodel(Text *text, const Program *program, guint number, const Sources *sources);

#endif
