/* Has each slice of a narrow input widen it, so that no wide copy is made. */
#ifndef BACKEND_NARROW_INPUTS_H
#define BACKEND_NARROW_INPUTS_H

#include "backend/planner.h"

Rewrite slice_before_widening;

#endif
