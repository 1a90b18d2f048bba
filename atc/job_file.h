/* The file of --config: flags in YAML, for one model or a list. docs/compiler.md defines it. */
#ifndef ATC_JOB_FILE_H
#define ATC_JOB_FILE_H

#include "atc/flags.h"

/* Returns the Flags of each model, with `overrides` on top. Errors start with the path. */
GPtrArray *job_file_read(const char *path, const Flags *overrides, GError **error);

#endif
