/* The rows of graph/functions.h for functions of one float that the C library has by that name.
 *
 * A row is all that such a function needs: kernels/scalar.h takes its f64 form from the library,
 * and so its f32 form if it goes BY_LANES. With any other effort, that comes from vf32_NAME.
 */
#ifndef KERNELS_MATH_FUNCTIONS_H
#define KERNELS_MATH_FUNCTIONS_H

#define MATH_FUNCTIONS(X)                         \
    X(EXPM1, expm1, 1, FULL_FLOATS, SHORT_SERIES) \
    X(LOG1P, log1p, 1, FULL_FLOATS, SHORT_SERIES) \
    X(ERF, erf, 1, FULL_FLOATS, SHORT_SERIES)     \
    X(TAN, tan, 1, FULL_FLOATS, LONG_SERIES)      \
    X(ASIN, asin, 1, FULL_FLOATS, LONG_SERIES)    \
    X(ACOS, acos, 1, FULL_FLOATS, LONG_SERIES)    \
    X(ATAN, atan, 1, FULL_FLOATS, LONG_SERIES)    \
    X(SINH, sinh, 1, FULL_FLOATS, LONG_SERIES)    \
    X(COSH, cosh, 1, FULL_FLOATS, LONG_SERIES)    \
    X(ASINH, asinh, 1, FULL_FLOATS, LONG_SERIES)  \
    X(ACOSH, acosh, 1, FULL_FLOATS, LONG_SERIES)  \
    X(ATANH, atanh, 1, FULL_FLOATS, LONG_SERIES)

#endif
