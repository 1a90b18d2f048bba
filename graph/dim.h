/* Integer expressions over named symbols: tensor dimensions, and the backend's index arithmetic.
 *
 * A Dim is a polynomial in canonical form, whose variables are symbols, floor quotients, minima
 * and maxima. Expressions are interned for the life of the process, so a Dim is a plain value:
 * nothing to free, safe to share among threads, and equal expressions have equal bytes. A
 * constant allocates nothing, and a zeroed Dim is 0. Arithmetic saturates instead of overflowing.
 */
#ifndef GRAPH_DIM_H
#define GRAPH_DIM_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct DimSum DimSum;

typedef struct Dim {
    int64_t constant;
    const DimSum *sum; /* the terms that vary, or NULL */
} Dim;

/* Both ends are included. INT64_MIN and INT64_MAX stand for no bound. */
typedef struct Interval {
    int64_t low, high;
} Interval;

static inline Dim dim_of(int64_t value)
{
    return (Dim){ value, NULL };
}

static inline bool dim_is_static(Dim dim)
{
    return dim.sum == NULL;
}

/* True if the two are the same for every value of the symbols; false proves nothing. */
static inline bool dim_equal(Dim a, Dim b)
{
    return a.constant == b.constant && a.sum == b.sum;
}

static inline bool dim_is(Dim dim, int64_t value)
{
    return dim_equal(dim, dim_of(value));
}

static inline int64_t dim_value(Dim dim)
{
    g_assert(dim_is_static(dim));
    return dim.constant;
}

/* A size: a symbol that is at least 0. The name may be any text. */
Dim dim_symbol(const char *name);
/* A symbol known to lie in `range`. Name and range together identify it, but no two symbols of
 * one model may share a name. */
Dim dim_bounded_symbol(const char *name, Interval range);

/* A loop variable in [0, extent). It is never the same as a model's symbol. */
Dim dim_index(const char *name, Dim extent);
/* Whether `dim` is one symbol and nothing more. */
bool dim_is_symbol(Dim dim);
/* Of a dim_is_symbol(). */
const char *dim_symbol_name(Dim symbol);
/* Replaces every symbol at once, but no loop variable, by what `map` gives for it. */
typedef Dim SymbolMap(Dim symbol, void *context);
Dim dim_map_symbols(Dim dim, SymbolMap *map, void *context);

Dim dim_add(Dim a, Dim b);
Dim dim_sub(Dim a, Dim b);
Dim dim_negate(Dim dim);
Dim dim_mul(Dim a, Dim b);
/* Rounds toward minus infinity. Dividing by the constant 0 gives 0, and by a symbol that turns out
 * to be 0, any value. */
Dim dim_div(Dim a, Dim b);
/* These two are for positive `b`. */
Dim dim_ceil_div(Dim a, Dim b);
Dim dim_round_up(Dim a, Dim b);
/* a - b * dim_div(a, b), in that form, so that quotient and remainder recombine by themselves. */
Dim dim_mod(Dim a, Dim b);
Dim dim_min(Dim a, Dim b);
Dim dim_max(Dim a, Dim b);

/* An interval that holds every value of `dim`; not always the tightest. */
Interval dim_range(Dim dim);
/* In these two, `symbol` may also be a loop variable, or one quotient, minimum or maximum. */
bool dim_mentions(Dim dim, Dim symbol);
Dim dim_substitute(Dim dim, Dim symbol, Dim replacement);
/* With 0 for every loop variable. */
Dim dim_at_loop_start(Dim dim);
/* True if `dim` is rest + stride * symbol, where neither part mentions the symbol. */
bool dim_stride(Dim dim, Dim symbol, Dim *stride);
/* How many quotients, minima and maxima evaluating `dim` takes. */
int dim_cost(Dim dim);

/* An order by structure alone, so that it is the same in every process. */
int dim_compare(Dim a, Dim b);

/* A list is a GArray of distinct Dims, and is searched from its start. See also graph/dim_set.h. */
GArray *dim_list_new(void);
bool dim_list_has(const GArray *list, Dim dim);
void dim_list_add(GArray *list, Dim dim);
/* Adds the symbols that `dim` mentions, but no loop variable. */
void dim_collect_symbols(Dim dim, GArray *symbols);
/* The same, as a new list. */
GArray *dim_symbols(Dim dim);
/* A new list of all that dim_substitute() could replace in it. */
GArray *dim_variables(Dim dim);

static inline Dim dim_list_at(const GArray *list, guint position)
{
    return g_array_index(list, Dim, position);
}

/* For people and for dim_parse(): "2*batch + (n - 1)/4", min(a, b), max(a, b). A name that is no
 * identifier goes in single quotes. */
char *dim_to_string(Dim dim);
/* As C, with the functions of kernels/index.h. Each symbol's name must be an int64_t in C. */
char *dim_to_c(Dim dim);
/* Reads what dim_to_string() writes, and `%`. Names become dim_symbol()s, and then what `map` gives
 * for those, unless it is NULL. */
bool dim_parse(const char *text, SymbolMap *map, void *context, Dim *dim, GError **error);

#endif
