/* The cost model, and the register tiles that follow from it.
 *
 * Costs are cycles of a core that does two vector FMAs and two loads per cycle. They depend on
 * shapes and the Machine alone, never on the number of threads.
 */
#ifndef BACKEND_COSTS_H
#define BACKEND_COSTS_H

#include "backend/planner.h"

enum {
    MAX_PAIRED_ROWS = 20, /* they lie at fixed distances from one pointer */
    /* With this many rows, multiplying hides the fetching of weights from memory. */
    LONG_BAND = 48,
    /* Below this, handing work to other threads takes longer than it saves. */
    MIN_PARALLEL_CYCLES = 8000,
};

typedef struct ProductSize {
    int64_t rows, columns, depth;
    int64_t taps;    /* how often a tile's row pointers are set up */
    int paired_rows; /* the most that a paired tile may have; 0 for plain tiles */
    int64_t line;    /* if rows lie evenly apart only within lines, their length; otherwise 0 */
} ProductSize;

int choose_panel_vectors(const Machine *machine, const ProductSize *size);
/* Whether kernels/paired.h is faster, counting the balancing of whatever is not a weight. */
bool pairing_pays(const Machine *machine, const ProductSize *size, bool is_weight);
/* For choosing between them, with the weights coming from memory. Winograd's `size` is that of the
 * product at each point. */
double direct_conv_cycles(const Machine *machine, const ProductSize *size);
double winograd_conv_cycles(const Machine *machine, const ProductSize *size, int square);
/* Sets what the cost model knows of a finished stage. */
void estimate_stage(const Planner *planner, Stage *stage);
/* For all the stage's rows in bands of `band`, with the best tile, whose height it also gives. */
double stage_cycles(const Machine *machine, const Stage *stage, int64_t band, int *tile_rows);
double whole_stage_cycles(const Machine *machine, const Stage *stage);
/* What threads lose by waiting for each other, if the largest of `units` is that `share` of all. */
double imbalance_cycles(double cycles, double share, int64_t units);
/* What a band loses by reading the weights again, with `other_bytes` in use beside them. */
double rereading_cycles(const Machine *machine, double panel_bytes, double other_bytes);
/* What one band reads of a product's right operand. */
int64_t stage_panel_bytes(const Stage *stage);
/* What it writes for each row, its workspace included. */
int64_t stage_row_bytes(const Stage *stage);
/* The same, except that a fold counts what it reads, which its neighbour may want too. */
int64_t swept_row_bytes(const Stage *stage);

/* A distance between rows of `pitch` elements that starts each on a vector, and spreads them over
 * the cache's sets. */
Dim staggered_pitch(const Machine *machine, Dim pitch);

/* Whether threads have enough rows for each of them to read all the weights. */
static inline bool rows_can_be_split(const Machine *machine, int64_t rows, int64_t weight_bytes)
{
    return rows >= (weight_bytes <= machine->l2_bytes / 2 ? LONG_BAND : 2 * LONG_BAND);
}

static inline int64_t ceil_div(int64_t a, int64_t b)
{
    return (a + b - 1) / b;
}

static inline int64_t round_up(int64_t a, int64_t multiple)
{
    return ceil_div(a, multiple) * multiple;
}

#endif
