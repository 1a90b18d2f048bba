/* Whether two results agree, up to the rounding that the order of sums explains. */
#ifndef ATC_COMPARE_H
#define ATC_COMPARE_H

#include "frontend/onnx.h"

/* NULL if they do, and otherwise the first difference: "element [0,3] is 1.5, not 2". */
char *value_difference(const OnnxValue *found, const OnnxValue *expected);

#endif
