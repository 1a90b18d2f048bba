/* A Program as the runtime is told of it. */
#ifndef EMIT_RECORDS_H
#define EMIT_RECORDS_H

#include "emit/source.h"

/* All but the options, attributes, library, custom operators and weights. */
PackageContents program_records(Program *program, const Sources *sources);

#endif
