/* Stages and kernels in words, for comments and debug.json. */
#ifndef EMIT_DESCRIBE_H
#define EMIT_DESCRIBE_H

#include "backend/program.h"

char *describe_stage(const Program *program, const Stage *stage);
char *describe_kernel(const Program *program, const Kernel *kernel);
/* It lasts as long as the program. */
const char *dim_formula(Program *program, Dim dim);

/* The source node that does most of the work. */
const Origin *stage_origin(const Stage *stage);
const Origin *kernel_origin(const Kernel *kernel);
/* Every source node of the kernel, once each. The array does not own them. */
GPtrArray *kernel_origins(const Kernel *kernel);

#endif
