/* Listing and choosing gears. The choice lives in the buffer of the model's extra input. */
#ifndef RUNTIME_ACL_GEARS_H
#define RUNTIME_ACL_GEARS_H

#include "runtime/acl/interface.h"

/* Finds the gear that a setter has left in `buffer`. */
aclError read_gear(const Interface *interface, const aclDataBuffer *buffer, const Gear **gear);

#endif
