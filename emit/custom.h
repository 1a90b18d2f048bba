/* The parts of the C and of the package that only a model with custom tasks has. */
#ifndef EMIT_CUSTOM_H
#define EMIT_CUSTOM_H

#include "backend/custom.h"
#include "emit/entries.h"
#include "package/writer.h"

/* What debug.json has in place of a kernel's name. */
#define CUSTOM_KERNEL_NAME "custom"

/* custom_nodes.c */
void print_custom_nodes(Text *text, const Program *program);

/* schedule.c: prints `schedule` and its tables. Returns the most ports that a task has. */
guint print_schedule(Entries *entries, const Submodel *submodel);

/* custom_package.c: the CustomOps that tasks use, in the order of meta.json. */
GPtrArray *used_operators(const Program *program);
/* The operator that confirms a task's shapes in a run, or NULL. */
const CustomOp *runtime_inferrer(const CustomTask *task);
/* Refuses a plugin that has no build for the target. */
bool check_plugins(const Program *program, GError **error);
/* `keep` takes the GBytes that `contents` then points to. Its custom files are added to. */
bool add_custom_records(Program *program, PackageContents *contents, GPtrArray *keep,
                        GError **error);
/* "eager_custom_op_stream_num=N", or NULL. */
const char *attached_streams_attribute(Program *program, bool has_any, guint count);

#endif
