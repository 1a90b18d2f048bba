#include "package/shape_text.h"

#include <stdio.h>

/* `open` may be NULL. */
static ShapeText spell(Om2Type type, int rank, const int64_t *shape, const Om2Dimension *open)
{
    enum { MAX_LABEL = 80 };
    _Static_assert(16 + OM2_MAX_RANK * (MAX_LABEL + 1) <= sizeof(ShapeText), "labels must fit");

    ShapeText result;
    char *next = result.text, *end = result.text + sizeof result.text;
    next += snprintf(next, (size_t)(end - next), "%s[", om2_type_name(type));
    for (int axis = 0; axis < rank; axis++) {
        const char *comma = axis ? "," : "";
        if (open && shape[axis] == OM2_OPEN)
            next +=
                snprintf(next, (size_t)(end - next), "%s%.*s", comma, MAX_LABEL, open[axis].label);
        else
            next += snprintf(next, (size_t)(end - next), "%s%lld", comma, (long long)shape[axis]);
    }
    snprintf(next, (size_t)(end - next), "]");
    return result;
}

ShapeText shape_text(Om2Type type, int rank, const int64_t *shape)
{
    return spell(type, rank, shape, NULL);
}

ShapeText port_text(const Om2Port *port)
{
    ShapeText tensor = spell(port->type, port->rank, port->shape, port->open), result;
    snprintf(result.text, sizeof result.text, "%s%s%.*s", port->is_optional ? "optional " : "",
             port->kind == OM2_KIND_SEQUENCE ? "sequence of " : "",
             (int)(sizeof result.text - sizeof "optional sequence of "),
             port->rank == OM2_ANY_RANK ? om2_type_name(port->type) : tensor.text);
    return result;
}

ShapeText range_text(const Om2Dimension *dimension)
{
    ShapeText result;
    long long low = dimension->low, high = dimension->high;
    if (high == INT64_MAX)
        snprintf(result.text, sizeof result.text, "at least %lld", low);
    else if (low == INT64_MIN)
        snprintf(result.text, sizeof result.text, "at most %lld", high);
    else
        snprintf(result.text, sizeof result.text, "%lld to %lld", low, high);
    return result;
}

ShapeText port_title(const char *role, size_t index, const Om2Port *port)
{
    ShapeText result;
    snprintf(result.text, sizeof result.text, "%s %zu \"%.200s\"", role, index, port->name);
    return result;
}
