/* The pre-check: one report of every node that keeps a model from compiling. */
#ifndef ATC_PRECHECK_H
#define ATC_PRECHECK_H

#include "graph/graph.h"

/* `failure` is why the sorted `source` did not compile, or NULL if it did.
 *
 * Each node's operator is looked up. Its attributes, types and shapes are checked too, unless it
 * depends on a node that failed. */
bool write_check_report(const Graph *source, const GError *failure, const char *path,
                        GError **error);

#endif
