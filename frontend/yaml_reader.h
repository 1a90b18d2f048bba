/* What the parts of the YAML form's reader share. */
#ifndef FRONTEND_YAML_READER_H
#define FRONTEND_YAML_READER_H

#include "frontend/common.h"
#include "frontend/yaml_form.h"
#include "frontend/yaml_tensor.h"

/* The graph being read. */
typedef struct YamlScope {
    Graph *graph;
    GHashTable *definitions;       /* by name */
    const struct YamlScope *outer; /* whose names it sees too, or NULL */
    int depth, opset;
    bool is_from_pytorch;
    SideFiles *files;
    GError **error;
} YamlScope;

typedef struct Definition {
    const Item *name;
    Value *value;              /* NULL until its node is made */
    struct YamlNode *producer; /* NULL for an input or a constant */
} Definition;

/* frontend/yaml_read.c */

/* `sees_outer` is false for the body of a primitive. */
Graph *yaml_read_subgraph(const YamlScope *outer, const Item *item, bool sees_outer);
/* Both return NULL on failure. */
Definition *yaml_define(const YamlScope *scope, const Item *name);
const Definition *yaml_look_up(const YamlScope *scope, const Item *name);
bool yaml_read_opset(const Item *item, const char *domain, int *opset, GError **error);

/* frontend/yaml_symbols.c */

bool yaml_read_symbols(const YamlScope *scope, const Item *symbols);
bool yaml_read_guards(const YamlScope *scope, const Item *guards);

/* frontend/yaml_nodes.c */

bool yaml_read_nodes(const YamlScope *scope, const Item *list);

/* frontend/yaml_attr.c */

bool yaml_read_attrs(const YamlScope *scope, const Item *node, bool is_primitive, GPtrArray *attrs);

#endif
