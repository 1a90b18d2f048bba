#include "graph/types.h"

#include "graph/intern.h"

#include <glib.h>

const char *type_set_text(TypeSet types)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (Om2Type type = 0; type < OM2_TYPE_COUNT; type++) {
        if (type_in(type, types))
            g_string_append_printf(text, "%s%s", text->len ? ", " : "", om2_type_name(type));
    }
    return intern_text(text->str);
}
