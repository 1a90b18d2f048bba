/* What the rest of the library needs of the device and its contexts. */
#ifndef RUNTIME_ACL_DEVICE_H
#define RUNTIME_ACL_DEVICE_H

#include "acl/acl.h"

/* That of the thread's current context, or else of the default context. */
aclError default_stream(aclrtStream *stream);
/* Resets the device for that many of those who have set it, or for all if they are fewer. */
aclError release_device(size_t users);

#endif
