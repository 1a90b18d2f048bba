/* The small operator of bench/custom.py, which both engines' plugins call. */
#ifndef BENCH_CUSTOM_OPS_H
#define BENCH_CUSTOM_OPS_H

#include <stdint.h>

#define BENCH_DOMAIN "bench"

enum { BENCH_ELEMENTS = 16 };

void increment(const float *restrict x, float *restrict y);

#endif
