/* What the files that print expressions share. Each result lasts as long as the text. */
#ifndef EMIT_EXPRESSION_H
#define EMIT_EXPRESSION_H

#include "emit/printer.h"

/* These print what computes `expr`, unless it has a name already, and return C for its value. */
const char *scalar_text(Printer *printer, const Expr *expr);
const char *vector_text(Printer *printer, const Expr *expr);
/* Prints each lane's value between `before` and `after`. Inside the loop, the vector's variable
 * stands for one lane. */
void lane_by_lane(Printer *printer, const Expr *expr, const char *before, const char *after);
/* `value`, back in the range of a narrow integer, which arithmetic on a whole lane can leave. */
const char *wrapped_text(Printer *printer, const Expr *expr, const char *value);
/* NULL if the type has no vectors. */
const char *vector_type(Om2Type type);

/* Whether it differs from lane to lane. */
bool varies(const Printer *printer, const Expr *expr);
/* Computes, ahead of a loop over lanes, the parts of `expr` that need no such loop, or have one of
 * their own. */
void hoist(Printer *printer, const Expr *expr, GHashTable *seen);

const char *new_temporary(Printer *printer);
/* Has `name` stand for `expr`, and returns it. */
const char *bind_name(Printer *printer, const Expr *expr, bool is_vector, const char *name);
/* The same for a new constant that holds `value`. */
const char *define_name(Printer *printer, const Expr *expr, bool is_vector, const char *value);

/* What was named inside a block is forgotten when it closes. */
typedef struct Scope {
    int depth;
    guint bindings;
} Scope;

Scope enter_scope(const Printer *printer);
void leave_scope(Printer *printer, Scope scope);

/* loads.c: the offset of a load, with the entry that it gathers; and the same as an address. */
const char *load_offset(Printer *printer, const Expr *load);
const char *first_loaded(Printer *printer, const Expr *load);
/* The distance between lanes, if there is a vector load or store for it. */
bool spacing(const Printer *printer, const Access *access, Dim *stride);
bool can_load_vector(const Printer *printer, const Expr *load);
const char *vector_load(Printer *printer, const Expr *load);
/* A vector of f16, as f32. */
const char *widened_halves(Printer *printer, const Expr *halves);
/* NULL unless it is a gather that has a quicker form than a loop over lanes. */
const char *gathered_vector(Printer *printer, const Expr *expr);

/* folds.c: a fold for a single element, or for a vector of columns. */
const char *fold_in_order(Printer *printer, const Expr *fold, bool is_vector);
/* For a single element, by vectors along the innermost loop whose lanes are folded at the end.
 * The fold of the stage's twin is done and named too. */
const char *fold_across_lanes(Printer *printer, const Expr *fold);
/* The vector forms of those two, for a type that has only arrays. */
const char *fold_in_lanes(Printer *printer, const Expr *fold);
const char *fold_across_array(Printer *printer, const Expr *fold);

#endif
