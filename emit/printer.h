/* Prints a kernel and its stages as C functions. */
#ifndef EMIT_PRINTER_H
#define EMIT_PRINTER_H

#include "backend/program.h"
#include "emit/text.h"

/* Appends the Om2Work function `name`, after a function for each stage. Without `comments`, the
 * text says nothing of the model, so kernels that do the same work print alike. */
void print_kernel(Text *text, const Program *program, const Kernel *kernel, const char *name,
                  bool comments);

/* The rest is shared by the files that print stages. */

/* An expression that has been given a name in the C block being printed, or one around it. */
typedef struct Binding {
    const Expr *expr;
    const char *name;
    bool is_vector;
} Binding;

typedef struct Printer {
    Text *text;
    const Machine *machine;
    const Stage *stage;
    GPtrArray *buffers; /* those that the stage touches, in the order of its parameters */
    GArray *bindings;
    int temporaries;
    bool can_fault, reads_scalars;
    /* The variable that steps a vector at a time, if any. `count` lanes of it are in range. */
    Dim along;
    bool is_before_tail; /* so that all of them are */
    bool in_lane;        /* inside a loop over those lanes */
} Printer;

/* What a stage's function takes after its buffers, rows and columns, and a recurrence's step. */
typedef struct Extras {
    bool scalars, sizes, fault;
} Extras;

/* stage.c: appends the stage's function. */
Extras print_stage(Text *text, const Machine *machine, const Kernel *kernel, const Stage *stage,
                   const char *name);
/* The buffers that the function takes, in order. */
GPtrArray *stage_buffers(const Stage *stage);
const char *buffer_name(Printer *printer, const Buffer *buffer);
const char *address(Printer *printer, const Buffer *buffer, Dim offset);
void open_loops(Printer *printer, const Loops *loops, int count);
const char *column_step(const Stage *stage);
void open_rows_and_columns(Printer *printer);
/* Whether a loop up to `end` may be long enough to print its last, partial vector apart. */
bool has_separate_tail(const Printer *printer, Dim end);
/* Declares `count`: the lanes left from `variable` to `end`. */
void declare_count(Printer *printer, Dim variable, Dim end);

/* expression.c: computes the stage's result at `row` and `column`, and stores it. */
void print_result(Printer *printer);
/* The same for a whole row, if the result is a load. */
void print_row_copy(Printer *printer);

/* Has the bits in the vf32 `vector` stand for `expr`. */
void bind_vector(Printer *printer, const Expr *expr, const char *vector);
/* nest.c */
void print_nest(Printer *printer);
/* As print_result(), with a copy for whole vectors. It may `continue` the loop over the columns. */
void print_result_and_tail(Printer *printer);
/* turning.c */
void print_transposition(Printer *printer);
void print_planes(Printer *printer);
void print_interleaving(Printer *printer);
/* product.c */
void print_product(Printer *printer);
void print_depthwise(Printer *printer);
/* Opens the loops over a band's tiles and over their vectors, and returns the sum at `row` and
 * `column`, which is vector `j` of the panel. */
const char *open_sums(Printer *printer, const Loops *taps);
/* Where a product's run starts in one of its operands, and the distance between its terms. */
const char *run_start(Printer *printer, const Access *access);
const char *run_stride(Text *text, const Product *product, const Access *access);
void open_panels(Printer *printer);
const char *unroll_pragma(bool unroll);
/* paired.c */
void print_row_balance(Printer *printer);
void print_matrix_balance(Printer *printer);
/* winograd.c */
void print_winograd_input(Printer *printer);
void print_winograd_output(Printer *printer);
/* routine.c: the definition goes before the stage's function, and the call in it. */
void print_routine_definition(Text *text, const Stage *stage, const char *name);
void print_routine_call(Printer *printer, const char *name);

#endif
