/* The inputs and outputs that callers see, which all of a model's variants share. */
#ifndef BACKEND_PORTS_H
#define BACKEND_PORTS_H

#include "backend/backend.h"

/* Sets the program's inputs and outputs, and gives it the symbols of the inputs. */
bool describe_ports(Program *program, const GPtrArray *inputs, const Variant *variants, guint count,
                    GError **error);
/* caches.c: sets its caches, and adds their symbols. */
void find_caches(Program *program, const Variant *variants, guint count);

static inline ModelPort *port_at(const GArray *ports, guint position)
{
    return &g_array_index(ports, ModelPort, position);
}

#endif
