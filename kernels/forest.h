/* Decision trees, for the evaluator and generated code alike. graph/builder.h has the tables.
 *
 * A branch on data is mispredicted half the time, and each step waits for the one before. So the
 * child is loaded by index, and several trees are walked in step. A leaf leads to itself, which
 * lets the walks that finish early idle until the last has.
 */
#ifndef KERNELS_FOREST_H
#define KERNELS_FOREST_H

#include "kernels/scalar.h"

/* The words of a node. A threshold of type f64 takes two. */
enum { NODE_LOW, NODE_HIGH, NODE_FEATURE, NODE_THRESHOLD, NODE_FIRST_TARGET = NODE_THRESHOLD };
#define NODE_WORDS(threshold_bytes) (NODE_THRESHOLD + (int64_t)(threshold_bytes) / 4)

typedef struct ForestSizes {
    int64_t features, trees, leaves, width, targets;
} ForestSizes;

enum { TREES_IN_STEP = 8 };

/* Fills the rows [begin, end) of `out`. They all pass through a few trees while those are cached.
 */
#define DEFINE_FOREST(name, T, combine)                                                          \
    static inline void name##_walk(int64_t *at, const T *row, const int32_t *branches)           \
    {                                                                                            \
        for (int64_t all = 0; all >= 0;) {                                                       \
            all = -1;                                                                            \
            _Pragma("GCC unroll 8") for (int i = 0; i < TREES_IN_STEP; i++)                      \
            {                                                                                    \
                const int32_t *node = branches + at[i] * NODE_WORDS(sizeof(T));                  \
                T threshold;                                                                     \
                __builtin_memcpy(&threshold, node + NODE_THRESHOLD, sizeof threshold);           \
                at[i] = node[!(row[node[NODE_FEATURE]] <= threshold)];                           \
                all &= at[i];                                                                    \
            }                                                                                    \
        }                                                                                        \
    }                                                                                            \
    static void name(T out[], const T *x, const int32_t *nodes, const int32_t *roots,            \
                     const T *scores, const T *start, ForestSizes n, int64_t begin, int64_t end) \
    {                                                                                            \
        const int32_t *branches = nodes + n.leaves * NODE_WORDS(sizeof(T));                      \
        for (int64_t i = begin * n.targets; i < end * n.targets; i++)                            \
            out[i] = start[i % n.targets];                                                       \
        for (int64_t first = 0; first < n.trees; first += TREES_IN_STEP) {                       \
            for (int64_t row = begin; row < end; row++) {                                        \
                int64_t at[TREES_IN_STEP];                                                       \
                _Pragma("GCC unroll 8") for (int i = 0; i < TREES_IN_STEP; i++) at[i] =          \
                    roots[first + i < n.trees ? first + i : first];                              \
                name##_walk(at, x + row * n.features, branches);                                 \
                _Pragma("GCC unroll 8") for (int i = 0; i < TREES_IN_STEP; i++)                  \
                {                                                                                \
                    const int32_t *leaf = branches + at[i] * NODE_WORDS(sizeof(T));              \
                    const T *own = scores + (n.leaves + at[i]) * n.width;                        \
                    int64_t sums =                                                               \
                        row * n.targets + (n.width < n.targets ? leaf[NODE_FIRST_TARGET] : 0);   \
                    for (int64_t j = 0; first + i < n.trees && j < n.width; j++)                 \
                        out[sums + j] = combine(out[sums + j], own[j]);                          \
                }                                                                                \
            }                                                                                    \
        }                                                                                        \
    }

#endif
