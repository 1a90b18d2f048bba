/* Kernels: every decision about how a run of nodes is computed, ready to be printed as C.
 *
 * A kernel is stages that share a loop over bands of rows, so that what one leaves for the next
 * stays in cache. A stage fills a rows x columns space with an expression, around at most one
 * product or fold. Sizes and addresses are Dims over the model's symbols and the loop variables,
 * counted in elements.
 */
#ifndef BACKEND_KERNEL_H
#define BACKEND_KERNEL_H

#include "backend/machine.h"
#include "backend/weight_format.h"
#include "graph/graph.h"
#include "kernels/tasks.h"

/* `source` is dense, and `target` zeroed. */
typedef void Preparation(const Tensor *source, int lanes, void *target);

typedef struct Buffer {
    Space space;
    Om2Type type;
    Dim elements;
    Dim position;          /* which input or output; in the other spaces, a byte offset */
    const Value *contents; /* of weights: a constant, to be evaluated when it is written out */
    Preparation *prepare;  /* then turns it into the buffer's elements, or NULL */
    int lanes;             /* for `prepare`; 0 if it makes the same of any */
    unsigned programs;     /* of weights: bit N is set if the Nth program to share them reads it */
    Dim row_pitch;         /* of scratch that holds a whole band */
    bool is_feed;          /* scratch that is addressed as the whole of a window's input would be */
    struct Buffer *host;   /* the buffer that it lies in, as it is overwritten; or NULL */
    int first_use, last_use; /* tasks, or stages for scratch; -1 while unused */
} Buffer;

/* A position in the input that may be padding: real if 0 <= index < size. */
typedef struct Bound {
    Dim index, size;
} Bound;

typedef struct Access {
    Buffer *buffer;
    Dim offset;
    const Value *value; /* whose elements these are */
    bool is_scattered;  /* reaches further than `offset` says */
    const Bound *line;  /* outside which its load gives a literal instead, or NULL */
    Dim lookahead;      /* each vector fetches what lies that many bytes further on, unless 0 */
} Access;

/* `variable` runs over [begin, end). */
typedef struct Loop {
    Dim variable, begin, end;
} Loop;

typedef struct Loops {
    int count;
    Loop at[MAX_RANK]; /* outermost first */
} Loops;

typedef enum ExprKind {
    EXPR_LITERAL,
    EXPR_SCALAR, /* a finite `literal` that is read from entry `index` of the kernel's scalars */
    EXPR_INDEX,  /* the value of `index` */
    EXPR_LOAD,   /* from `access`, moved on by args[0] * index if there is an argument */
    EXPR_CALL,   /* function(args...) */
    EXPR_FOLD,   /* args[0], folded with `function` over `loops`, starting from args[1] */
    EXPR_SUM,    /* what the stage's product gave for this row and column */
} ExprKind;

typedef struct Expr Expr;
struct Expr {
    ExprKind kind;
    Om2Type type;
    Function function;
    int arg_count;
    Expr *args[3];
    const Tensor *literal;
    Dim index;
    Access *access;
    const Loops *loops;
};

/* Sums left * right over `taps` and `run`, a register tile at a time. */
typedef struct Product {
    int tile_rows, tile_vectors;
    int registers_per_vector; /* two for f64, unless its columns are few enough for one */
    int tail_rows;  /* of a smaller tile for the last few of an open number of rows, or 0 */
    bool is_paired; /* see kernels/paired.h. A tile reads, but ignores, rows past the band's end */
    bool is_unpacked; /* `right` is a plain matrix, and follows `run` */
    Loops taps;
    Loop run; /* the innermost loop, which kernels/ does */
    Access *left, *right;
    Access *zeros; /* read in place of `left` outside the bounds */
    int bound_count;
    Bound bounds[MAX_WINDOW_RANK];
    Dim depth; /* terms per sum */
    WeightFormat format;
    Dim column_size;    /* elements of a panel for each of its columns */
    int terms_per_lane; /* more than 1 for integers, whose tile takes that many terms in a step */
    int prefetch_bytes; /* of the next panel for each step, or 0 not to fetch it ahead */
    int terms_ahead;    /* an unpacked panel is itself fetched this far ahead, or 0 */
    int64_t tiles_per_panel; /* which share that fetching */
    bool shares_panel_across_bands;
    bool revisits_panels; /* each short band passes the same several panels, which stay in L2 */
    bool alternates; /* each step of a recurrence starts on the panels that are still in cache */
    bool has_whole_tiles;     /* every band is a multiple of the tile */
    bool ends_in_half_vector; /* its one panel of plain floats does */
    bool may_need_blocks;     /* see Carry in kernels/product.h */
    bool is_short;            /* storing its results takes as long as making them */
    bool unroll_epilogue;

    Dim line; /* of a convolution's output, or 0; a depthwise tile never spans two */

    /* Depthwise only. */
    int64_t stride;
    Dim pass; /* the outermost of `taps` if a group has several channels, or 0 */
} Product;

/* What the Winograd stages know of the square of outputs that is their current row. */
typedef struct Squares {
    int size;
    Access *image;   /* its first pixel */
    Dim pitches[2];  /* between the image's lines, and its pixels */
    Bound corner[2]; /* of the square's input */
    Bound first_output[2];
    Access *plain_weights;
    Access *sizes; /* of the terms, if the first stage is to balance its points */
    Dim channels, point_pitch;
    Dim sum_pitch; /* between squares in the workspace */
} Squares;

typedef enum StageKind {
    STAGE_NEST,
    STAGE_PRODUCT,        /* matmul and convolution: rows of `left` by panels of `right` */
    STAGE_DEPTHWISE,      /* each column is a channel with its own weights */
    STAGE_ROW_BALANCE,    /* makes the rows of a paired product, from the terms of `product` */
    STAGE_MATRIX_BALANCE, /* makes its panels, from `product.right` */
    STAGE_WINOGRAD_INPUT,
    STAGE_WINOGRAD_OUTPUT,
    STAGE_ROUTINE, /* a call into kernels/routines.h */
} StageKind;

/* Which loop steps a whole vector at a time. */
typedef enum Lanes { LANES_NONE, LANES_COLUMNS, LANES_FOLD } Lanes;

/* What the cost model takes a stage's sizes to be. Static ones are exact. */
typedef struct Extents {
    int64_t rows, columns, period;
    int64_t column_bytes;                  /* of its right operand */
    int64_t depth, run, line;              /* of its product, in steps */
    int64_t read_per_row, written_per_row; /* elements of its first operand, and of its result */
} Extents;

typedef struct CustomTask CustomTask;

typedef struct Stage Stage;
struct Stage {
    StageKind kind;
    const Value *value; /* what it computes */
    const Node *anchor; /* its product, fold or routine, or NULL */
    Dim rows, columns;
    Dim period;      /* a band never spans a multiple of this many rows */
    Dim row, column; /* the loop variables */
    Lanes lanes;
    bool is_plain_loop;    /* it is left to `cc` to make vectors of the columns */
    bool goes_along_lines; /* its columns are a line of a window's results, not their channels */
    Expr *result;
    const Expr *fold;  /* the one in `result`, or NULL */
    const Stage *twin; /* the next stage, if it folds the same terms in this one's loop; or NULL */
    Access *target;
    GPtrArray *sources; /* every Access that it reads */
    GPtrArray *nodes;   /* every Node that it implements, producers first */
    Product product;
    Squares squares;
    CustomTask *custom; /* of a routine that a plugin has, or NULL */
    Buffer *workspace;  /* scratch of its own, or NULL */
    Dim wanted;         /* of a sort: how many of the first indices are read */
    /* A load that runs along memory from row to row, and is read a square at a time; or NULL. */
    const Expr *transposed;
    /* Its target runs along memory from row to row, and is written a square at a time. */
    bool stores_planes;
    int interleaved_rows; /* so many alternate in its target, and are stored together; or 0 */
    int unrolled_lines;   /* of each small plane, whose rows are one vector each; or 0 */
    int bundle;           /* of a transposition: how many neighbouring elements move as one */
    Dim sizes_offset;     /* where in its target a matrix balance leaves the sizes of terms */
    /* Neighbouring stages that have the same sweep take turns on that many rows of the band, which
     * then stay in L1. 0 for the whole band at once. */
    int64_t sweep;
    int64_t band;    /* the most rows that it is given in one unit */
    bool is_feeding; /* makes the input of the kernel's window; see backend/feeding.h */
    Extents expected;
    bool fetches_ahead;  /* it moves so much that the hardware should be told what comes next */
    bool bypasses_cache; /* and so much more that its results go straight to memory */
    bool is_cache_copy;  /* not needed if its source and target are the same memory */
    double vector_cost;  /* cycles per vector of `result`, without the product */
};

/* The unit of parallel work is one band of rows by one block of columns. */
typedef struct Kernel {
    GPtrArray *stages;
    GPtrArray *operands; /* each Buffer that it is handed: all but scratch */
    Dim *starts;         /* the element of each that it is handed, from which its accesses count */
    Buffer *scalars;     /* the last of them, if any expression is an EXPR_SCALAR; or NULL */
    Dim rows, period;
    int64_t band;
    int64_t block;      /* 0 for all columns, as it is whenever there are several stages */
    bool columns_first; /* neighbouring units share a block rather than a band */
    Dim bands, blocks;
    Dim work;                    /* grows with the time that it takes */
    int64_t least_parallel_work; /* with less, one thread is faster */
    const Stage *window;         /* the stage that others feed, or NULL */
    Buffer *fed_lines;           /* its input */
    Dim feed[2]; /* the rows [begin, end) that they make, from the band's `first` and `last` */
    const Node *recurrence; /* the one whose every step runs this, or NULL */
} Kernel;

/* Whether generated code has vectors of this type. */
static inline bool type_fits_lane(Om2Type type)
{
    return type == OM2_F32 || type == OM2_F16 || type == OM2_BOOL || type == OM2_I32 ||
           (type_in(type, INTEGERS) && om2_type_size(type) < sizeof(int32_t));
}

static inline Buffer unused_buffer(Space space, Om2Type type, Dim elements)
{
    return (Buffer){ space, type, elements, .first_use = -1, .last_use = -1 };
}

static inline bool stage_steps_by_vectors(const Stage *stage)
{
    return stage->lanes == LANES_COLUMNS && !stage->is_plain_loop;
}

static inline bool stage_has_panels(const Stage *stage)
{
    return stage->kind == STAGE_PRODUCT || stage->kind == STAGE_WINOGRAD_OUTPUT;
}

static inline bool stage_has_tiles(const Stage *stage)
{
    return stage_has_panels(stage) || stage->kind == STAGE_DEPTHWISE;
}

static inline int winograd_points(int square)
{
    return (square + 2) * (square + 2);
}

/* How many products of matrices each row goes through. */
static inline int stage_matrices(const Stage *stage)
{
    return stage->squares.size > 0 ? winograd_points(stage->squares.size) : 1;
}

static inline Dim bytes_of(Om2Type type, Dim elements)
{
    return dim_mul(elements, dim_of((int64_t)om2_type_size(type)));
}

static inline Dim buffer_bytes(const Buffer *buffer)
{
    return bytes_of(buffer->type, buffer->elements);
}

bool expr_mentions(const Expr *expr, Dim variable);
/* The distance in `offset` between the lanes of a vector that starts where `variable` is a
 * multiple of `lanes`. False if they are not evenly spaced. */
bool lane_stride(Dim offset, Dim variable, int lanes, Dim *stride);

/* How many neighbouring lanes of such a vector share each element, or 0 unless several do and the
 * elements lie side by side. Subsampled colours of a picture may have a `stride` of 2 instead. */
int access_repeats(const Access *access, Dim variable, int lanes, Dim *stride);
/* The same for a plain load, and 0 for any other expression. */
int lane_repeats(const Expr *load, Dim variable, int lanes);
/* Whether it gathers neighbouring elements by a constant table that runs along `variable`. Such
 * tables, as of a resize, tend to keep a vector's worth of entries close together. */
bool is_table_lookup(const Expr *load, Dim variable);

/* Whether it moves along memory with the columns, and on to new memory with each row. */
bool is_stream(const Stage *stage, const Access *access);

/* The vector registers that a row of the product's tile takes. */
static inline int tile_row_registers(const Product *product)
{
    return product->tile_vectors * product->registers_per_vector;
}

/* Where the run starts among the terms of the sum. */
Dim product_first_term(const Product *product);

/* The first row of the band being worked on, by which scratch is addressed. */
Dim first_row_variable(void);
/* The current step of a recurrence. */
Dim step_variable(Dim steps);
Dim recurrence_steps(const Node *recurrence);

/* The buffer in whose memory it lies, once later tasks have overwritten it. */
static inline Buffer *final_buffer(Buffer *buffer)
{
    return buffer->host ? buffer->host : buffer;
}

/* A costlier result stays in a loop, which `cc` compiles much faster. */
static inline bool stage_is_cheap_to_unroll(const Stage *stage)
{
    enum { MAX_UNROLLED_CYCLES = 7 };
    return stage->vector_cost <= MAX_UNROLLED_CYCLES;
}

/* A stage's sources, and then its target. */
static inline guint stage_access_count(const Stage *stage)
{
    return stage->sources->len + 1;
}

static inline Access *stage_access(const Stage *stage, guint position)
{
    return position < stage->sources->len ? stage->sources->pdata[position] : stage->target;
}

static inline bool kernel_may_be_parallel(const Kernel *kernel)
{
    return kernel->least_parallel_work < INT64_MAX &&
           dim_range(kernel->work).high >= kernel->least_parallel_work;
}

/* One past the last stage that sweeps together with stage `first`. */
guint sweep_end(const Kernel *kernel, guint first);

static inline Stage *kernel_stage(const Kernel *kernel, guint position)
{
    return g_ptr_array_index(kernel->stages, position);
}

#endif
