/* What the reader and the writer of the YAML form agree on. */
#ifndef FRONTEND_YAML_FORM_H
#define FRONTEND_YAML_FORM_H

#include "graph/graph.h"

enum {
    YAML_FORM_VERSION = 1,
    /* Stored graphs rely on this, so it does not follow NEWEST_OPSET. */
    YAML_DEFAULT_OPSET = 27,
};

#define YAML_DEFAULT_REASON "the expression must be 0"

/* By ValueKind, ending with NULL. */
extern const char *const yaml_kind_names[];

/* Whether an attribute of this name has to go under a node's `attrs`. */
bool yaml_is_node_key(const char *name);

#endif
