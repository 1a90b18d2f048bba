/* Decision trees, for the evaluator and generated code alike. graph/builder.h has the tables.
 *
 * A branch on data is mispredicted half the time, so neither way down a tree has one. A walk loads
 * the child by index, for several trees in step, since each step waits for the one before; a leaf
 * leads to itself, which lets a walk idle until the last is done. A sweep takes vectors of rows
 * past every node of a tree, which is quicker if the tree is small. Both add the trees in order.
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

enum {
    TREES_IN_STEP = 8,
    SWEEP_VECTORS = 4,
    SWEEP_ROWS = SWEEP_VECTORS * LANES,
    MAX_SWEPT_FEATURES = 256, /* for the stack */
    MAX_SWEPT_NODES = 10 * LANES,
};

/* Moves each row from `root` as far as the nodes after `previous` lead. Children precede their
 * parents, so that is to a leaf unless the tree shares nodes with an earlier one. */
INLINE void sweep_tree(LaneArray *places, const LaneArray *columns, const int32_t *branches,
                       int32_t root, int32_t previous)
{
    vbool at[SWEEP_VECTORS];
    UNROLL
    for (int i = 0; i < SWEEP_VECTORS; i++)
        at[i] = root + (vbool){ 0 };
    for (int32_t number = root; number > previous; number--) {
        const int32_t *node = branches + number * NODE_WORDS(sizeof(float));
        const LaneArray *column = columns + (int64_t)node[NODE_FEATURE] * SWEEP_VECTORS;
        vf32 threshold = (vf32)(node[NODE_THRESHOLD] + (vbool){ 0 });
        vbool low = node[NODE_LOW] + (vbool){ 0 }, high = node[NODE_HIGH] + (vbool){ 0 };
        UNROLL
        for (int i = 0; i < SWEEP_VECTORS; i++) {
            vf32 next = vf32_where(column[i].as_vf32 <= threshold, (vf32)low, (vf32)high);
            at[i] = (vbool)vf32_where(at[i] == number, next, (vf32)at[i]);
        }
    }
    UNROLL
    for (int i = 0; i < SWEEP_VECTORS; i++)
        places[i].as_vbool = at[i];
}

/* `name` fills the rows [begin, end) of `out`. */
#define DEFINE_FOREST(name, T, combine)                                                            \
    INLINE int64_t name##_step(int64_t at, const T *row, const int32_t *branches)                  \
    {                                                                                              \
        const int32_t *node = branches + at * NODE_WORDS(sizeof(T));                               \
        T threshold;                                                                               \
        __builtin_memcpy(&threshold, node + NODE_THRESHOLD, sizeof threshold);                     \
        return node[!(row[node[NODE_FEATURE]] <= threshold)];                                      \
    }                                                                                              \
    INLINE void name##_score(T sums[], int64_t leaf, const int32_t *branches, const T *scores,     \
                             ForestSizes n)                                                        \
    {                                                                                              \
        if (n.width < n.targets)                                                                   \
            sums += branches[leaf * NODE_WORDS(sizeof(T)) + NODE_FIRST_TARGET];                    \
        for (int64_t j = 0; j < n.width; j++)                                                      \
            sums[j] = combine(sums[j], scores[(n.leaves + leaf) * n.width + j]);                   \
    }                                                                                              \
    INLINE void name##_walk(T sums[], const T *row, const int32_t *branches, const int32_t *roots, \
                            int64_t count, const T *scores, ForestSizes n)                         \
    {                                                                                              \
        int64_t at[TREES_IN_STEP];                                                                 \
        UNROLL for (int i = 0; i < TREES_IN_STEP; i++) at[i] = roots[i < count ? i : 0];           \
        for (int64_t all = 0; all >= 0;) {                                                         \
            all = -1;                                                                              \
            UNROLL for (int i = 0; i < TREES_IN_STEP; i++) all &= at[i] =                          \
                name##_step(at[i], row, branches);                                                 \
        }                                                                                          \
        UNROLL for (int i = 0; i < TREES_IN_STEP; i++)                                             \
        {                                                                                          \
            if (i < count)                                                                         \
                name##_score(sums, at[i], branches, scores, n);                                    \
        }                                                                                          \
    }                                                                                              \
    INLINE void name##_sweep(T out[], const T *x, int64_t rows, const int32_t *branches,           \
                             const int32_t *roots, const T *scores, ForestSizes n)                 \
    {                                                                                              \
        LaneArray columns[MAX_SWEPT_FEATURES * SWEEP_VECTORS], places[SWEEP_VECTORS];              \
        for (int64_t i = 0; i < n.features * SWEEP_ROWS; i++)                                      \
            columns[i / LANES].floats[i % LANES] =                                                 \
                (float)x[index_min(i % SWEEP_ROWS, rows - 1) * n.features + i / SWEEP_ROWS];       \
        int32_t previous = -1;                                                                     \
        for (int64_t tree = 0; tree < n.trees; tree++) {                                           \
            sweep_tree(places, columns, branches, roots[tree], previous);                          \
            previous = roots[tree] > previous ? roots[tree] : previous;                            \
            int32_t leaves[SWEEP_ROWS];                                                            \
            __builtin_memcpy(leaves, places, sizeof leaves);                                       \
            for (int64_t row = 0; row < rows; row++) {                                             \
                int64_t at = leaves[row];                                                          \
                while (__builtin_expect(at >= 0, false))                                           \
                    at = name##_step(at, x + row * n.features, branches);                          \
                name##_score(out + row * n.targets, at, branches, scores, n);                      \
            }                                                                                      \
        }                                                                                          \
    }                                                                                              \
    static void name(T out[], const T *x, const int32_t *nodes, const int32_t *roots,              \
                     const T *scores, const T *start, ForestSizes n, int64_t begin, int64_t end)   \
    {                                                                                              \
        const int32_t *branches = nodes + n.leaves * NODE_WORDS(sizeof(T));                        \
        for (int64_t i = begin * n.targets; i < end * n.targets; i++)                              \
            out[i] = start[i % n.targets];                                                         \
        bool sweeps = sizeof(T) == sizeof(float) && n.features <= MAX_SWEPT_FEATURES &&            \
                      n.trees > 0 && n.leaves <= n.trees * MAX_SWEPT_NODES;                        \
        for (; sweeps && end - begin >= SWEEP_ROWS / 2; begin += SWEEP_ROWS)                       \
            name##_sweep(out + begin * n.targets, x + begin * n.features,                          \
                         index_min(end - begin, SWEEP_ROWS), branches, roots, scores, n);          \
        for (int64_t first = 0; first < n.trees; first += TREES_IN_STEP) {                         \
            for (int64_t row = begin; row < end; row++)                                            \
                name##_walk(out + row * n.targets, x + row * n.features, branches, roots + first,  \
                            n.trees - first, scores, n);                                           \
        }                                                                                          \
    }

#endif
