#include "frontend/yaml_form.h"

const char *const yaml_kind_names[] = { [VALUE_TENSOR] = "tensor",
                                        [VALUE_SEQUENCE] = "sequence",
                                        [VALUE_OPTIONAL] = "optional",
                                        [VALUE_OPTIONAL_SEQUENCE] = "optional_sequence",
                                        NULL };

bool yaml_is_node_key(const char *name)
{
    /* The last four are kept free so that these likely slips are caught. */
    static const char *const keys[] = { "out",   "op",    "in",     "name",   "domain",  "opset",
                                        "attrs", "input", "inputs", "output", "outputs", NULL };
    return g_strv_contains(keys, name);
}
