/* ACL programs include this, but its calls, which run lone operators, are not provided. */
#ifndef ATC_ACL_OP_H
#define ATC_ACL_OP_H

#include "acl_base.h"
#include "acl_rt.h"

#endif
