/* Makes primitives, checks their operands and gives their results a type and a shape.
 *
 * The first failure sticks in the builder. From then on every call returns a harmless placeholder
 * (a rank 0 f32), never NULL, so a lowering is written straight through and its caller checks
 * once. Axes are never negative here. A view that would change nothing returns its operand.
 *
 * Whatever keeps accesses in bounds is proved, or becomes a guard of the graph being built.
 *
 * Two dimensions that meet in a broadcast and might differ are assumed equal, by a guard with
 * is_assumption set. In a graph that broadcasts_either_way they need only be equal or 1, and each
 * operand gets a broadcast node: there, element i of a symbolic dimension d that differs from the
 * result's reads element i * min(d - 1, 1).
 */
#ifndef GRAPH_BUILDER_H
#define GRAPH_BUILDER_H

#include "graph/graph.h"

typedef struct Builder {
    Graph *graph;
    Origin origin; /* of the nodes being made, and named in errors */
    GError *error;
} Builder;

/* Records a failure at b->origin, unless there is one already. Returns the placeholder. */
Value *ir_fail(Builder *b, CompileError code, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Moves the failure, if any, to `error`. True if there was none. */
bool builder_finish(Builder *b, GError **error);
/* False if the two cannot be equal. If that depends on symbols, adds a guard and returns true. */
bool ir_require_equal(Builder *b, Dim x, Dim y);
/* False if it cannot hold. If that depends on symbols, adds a guard and returns true. */
bool ir_require_at_least(Builder *b, Dim x, Dim least);
/* The same two, with a `reason` for the error at run time: "k must not exceed the axis". */
bool ir_guard_equal(Builder *b, Dim x, Dim y, const char *reason);
bool ir_guard_at_least(Builder *b, Dim x, Dim least, const char *reason);

/* Any primitive, with its operands exactly as given. NULL on failure. */
Node *ir_node(Builder *b, Op op, const Params *params, int input_count, Value *const *in);

/* Sources. */
Value *ir_constant(Builder *b, const Tensor *tensor);
Value *ir_scalar(Builder *b, Om2Type type, double value);
Value *ir_int_scalar(Builder *b, Om2Type type, int64_t value);
/* An i64 vector. */
Value *ir_ints(Builder *b, int64_t count, const int64_t *values);
/* The dimensions of `shape` as an i64 vector: a constant, unless one is symbolic. */
Value *ir_dims(Builder *b, const Shape *shape);
/* One dimension as an i64 scalar. */
Value *ir_dim(Builder *b, Dim dim);
/* The i64 vector 0, 1, ..., count - 1. */
Value *ir_iota(Builder *b, Dim count);
/* What `function` (add, mul, max or min) gives for no elements. */
Value *ir_identity_of(Builder *b, Function function, Om2Type type);

/* Elementwise. These broadcast as NumPy does. In the node, an operand has rank 0 or the result's
 * rank, and each of its dimensions is the result's or the constant 1. */
Value *ir_unary(Builder *b, Function function, Value *x);
Value *ir_binary(Builder *b, Function function, Value *x, Value *y);
Value *ir_where(Builder *b, Value *condition, Value *if_true, Value *if_false);
/* Returns `x` if it has that type already. Floats truncate and saturate on the way to integers.
 * A small type is reached in the steps that cast_step() gives. */
Value *ir_cast(Builder *b, Value *x, Om2Type type);
/* The shape to which NumPy broadcasts the two. Fails if they do not fit. */
Shape ir_broadcast_shapes(Builder *b, const Shape *x, const Shape *y);

#define IR_BINARY_SHORTHAND(name, function)                        \
    static inline Value *ir_##name(Builder *b, Value *x, Value *y) \
    {                                                              \
        return ir_binary(b, function, x, y);                       \
    }
IR_BINARY_SHORTHAND(add, FN_ADD)
IR_BINARY_SHORTHAND(sub, FN_SUB)
IR_BINARY_SHORTHAND(mul, FN_MUL)
IR_BINARY_SHORTHAND(div, FN_DIV)
IR_BINARY_SHORTHAND(max, FN_MAX)
IR_BINARY_SHORTHAND(min, FN_MIN)
IR_BINARY_SHORTHAND(equal, FN_EQUAL)
IR_BINARY_SHORTHAND(less, FN_LESS)

/* Views. */
Value *ir_reshape(Builder *b, Value *x, const Shape *shape);
Value *ir_transpose(Builder *b, Value *x, const Perm *perm);
/* Elements start, start + step, ... of `axis`: `size` of them, all in range. */
Value *ir_slice(Builder *b, Value *x, int axis, Dim start, Dim size, int64_t step);
/* Repeats dimensions of 1. In the node the ranks are equal; this adds leading axes first. */
Value *ir_broadcast(Builder *b, Value *x, const Shape *shape);

/* Adds `before` and `after` (at least 0) copies of the rank 0 `fill` along `axis`. */
Value *ir_pad(Builder *b, Value *x, Value *fill, int axis, Dim before, Dim after);
Value *ir_concat(Builder *b, int count, Value *const *parts, int axis);
/* Replaces `axis` by the axes of the i64 `indices`. Negative indices count from the end, and one
 * that is out of range is a fault. */
Value *ir_gather(Builder *b, Value *x, Value *indices, int axis);
/* A copy of x[n, m] in which, for each i in order, row indices[i] becomes function(that row,
 * updates[i]). FN_COPY replaces it; add, mul, max and min combine. Indices are as for gather.
 * All three may have one more axis in front, of separate scatters. */
Value *ir_scatter(Builder *b, Function function, Value *x, Value *indices, Value *updates);

/* Folds `axes` with add, mul, max or min, in any order, and leaves them with size 1. */
Value *ir_reduce(Builder *b, Function function, Value *x, AxisSet axes);
/* Running sums or products along `axis`, each including its own element. */
Value *ir_scan(Builder *b, Function function, Value *x, int axis);
/* The i64 indices that sort `axis`. Stable in both directions; NaN is the largest value. */
Value *ir_sort(Builder *b, Value *x, int axis, bool descending);
/* Folds each window of x[batch, spatial..., channels] with add or max. Padding is skipped. */
Value *ir_pool(Builder *b, Function function, Value *x, const Window *window);

/* x[..., m, k] times y[..., k, n], of one type. The ranks are equal and at least 2, and leading
 * dimensions broadcast as in an elementwise node; this aligns ranks as NumPy does. */
Value *ir_matmul(Builder *b, Value *x, Value *y);
/* x[batch, spatial..., channels] with weights[window..., channels / groups, filters] gives
 * [batch, spatial..., filters]. Padding is zeros, which a kernel may skip, so a weight that is not
 * finite need not spoil a sum in which it meets only those. */
Value *ir_conv(Builder *b, Value *x, Value *weights, const Window *window, int64_t groups);

/* Runs `body` once for each position along axis 0 of the sequences (there is at least one).
 *
 * `in` holds the initial states, the sequences, and then values that stay the same. The body reads
 * nothing else from outside: it takes the current states, each sequence's current element (without
 * axis 0) and those values, and gives the next states. Output i is the history of state i,
 * [steps + 1, ...], starting with the initial one. NULL on failure. */
Node *ir_recurrence(Builder *b, Graph *body, int states, int sequences, int input_count,
                    Value *const *in);

/* Greedy non-maximum suppression. boxes f32[batch, n, 4] hold two opposite corners (y1, x1, y2,
 * x2), or if `centred` a centre and a size; scores f32 and eligible bool are [batch, classes, n];
 * limit is an i64 scalar and overlap an f32 scalar. Gives i64[batch, classes, n]: the boxes that
 * are kept, from best to worst, and then -1. Entries from `limit` on hold anything. */
Value *ir_suppress(Builder *b, Value *boxes, Value *scores, Value *eligible, Value *limit,
                   Value *overlap, bool centred);
/* The first `count` positions at which a bool vector is true, as i64, filled up with zeros. */
Value *ir_find(Builder *b, Value *mask, Dim count);
/* Gaussian elimination of the matrices x[batch, n, n], of f32 or f64. Gives [batch, more than n,
 * n] with the pivots on each diagonal, negated where rows were exchanged, and anything elsewhere.
 */
Value *ir_eliminate(Builder *b, Value *x);
/* The Fourier transforms of the complex rows x f64[rows, n, 2], given the powers roots f64[n, 2] of
 * an nth root of unity. Gives [rows, 2 * n, 2], in which the second half of a row holds anything.
 */
Value *ir_fourier(Builder *b, Value *x, Value *roots);

/* The same bits as another type of the same width, other than bool. */
Value *ir_bitcast(Builder *b, Value *x, Om2Type type);

/* Runs a routine for each element of in[0]. It takes its operands as flat vectors. The result has
 * the shape of in[0], and one more axis if the routine gives more than one element for each. */
Value *ir_text(Builder *b, TextRoutine routine, Value *const *in);
/* The same where the caller chooses the `width` of that axis. A writer gives just u8[width]. */
Value *ir_text_rows(Builder *b, TextRoutine routine, Dim width, Value *const *in);

/* Takes each row of x[rows, features] (f32 or f64) down each decision tree. Its result is
 * start[targets], combined by add, max or min with the scores[leaves, width] of the leaves reached.
 *
 * `nodes` is an i32 constant whose rows are numbered from -leaves. A row from 0 on holds two
 * earlier rows, a feature and the bits of a threshold, and leads to the first if feature <=
 * threshold. A leaf holds its own number twice, 0, and the first target that it scores. `roots` is
 * a constant i32 vector of rows. */
Value *ir_forest(Builder *b, Function function, Value *x, Value *nodes, Value *roots, Value *scores,
                 Value *start);

/* The value of the i64 scalar `x`, as a dimension. If evaluate_dims() knows it, that; otherwise a
 * fresh symbol that an IR_MEASURE node defines (its one result is `x` again). The run fails if the
 * value is outside `range`, which for a fresh symbol is that symbol's own range. */
Dim ir_measure(Builder *b, Value *x, Interval range);
/* A fresh symbol that stands for `size`, to keep an expression over many inputs from being spelled
 * out at each use. It is a measure of what is known, which the backend turns into an assignment.
 * Gives `size` itself unless the graph may_name_sizes. */
Dim ir_name_size(Builder *b, Dim size);
/* A concat names a length that has more. */
enum { MAX_SYMBOLS_IN_SIZE = 8 };
/* A size, for a loop body's changing input. */
Dim ir_fresh_symbol(Builder *b);

/* A graph for a branch or a loop body, nested in b's: same options, same source of fresh names. */
Graph *ir_new_body(Builder *b, const char *name);
/* `value` of an enclosing graph, rebuilt in b's graph, if it is a constant (recipes stay recipes)
 * or evaluate_dims() knows it. Otherwise NULL, and it must be passed in as an operand. */
Value *ir_import(Builder *b, const Value *value);

/* in[0] is a bool scalar; both branches take in[1..] as their inputs and read nothing else. Their
 * outputs agree in type and rank. A result's dimension is the branches' if they agree and it
 * mentions no symbol defined inside; otherwise a fresh symbol. NULL on failure. */
Node *ir_if(Builder *b, Graph *then_branch, Graph *else_branch, int input_count, Value *const *in);

/* `in` holds the condition (a bool scalar), the carried values, and then values that stay the same.
 *
 * The body takes in[1..] and gives the next condition, the next carried values, and values to
 * stack. Each dimension of a carried input of the body is either the operand's own (the next value
 * is then guarded to keep it) or a symbol from ir_fresh_symbol(), used for that dimension alone,
 * which this node binds before each turn.
 *
 * The results are the final carried values, with a fresh symbol for each dimension that changes,
 * and then each stack, [turns, ...]. `turns` is one fresh symbol. Each other dimension is the
 * body's, or a fresh symbol if that mentions one defined by the loop or inside it: it must be the
 * same in every turn, and is 0 if there are none. NULL on failure. */
Node *ir_while(Builder *b, Graph *body, int carried, int input_count, Value *const *in);

#endif
