/* Callbacks, which a stream hands to a thread of the program's. */
#ifndef RUNTIME_ACL_CALLBACKS_H
#define RUNTIME_ACL_CALLBACKS_H

#include "runtime/acl/queues.h"

/* For a stream that is being destroyed. Its callbacks that are due can still be run. */
void forget_subscription(const Queue *queue);

#endif
