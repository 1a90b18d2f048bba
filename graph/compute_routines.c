/* The primitives that routines in kernels/ implement, instantiated for every type. */
#include "graph/compute.h"
#include "graph/each_type.h"
#include "kernels/eliminate.h"
#include "kernels/forest.h"
#include "kernels/fourier.h"
#include "kernels/routines.h"
#include "kernels/small_types.h"
#include "kernels/sort.h"
#include "kernels/suppress.h"
#include "kernels/text.h"

/* Dense operands, and for a scan or a sort their sizes around the axis. */
typedef struct Call {
    const Node *node;
    void *out;
    Tensor *in[MAX_TEXT_OPERANDS]; /* no other routine has more */
    int64_t outer, size, inner;
    bool descending, centred;
    int fault;
} Call;

typedef void Routine(Call *call);

#define SCATTER_ROUTINE(type, T, prefix, id, name) \
    SCATTER_WITH(T, prefix##scatter_##id, prefix##name)
#define REPLACE_ROUTINE(type, T, prefix, id, name) SCATTER_WITH(T, prefix##scatter_##id, REPLACE)
#define SCATTER_WITH(T, name, combine)                                                        \
    DEFINE_SCATTER(name##_typed, T, combine)                                                  \
    static void name(Call *call)                                                              \
    {                                                                                         \
        const int extra = call->in[0]->rank - 2;                                              \
        const int64_t *sizes = call->in[0]->sizes + extra, count = call->in[1]->sizes[extra]; \
        name##_typed(call->out, call->in[0]->data, call->in[1]->data, call->in[2]->data,      \
                     (Range){ 0, extra ? sizes[-1] : 1 }, (Range){ 0, sizes[0] },             \
                     (ScatterSizes){ sizes[0], sizes[1], count, false }, &call->fault);       \
    }
#define SCAN_ROUTINE(type, T, prefix, id, name)                                                    \
    DEFINE_SCAN(prefix##scan_##name, T, prefix##name)                                              \
    static void prefix##scan_##id(Call *call)                                                      \
    {                                                                                              \
        prefix##scan_##name(call->out, call->in[0]->data, (Range){ 0, call->outer * call->inner }, \
                            call->size, call->inner);                                              \
    }
#define SORT_ROUTINE(type, T, prefix, id)                                                   \
    DEFINE_SORT(prefix##sort, T)                                                            \
    static void prefix##sort_##id(Call *call)                                               \
    {                                                                                       \
        prefix##sort(call->out, call->in[0]->data, (Range){ 0, call->outer * call->inner }, \
                     call->size, call->inner, call->size, call->descending);                \
    }

#define EACH_COMBINING_SCATTER(X)        \
    EACH_COMPUTABLE(X, ADD, add)         \
    EACH_COMPUTABLE(X, MUL, mul)         \
    EACH_COMPUTABLE_OR_BOOL(X, MAX, max) \
    EACH_COMPUTABLE_OR_BOOL(X, MIN, min)
#define EACH_SCAN(X) EACH_COMPUTABLE(X, ADD, add) EACH_COMPUTABLE(X, MUL, mul)

EACH_ALL_TYPES(REPLACE_ROUTINE, COPY, copy)
EACH_COMBINING_SCATTER(SCATTER_ROUTINE)
EACH_SCAN(SCAN_ROUTINE)
EACH_COMPUTABLE(SORT_ROUTINE, indices)

static Tensor *run(const Computation *it, Routine *routine)
{
    const Shape *shape = &it->node->out[0]->shape;
    int axis = it->params->axis;
    Call call = {
        .node = it->node,
        .outer = dim_value(shape_product(shape, 0, axis)),
        .size = it->sizes[axis],
        .inner = dim_value(shape_product(shape, axis + 1, it->rank)),
        .descending = it->node->op == IR_SORT && it->params->descending,
        .centred = it->node->op == IR_SUPPRESS && it->params->centred,
    };
    int ready = 0;
    for (; ready < it->node->input_count; ready++) {
        call.in[ready] = tensor_dense(it->in[ready], it->error);
        if (!call.in[ready])
            break;
    }
    Tensor *result = ready == it->node->input_count ? new_result(it) : NULL;
    if (result) {
        call.out = result->data;
        routine(&call);
    }
    for (int i = 0; i < ready; i++)
        tensor_unref(call.in[i]);
    return unless_fault(it, result, call.fault);
}

static void suppress(Call *call)
{
    const int64_t *sizes = call->in[1]->sizes;
    suppress_boxes(call->out, call->in[0]->data, call->in[1]->data, call->in[2]->data,
                   call->in[3]->data, call->in[4]->data, (Range){ 0, sizes[0] * sizes[1] },
                   sizes[1], sizes[2], call->centred);
}

Tensor *compute_suppress(const Computation *it)
{
    return run(it, suppress);
}

static void find(Call *call)
{
    find_true(call->out, call->in[0]->data, call->in[0]->sizes[0], call->size);
}

Tensor *compute_find(const Computation *it)
{
    return run(it, find);
}

DEFINE_ELIMINATE(f32_eliminate, f32)
DEFINE_ELIMINATE(f64_eliminate, f64)

static void eliminate(Call *call)
{
    const Tensor *x = call->in[0];
    Range batch = { 0, x->sizes[0] };
    if (x->type == OM2_F32)
        f32_eliminate(call->out, x->data, batch, x->sizes[2]);
    else
        f64_eliminate(call->out, x->data, batch, x->sizes[2]);
}

Tensor *compute_eliminate(const Computation *it)
{
    return run(it, eliminate);
}

static void fourier(Call *call)
{
    const Tensor *x = call->in[0];
    transform_rows(call->out, x->data, call->in[1]->data, (Range){ 0, x->sizes[0] }, x->sizes[1]);
}

Tensor *compute_fourier(const Computation *it)
{
    return run(it, fourier);
}

static void copy_bits(Call *call)
{
    const Tensor *x = call->in[0];
    memcpy(call->out, x->data, tensor_elements(x) * om2_type_size(x->type));
}

Tensor *compute_bitcast(const Computation *it)
{
    return run(it, copy_bits);
}

static void text(Call *call)
{
    const Params *params = &call->node->params;
    TextCall operands = { .out = call->out, .width = dim_value(params->text.width) };
    for (int i = 0; i < call->node->input_count; i++)
        operands.in[i] = (Items){ call->in[i]->data, tensor_elements(call->in[i]) };
    for (int64_t row = 0; row < operands.in[0].count; row++)
        text_routine_info(params->text.routine)->function(&operands, row);
}

Tensor *compute_text(const Computation *it)
{
    return run(it, text);
}

#define FOREST_ROUTINE(T, name)                                                                   \
    DEFINE_FOREST(T##_walks_##name, T, T##_##name)                                                \
    static void T##_forest_##name(Call *call)                                                     \
    {                                                                                             \
        Tensor **in = call->in;                                                                   \
        ForestSizes sizes = { in[0]->sizes[1], in[2]->sizes[0], in[3]->sizes[0], in[3]->sizes[1], \
                              in[4]->sizes[0] };                                                  \
        T##_walks_##name(call->out, in[0]->data, in[1]->data, in[2]->data, in[3]->data,           \
                         in[4]->data, sizes, 0, in[0]->sizes[0]);                                 \
    }
#define FOREST_ROUTINES(name) FOREST_ROUTINE(f32, name) FOREST_ROUTINE(f64, name)

FOREST_ROUTINES(add)
FOREST_ROUTINES(max)
FOREST_ROUTINES(min)

Tensor *compute_forest(const Computation *it)
{
    static Routine *const routines[FUNCTION_COUNT][2] = {
        [FN_ADD] = { f32_forest_add, f64_forest_add },
        [FN_MAX] = { f32_forest_max, f64_forest_max },
        [FN_MIN] = { f32_forest_min, f64_forest_min },
    };
    return run(it, routines[it->params->function][it->type == OM2_F64]);
}

#define SCATTER_ENTRY(type, T, prefix, id, name) [FN_##id][type] = prefix##scatter_##id,
#define SCAN_ENTRY(type, T, prefix, id, name) [FN_##id][type] = prefix##scan_##id,
#define SORT_ENTRY(type, T, prefix, id) [type] = prefix##sort_##id,

Tensor *compute_scatter(const Computation *it)
{
    static Routine *const routines[FUNCTION_COUNT][OM2_TYPE_COUNT] = { EACH_ALL_TYPES(
        SCATTER_ENTRY, COPY, copy) EACH_COMBINING_SCATTER(SCATTER_ENTRY) };
    return run(it, routines[it->params->function][it->type]);
}

Tensor *compute_scan(const Computation *it)
{
    static Routine *const routines[FUNCTION_COUNT][OM2_TYPE_COUNT] = { EACH_SCAN(SCAN_ENTRY) };
    return run(it, routines[it->params->function][it->type]);
}

Tensor *compute_sort(const Computation *it)
{
    static Routine *const routines[OM2_TYPE_COUNT] = { EACH_COMPUTABLE(SORT_ENTRY, indices) };
    return run(it, routines[it->in[0]->type]);
}
