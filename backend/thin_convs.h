/* Convolutions whose filters would leave most of a panel's lanes empty. They run as depthwise ones,
 * in which each lane has an input channel of its own. */
#ifndef BACKEND_THIN_CONVS_H
#define BACKEND_THIN_CONVS_H

#include "backend/planner.h"

/* A rewrite: with very few filters, each is a depthwise convolution and a sum over channels. */
Value *sum_filters_apart(Planner *planner, Node *node);
/* Makes the node depthwise if its groups are single channels or lie within a vector. */
bool make_depthwise(Planner *planner, Node *node);

#endif
