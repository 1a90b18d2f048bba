/* The types and shapes of a custom node's results.
 *
 * An operator infers with plain numbers, so each open size is shown to it as a negative token. It
 * is asked twice, with different tokens. A size that follows a token both times is that dimension,
 * one that stays put is static, and any other was computed from them: that one is asked for again
 * in each run, and measured. The runtime also confirms the first two kinds against real sizes.
 */
#include "ops/custom.h"

#include "graph/invoke.h"
#include "graph/symbols.h"

enum { ROUNDS = 2 };

typedef struct Tokens {
    GArray *sizes; /* Dim */
    int round;
    bool are_alike; /* for an operator that needs sizes to be equal which we cannot prove are */
} Tokens;

/* Small enough that products of a few do not overflow. */
static int64_t token_at(int round, guint position)
{
    return round == 0 ? -(1009 + 37 * (int64_t)position) : -(2003 + 59 * (int64_t)position);
}

static int64_t token_for(Dim size, void *context)
{
    Tokens *tokens = context;
    dim_list_add(tokens->sizes, size);
    guint position = 0;
    while (!tokens->are_alike && !dim_equal(g_array_index(tokens->sizes, Dim, position), size))
        position++;
    return token_at(tokens->round, position);
}

/* OM2_OP_OPEN if it cannot be told. */
static Dim read_size(const Tokens *tokens, int64_t first, int64_t second)
{
    for (guint i = 0; i < tokens->sizes->len && !tokens->are_alike; i++) {
        if (first == token_at(0, i) && second == token_at(1, i))
            return g_array_index(tokens->sizes, Dim, i);
    }
    return dim_of(first == second && first >= 0 ? first : OM2_OP_OPEN);
}

static bool ask_twice(Builder *b, const CustomCall *call, const NodeUsage *usage, bool are_alike,
                      CustomResult *results, GError **error)
{
    g_autoptr(GArray) sizes = dim_list_new();
    g_autofree Inferred *answers = g_new0(Inferred, ROUNDS * usage->output_count);
    Tokens tokens = { sizes, 0, are_alike };
    for (; tokens.round < ROUNDS && (tokens.round == 0 || sizes->len > 0); tokens.round++) {
        if (!invoke_infer(call, b->origin.name, usage->in, token_for, &tokens, usage->output_count,
                          answers + tokens.round * usage->output_count, error))
            return false;
    }
    for (int i = 0; i < usage->output_count; i++) {
        const Inferred *first = &answers[i];
        const Inferred *second = first + (tokens.round - 1) * usage->output_count;
        if (first->type != second->type || first->rank != second->rank)
            return compile_error(error, COMPILE_ERROR_SHAPE,
                                 "the type or rank of output %d depends on an open size\n"
                                 "  hint: fix the sizes with --input_shape",
                                 i);
        results[i] = (CustomResult){ first->type, { .rank = first->rank } };
        for (int axis = 0; axis < first->rank; axis++)
            results[i].shape.dims[axis] =
                read_size(&tokens, first->shape[axis], second->shape[axis]);
    }
    return true;
}

static bool ask_operator(Builder *b, const CustomCall *call, const NodeUsage *usage,
                         CustomResult *results)
{
    bool is_static = true;
    for (int i = 0; i < usage->input_count; i++)
        is_static &= !usage->in[i] || shape_is_static(&usage->in[i]->shape);
    g_autoptr(GError) error = NULL;
    if (ask_twice(b, call, usage, false, results, &error) ||
        (!is_static && ask_twice(b, call, usage, true, results, NULL)))
        return true;
    ir_fail(b, error->code, "%s%s", error->message,
            is_static || strstr(error->message, "hint: ")
                ? ""
                : "\n  hint: infer sees an open size as a negative number; --input_shape fixes it");
    return false;
}

static bool has_open_size(const CustomResult *results, int count)
{
    bool is_open = false;
    for (int i = 0; i < count; i++) {
        for (int axis = 0; axis < results[i].shape.rank; axis++)
            is_open |= dim_is(results[i].shape.dims[axis], OM2_OP_OPEN);
    }
    return is_open;
}

/* Adds a node that infers while the model runs, and takes the open sizes from it. */
static void measure_results(Builder *b, const CustomCall *call, const NodeUsage *usage,
                            CustomResult *results)
{
    int64_t total = 0;
    for (int i = 0; i < usage->output_count; i++)
        total += results[i].shape.rank;
    Kernels kernels = { 0 };
    kernels.of[call->inferrer->def->backend] = call->inferrer;
    g_autoptr(CustomCall) query = custom_call_new(&kernels, call->inferrer, usage);
    query->queried_outputs = usage->output_count;
    g_array_append_vals(query->results, &(CustomResult){ OM2_I64, shape_of(1, &total) }, 1);
    const Node *node = ir_custom(b, query, usage->in);
    for (int i = 0, next = 0; node && i < usage->output_count; i++) {
        for (int axis = 0; axis < results[i].shape.rank; axis++) {
            Value *entry = ir_slice(b, node->out[0], 0, dim_of(next++), dim_of(1), 1);
            Dim size = ir_measure(b, ir_reshape(b, entry, &(Shape){ .rank = 0 }),
                                  (Interval){ 0, INT64_MAX });
            Dim *planned = &results[i].shape.dims[axis];
            if (dim_is(*planned, OM2_OP_OPEN))
                *planned = size;
            else
                ir_guard_equal(b, size, *planned, "infer must keep to the sizes that it gave");
        }
    }
}

static const Value *first_input(const NodeUsage *usage)
{
    for (int i = 0; i < usage->input_count; i++) {
        if (usage->in[i])
            return usage->in[i];
    }
    return NULL;
}

static bool require_one_shape(Builder *b, const NodeUsage *usage, const Shape *shape)
{
    for (int i = 0; i < usage->input_count; i++) {
        const Shape *other = usage->in[i] ? &usage->in[i]->shape : shape;
        bool same = other->rank == shape->rank;
        for (int axis = 0; same && axis < shape->rank; axis++)
            same = ir_guard_equal(b, other->dims[axis], shape->dims[axis],
                                  "its inputs must have one shape");
        if (!same) {
            ir_fail(b, COMPILE_ERROR_SHAPE,
                    "its inputs have the shapes %s and %s\n"
                    "  hint: an operator without infer is elementwise, and does not broadcast",
                    shown_shape(shape), shown_shape(other));
            return false;
        }
    }
    return true;
}

static bool assume_elementwise(Builder *b, const CustomCall *call, const NodeUsage *usage,
                               CustomResult *results)
{
    const Value *first = first_input(usage);
    if (!first) {
        ir_fail(b, COMPILE_ERROR_SHAPE,
                "it has no input to take its shape from\n  hint: give its operator infer");
        return false;
    }
    for (int i = 0; i < usage->output_count; i++) {
        TypeSet types = prototype_output_types(&call->op->prototype, usage, i);
        bool is_one = (types & (types - 1)) == 0;
        results[i] =
            (CustomResult){ is_one ? (Om2Type)__builtin_ctz(types) : first->type, first->shape };
    }
    return require_one_shape(b, usage, &first->shape);
}

void infer_results(Builder *b, CustomCall *call, const NodeUsage *usage)
{
    g_autofree CustomResult *results = g_new0(CustomResult, usage->output_count);
    if (!(call->inferrer ? ask_operator : assume_elementwise)(b, call, usage, results))
        return;
    for (int i = 0; i < usage->output_count; i++) {
        TypeSet types = prototype_output_types(&call->op->prototype, usage, i);
        if (!type_in(results[i].type, types))
            ir_fail(
                b, COMPILE_ERROR_SHAPE,
                "output %d would have type %s, but the prototype allows %s\n"
                "  hint: correct the operator's infer, or list the output's types after its name",
                i, om2_type_name(results[i].type), type_set_text(types));
    }
    if (call->inferrer && has_open_size(results, usage->output_count))
        measure_results(b, call, usage, results);
    g_array_append_vals(call->results, results, usage->output_count);
}

/* False only if the two are certain to differ. */
static bool may_agree(const CustomResult *inferred, const Value *value)
{
    bool agree = inferred->type == value->type && inferred->shape.rank == value->shape.rank;
    for (int axis = 0; agree && axis < value->shape.rank; axis++) {
        Dim size = inferred->shape.dims[axis], difference = dim_sub(size, value->shape.dims[axis]);
        agree = dim_is(size, OM2_OP_OPEN) || !dim_is_static(difference) || dim_is(difference, 0);
    }
    return agree;
}

bool adopt_results(Builder *b, CustomCall *call, const NodeUsage *usage, Value *const *built_in)
{
    g_autofree CustomResult *inferred = g_new0(CustomResult, usage->output_count);
    /* An operator declines a built-in's node by failing to infer it. */
    bool fits = !call->inferrer || ask_twice(b, call, usage, false, inferred, NULL);
    for (int i = 0; !call->inferrer && i < usage->input_count; i++)
        fits &= !usage->in[i] || shape_equal(&usage->in[i]->shape, &built_in[0]->shape);
    for (int i = 0; fits && i < usage->output_count; i++) {
        const Value *value = built_in[i];
        fits = type_in(value->type, prototype_output_types(&call->op->prototype, usage, i)) &&
               (call->inferrer ? may_agree(&inferred[i], value)
                               : shape_equal(&value->shape, &built_in[0]->shape));
        g_array_append_vals(call->results, &(CustomResult){ value->type, value->shape }, 1);
    }
    return fits;
}
