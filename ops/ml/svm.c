/* The support vector machines of ai.onnx.ml. */
#include "ops/compose.h"
#include "ops/loop.h"
#include "ops/ml/prediction.h"

/* Between each row and each of the vectors in attribute `name`. */
static Value *kernel_values(const Call *op, const char *name, Dim count)
{
    enum { LINEAR, POLYNOMIAL, RADIAL };
    enum { GAMMA, OFFSET, DEGREE, PARAMETERS };
    Builder *b = op->b;
    int kernel = op_choice(op, "kernel_type", "LINEAR POLY RBF SIGMOID");
    FloatList given = op_floats(op, "kernel_params");
    bool has_parameters =
        given.count > 0 && op_require_count(op, "kernel_params", given.count, PARAMETERS);
    const double *parameters = has_parameters ? given.items : op_new(op, double, PARAMETERS);
    Value *x = op_features(op), *vectors = op_vectors(op, name, x, count);
    if (kernel == RADIAL)
        return ir_unary(b, FN_EXP, times(b, squared_distances(b, x, vectors), -parameters[GAMMA]));
    Value *products = ir_matmul(b, x, vectors);
    if (kernel == LINEAR)
        return products;
    products = plus(b, times(b, products, parameters[GAMMA]), parameters[OFFSET]);
    return kernel == POLYNOMIAL ? power(b, products, parameters[DEGREE])
                                : ir_unary(b, FN_TANH, products);
}

/* Without support vectors, the coefficients are those of a linear model. */
static Value *primal_scores(const Call *op, Dim count)
{
    Value *x = op_features(op);
    return ir_matmul(op->b, x, op_vectors(op, "coefficients", x, count));
}

static Value *plus_rho(const Call *op, Value *scores)
{
    Dim count = op_numbers(op, "rho").count == 1 ? dim_of(1) : size_of(scores, 1);
    return ir_add(op->b, scores, op_coefficients(op, "rho", scores->type, SHAPE(count)));
}

static Value *lower_svm_regressor(Builder *b, const Call *op)
{
    Value *y = NULL;
    if (op_int(op, "n_supports", 0) == 0) {
        y = primal_scores(op, dim_of(1));
    } else {
        Dim count = dim_of(op_count(op, "n_supports", 0));
        y = kernel_values(op, "support_vectors", count);
        y = ir_matmul(b, y, op_coefficients(op, "coefficients", y->type, SHAPE(count, dim_of(1))));
    }
    y = plus_rho(op, y);
    if (op_flag(op, "one_class", false))
        y = ir_where(b, ir_less(b, like(b, y, 0), y), like(b, y, 1), like(b, y, -1));
    return op_final_scores(op, y);
}

/* Each pair of classes has a machine of its own. */
typedef struct Pairs {
    Value *first, *second; /* the classes of each, in order */
    Value *numbers;        /* [classes, classes]: the pair of any two */
} Pairs;

static Pairs list_pairs(const Call *op, int64_t classes)
{
    int64_t count = 0, *first = op_new(op, int64_t, classes * classes);
    int64_t *second = op_new(op, int64_t, classes * classes),
            *numbers = op_new(op, int64_t, classes * classes);
    for (int64_t i = 0; i < classes; i++) {
        for (int64_t j = i + 1; j < classes; j++) {
            first[count] = i;
            second[count] = j;
            numbers[i * classes + j] = numbers[j * classes + i] = count++;
        }
    }
    Builder *b = op->b;
    return (Pairs){ ir_ints(b, count, first), ir_ints(b, count, second),
                    split_axis(b, ir_ints(b, classes * classes, numbers), 0, dim_of(classes),
                               dim_of(classes)) };
}

/* The vectors are grouped by class, and each has a coefficient for every other class. */
static Value *pair_margins(const Call *op, const Pairs *pairs, DimList counts)
{
    Builder *b = op->b;
    Value **shares = op_new(op, Value *, counts.count);
    Dim all = dim_of(0), start = dim_of(0), others = dim_of(counts.count - 1);
    for (int i = 0; i < counts.count; i++) {
        op_require_at_least(op, counts.items[i], dim_of(0), "a count cannot be negative");
        all = dim_add(all, counts.items[i]);
    }
    Value *kernels = kernel_values(op, "support_vectors", all);
    Value *weights = ir_transpose(
        b, op_coefficients(op, "coefficients", kernels->type, SHAPE(others, all)), PERM(1, 0));
    for (int i = 0; i < counts.count; i++) {
        shares[i] = ir_matmul(b, slice_of(b, kernels, 1, start, counts.items[i]),
                              slice_of(b, weights, 0, start, counts.items[i]));
        start = dim_add(start, counts.items[i]);
    }
    Value *table = ir_concat(b, counts.count, shares, 1), *width = ir_dim(b, others);
    Value *of_first = plus(b, ir_add(b, ir_mul(b, pairs->first, width), pairs->second), -1);
    Value *of_second = ir_add(b, ir_mul(b, pairs->second, width), pairs->first);
    return plus_rho(op,
                    ir_add(b, ir_gather(b, table, of_first, 1), ir_gather(b, table, of_second, 1)));
}

/* From the first class's share of each pair to [rows, classes, opponents], with a zero diagonal. */
static Value *shares_by_class(Builder *b, const Pairs *pairs, Value *shares)
{
    Value *table = ir_gather(b, shares, pairs->numbers, 1);
    Value *own = positions_along(b, &table->shape, 1),
          *other = positions_along(b, &table->shape, 2);
    Value *rest = ir_where(b, ir_equal(b, own, other), like(b, table, 0),
                           ir_sub(b, like(b, table, 1), table));
    return ir_where(b, ir_less(b, own, other), table, rest);
}

/* A turn improves the probability of one class. As in LIBSVM, whose results models expect, a row
 * stops at the start of a sweep once it is roughly right. */
static void improve_probability(Body *body, Turn *turn, const void *context)
{
    const double tolerance = 0.005;
    Builder *b = body->op.b;
    Value *q = body_pass(body, (Value *)context), *p = turn->carried[0];
    Dim classes = size_of(p, 1);
    Value *t = insert_axis(b, ir_binary(b, FN_REM, turn->number, ir_dim(b, classes)), 0);
    Value *qp = fold_axis(b, FN_ADD, ir_mul(b, q, insert_axis(b, p, 1)), 2);
    Value *errors = ir_sub(b, ir_reduce(b, FN_ADD, ir_mul(b, p, qp), AXIS_BIT(1)), qp);
    Value *worst = ir_reduce(b, FN_MAX, ir_unary(b, FN_ABS, errors), AXIS_BIT(1));
    Value *is_rough =
        ir_binary(b, FN_LESS_EQUAL, like(b, p, tolerance / (double)dim_value(classes)), worst);
    Value *is_active = turn->results[1] =
        ir_where(b, ir_cast(b, t, OM2_BOOL), turn->carried[1], is_rough);

    Value *diagonal = merge_axes(b, ir_gather(b, ir_gather(b, q, t, 1), t, 2), 1, 3);
    Value *step = ir_div(b, ir_gather(b, errors, t, 1), diagonal), *zero = like(b, p, 0);
    step = ir_where(b, is_active, step, zero);
    p = ir_add(b, p, ir_where(b, ir_equal(b, positions_along(b, &p->shape, 1), t), step, zero));
    turn->results[0] = ir_div(b, p, plus(b, step, 1));
    turn->continues = largest_of(b, is_active);
}

/* Platt's scaling for each pair, and then Wu, Lin and Weng's second way to couple them. */
static Value *class_probabilities(const Call *op, const Pairs *pairs, Value *margins)
{
    enum { MAX_SWEEPS = 100 };
    const double least = 1e-7;
    Builder *b = op->b;
    Dim rows = size_of(margins, 0), classes = size_of(pairs->numbers, 0);
    Value *x =
        ir_mul(b, margins, op_coefficients(op, "prob_a", margins->type, &pairs->first->shape));
    x = ir_add(b, x, op_coefficients(op, "prob_b", margins->type, &pairs->first->shape));
    x = ir_unary(b, FN_SIGMOID, ir_unary(b, FN_NEG, x));
    Value *r = shares_by_class(b, pairs, clamp(b, x, like(b, x, least), like(b, x, 1 - least)));
    Value *turned = ir_transpose(b, r, PERM(0, 2, 1));
    Value *is_diagonal =
        ir_equal(b, positions_along(b, &r->shape, 1), positions_along(b, &r->shape, 2));
    Value *q =
        ir_where(b, is_diagonal, ir_reduce(b, FN_ADD, ir_mul(b, turned, turned), AXIS_BIT(2)),
                 ir_unary(b, FN_NEG, ir_mul(b, r, turned)));
    Value *results[2],
        *initial[] = { filled(b, x->type, 1 / (double)dim_value(classes), SHAPE(rows, classes)),
                       filled(b, OM2_BOOL, 1, SHAPE(rows, dim_of(1))) };
    Loop loop = { ir_dim(b, dim_mul(classes, dim_of(MAX_SWEEPS))), .carried = 2, .initial = initial,
                  .turn = improve_probability, .context = q };
    return op_loop(op, &loop, results) ? results[0] : x;
}

static Value *lower_svm_classifier(Builder *b, const Call *op)
{
    enum { MAX_CLASSES = 1 << 12 };
    Value *labels = op_labels(op, "classlabels_ints");
    int64_t classes = dim_value(size_of(labels, 0));
    DimList counts = op_dims(op, "vectors_per_class");
    if (counts.count == 0) {
        Value *scores = plus_rho(op, primal_scores(op, dim_of(classes)));
        op->out[1] = op_final_scores(op, scores);
        return best_labels(b, labels, scores);
    }
    if (classes < 2 || classes > MAX_CLASSES)
        return op_unsupported(op, "needs from 2 to %d classes", MAX_CLASSES);
    if (!op_require_count(op, "vectors_per_class", counts.count, (int)classes))
        return NULL;
    Pairs pairs = list_pairs(op, classes);
    Value *margins = pair_margins(op, &pairs, counts);
    if (op_numbers(op, "prob_a").count > 0)
        op->out[1] = op_final_scores(op, class_probabilities(op, &pairs, margins));
    else
        op->out[1] = op_final_scores(op, classes == 2 ? both_margins(b, margins) : margins);
    Value *wins = ir_cast(b, ir_less(b, like(b, margins, 0), margins), OM2_F32);
    return best_labels(b, labels, fold_axis(b, FN_ADD, shares_by_class(b, &pairs, wins), 2));
}

#define SVM_ATTRS "coefficients kernel_params? kernel_type? post_transform? rho? support_vectors? "

const OpDef svm_ops[] = {
    { "SVMClassifier", 1, FEATURE_TYPES, "X[1..2]", lower_svm_classifier,
      LABEL_ATTRS SVM_ATTRS "prob_a? prob_b? vectors_per_class?", .outputs = "Y Z" },
    { "SVMRegressor", 1, FEATURE_TYPES, "X[1..2]", lower_svm_regressor,
      .attrs = SVM_ATTRS "n_supports? one_class?" },
    { 0 },
};
