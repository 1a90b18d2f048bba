/* The parts of the C and of the package that only a model with custom tasks has. */
#ifndef EMIT_CUSTOM_H
#define EMIT_CUSTOM_H

#include "backend/custom.h"
#include "emit/text.h"
#include "package/writer.h"

/* What debug.json has in place of a kernel's name. */
#define CUSTOM_KERNEL_NAME "custom"

/* emit/custom.c */
void print_custom_nodes(Text *text, const Program *program);
/* Ends a sub-model's function, which has its tables and room for `most_operands` addresses. */
void print_schedule(Text *text, const Submodel *submodel, guint most_operands);

/* emit/custom_package.c. The CustomOps that tasks use, in the order of meta.json. */
GPtrArray *used_operators(const Program *program);
/* The operator that confirms a task's shapes in a run, or NULL. */
const CustomOp *runtime_inferrer(const CustomTask *task);
bool has_open_ports(const CustomTask *task);
/* Refuses a plugin that has no build for the target. */
bool check_plugins(const Program *program, GError **error);
/* `keep` takes the GBytes that `contents` then points to. Its custom files are added to. */
bool add_custom_records(Program *program, PackageContents *contents, GPtrArray *keep,
                        GError **error);
/* "eager_custom_op_stream_num=N", or NULL. */
const char *attached_streams_attribute(Program *program, bool has_any, guint count);

#endif
