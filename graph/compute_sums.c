/* The primitives that fold many elements into one: reduce, pool, matmul and conv.
 *
 * Sums are taken in f64, or for integers in u64, which wraps around as every narrower type does.
 */
#include "graph/compute.h"
#include "graph/rows.h"
#include "graph/views.h"
#include "kernels/scalar.h"

/* The operands and the running result, in the type that the work is done in. */
typedef struct Fold {
    Function function;
    Tensor *x, *y, *total;
} Fold;

static Tensor *converted(const Tensor *x, Om2Type type, GError **error)
{
    if (x->type == type)
        return tensor_dense(x, error);
    Tensor *copy = tensor_new(type, x->rank, x->sizes, error);
    if (copy)
        tensor_assign(copy, x);
    return copy;
}

/* Leaves a broadcast as it is. */
static Tensor *converted_compactly(const Tensor *x, Om2Type type, GError **error)
{
    Tensor compact = view_compact(x);
    g_autoptr(Tensor) copy = converted(&compact, type, error);
    if (!copy)
        return NULL;
    Tensor view = view_broadcast(copy, x->rank, x->sizes);
    return tensor_from_view(&view);
}

static Om2Type working_type(Function function, Om2Type type)
{
    if (function != FN_ADD)
        return type;
    return type_in(type, FLOATS) ? OM2_F64 : OM2_U64;
}

static bool start_total(const Computation *it, Fold *fold)
{
    fold->total = tensor_new(fold->x->type, it->rank, it->sizes, it->error);
    double identity = function_identity(fold->function, fold->x->type);
    if (fold->total)
        tensor_assign(fold->total, &(Tensor){ .type = OM2_F64, .data = &identity });
    return fold->total != NULL;
}

static bool fold_begin(const Computation *it, Fold *fold)
{
    *fold = (Fold){ .function = it->params->function };
    fold->x = converted_compactly(it->in[0], working_type(fold->function, it->type), it->error);
    return fold->x && start_total(it, fold);
}

static bool product_begin(const Computation *it, Fold *fold)
{
    *fold = (Fold){ .function = FN_ADD };
    fold->x = converted(it->in[0], working_type(FN_ADD, it->type), it->error);
    fold->y = fold->x ? converted(it->in[1], fold->x->type, it->error) : NULL;
    return fold->y && start_total(it, fold);
}

static Tensor *fold_end(const Computation *it, Fold *fold)
{
    Tensor *result = fold->total ? converted(fold->total, it->type, it->error) : NULL;
    tensor_unref(fold->x);
    tensor_unref(fold->y);
    tensor_unref(fold->total);
    return result;
}

static void combine(const Fold *fold, const Tensor *total, const Tensor *x)
{
    for_each_row(row_function(fold->function, x->type), NULL, 3, (Tensor[]){ *total, *total, *x });
}

Tensor *compute_reduce(const Computation *it)
{
    Fold fold;
    if (fold_begin(it, &fold)) {
        Tensor total = view_broadcast(fold.total, it->rank, fold.x->sizes);
        combine(&fold, &total, fold.x);
    }
    return fold_end(it, &fold);
}

static int64_t window_taps(const Window *window)
{
    Dim taps = dim_of(1);
    for (int axis = 0; axis < window->rank; axis++)
        taps = dim_mul(taps, dim_of(window->axes[axis].size));
    return dim_value(taps);
}

/* Narrows `total` to the outputs for which position `tap` of the window falls inside the input,
 * and `x` to the elements on which it falls. */
static void narrow_to_tap(const Window *window, int64_t tap, Tensor *total, Tensor *x)
{
    for (int axis = window->rank; axis >= 1; axis--) {
        const WindowAxis *along = &window->axes[axis - 1];
        int64_t offset = tap % along->size * along->dilation - dim_value(along->pad_before);
        int64_t first = MAX(0, -floor_div(offset, along->stride));
        int64_t end =
            MIN(total->sizes[axis], floor_div(x->sizes[axis] - 1 - offset, along->stride) + 1);
        int64_t count = MAX(0, end - first);
        *total = view_slice(total, axis, first, count, 1);
        *x = view_slice(x, axis, count ? first * along->stride + offset : 0, count, along->stride);
        tap /= along->size;
    }
}

Tensor *compute_pool(const Computation *it)
{
    Fold fold;
    int64_t taps = fold_begin(it, &fold) ? window_taps(&it->params->window) : 0;
    for (int64_t tap = 0; tap < taps; tap++) {
        Tensor total = *fold.total, x = *fold.x;
        narrow_to_tap(&it->params->window, tap, &total, &x);
        combine(&fold, &total, &x);
    }
    return fold_end(it, &fold);
}

/* total[groups, width] += x[groups, depth] times y[depth, groups, width], group by group. */
typedef struct Product {
    int64_t groups, depth, width;
} Product;

/* Each element of the row is where a total, an x and a y start. The loop over four columns is
 * there for the compiler to vectorise. */
#define DEFINE_PRODUCT_ROW(T)                                                                     \
    static inline void T##_add_scaled(T total[restrict], T x, const T y[restrict], int64_t width) \
    {                                                                                             \
        int64_t n = 0;                                                                            \
        for (; n + 4 <= width; n += 4) {                                                          \
            for (int64_t lane = 0; lane < 4; lane++)                                              \
                total[n + lane] += x * y[n + lane];                                               \
        }                                                                                         \
        for (; n < width; n++)                                                                    \
            total[n] += x * y[n];                                                                 \
    }                                                                                             \
    static void T##_product_row(Row *row)                                                         \
    {                                                                                             \
        const Product p = *(const Product *)row->context;                                         \
        for (int64_t i = 0; i < row->count; i++) {                                                \
            const T *x = (T *)row->data[1] + i * row->strides[1];                                 \
            const T *y = (T *)row->data[2] + i * row->strides[2];                                 \
            for (int64_t group = 0; group < p.groups; group++) {                                  \
                for (int64_t k = 0; k < p.depth; k++)                                             \
                    T##_add_scaled((T *)row->data[0] + i * row->strides[0] + group * p.width,     \
                                   x[group * p.depth + k], y + (k * p.groups + group) * p.width,  \
                                   p.width);                                                      \
            }                                                                                     \
        }                                                                                         \
    }
DEFINE_PRODUCT_ROW(f64)
DEFINE_PRODUCT_ROW(u64)

/* Adds to each innermost vector of `total` that of `x` times a matrix of `y`. */
static void add_products(const Tensor *total, const Tensor *x, const Tensor *y, int64_t groups)
{
    int last = total->rank - 1;
    Product product = { groups, x->sizes[last] / groups, total->sizes[last] / groups };
    if (product.depth == 0)
        return;
    Tensor starts[] = { *total, *x, *y };
    starts[2].sizes[last - 1] = 1;
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
        starts[i] = view_broadcast(&starts[i], last, total->sizes);
    for_each_row(total->type == OM2_F64 ? f64_product_row : u64_product_row, &product, 3, starts);
}

Tensor *compute_matmul(const Computation *it)
{
    Fold fold;
    if (product_begin(it, &fold))
        add_products(fold.total, fold.x, fold.y, 1);
    return fold_end(it, &fold);
}

Tensor *compute_conv(const Computation *it)
{
    const Window *window = &it->params->window;
    Fold fold;
    int64_t taps = product_begin(it, &fold) ? window_taps(window) : 0;
    for (int64_t tap = 0; tap < taps; tap++) {
        Tensor total = *fold.total, x = *fold.x, weights = *fold.y;
        narrow_to_tap(window, tap, &total, &x);
        int64_t rest = tap;
        for (int axis = window->rank - 1; axis >= 0; rest /= window->axes[axis--].size)
            weights = view_slice(&weights, axis, rest % window->axes[axis].size, 1, 1);
        add_products(&total, &x, &weights, it->params->groups);
    }
    return fold_end(it, &fold);
}
