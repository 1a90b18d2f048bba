#include "ops/container.h"

#include "ops/compose.h"

Value *container_new(Builder *b, const Value *model, int count, Value *const *parts)
{
    Node *node = graph_add_node(b->graph, IR_OPERATOR, b->origin, count, 1);
    for (int i = 0; i < count; i++)
        node->in[i] = parts[i];
    Value *container = graph_add_result(b->graph, node, 0, NULL);
    container->kind = model->kind;
    container->type = model->type;
    container->shape = model->shape;
    return container;
}

Value *container_like(Builder *b, const Value *model, Value *const *parts)
{
    return container_new(b, model, model->node->input_count, parts);
}

Value *list_new(Builder *b, Om2Type type, int count, Value *const *elements)
{
    return container_new(b, &(Value){ .kind = VALUE_SEQUENCE, .type = type, .shape.rank = -1 },
                         count, elements);
}

bool is_list(const Value *x)
{
    return x->kind == VALUE_SEQUENCE && x->shape.rank < 0;
}

Value *packed_new(Builder *b, const Packed *packed)
{
    Value model = { .kind = VALUE_SEQUENCE, .type = packed->data->type, .shape = packed->shared };
    return container_new(b, &model, 2, (Value *[]){ packed->data, packed->table });
}

Shape shared_shape(Builder *b, const Shape *x, const Shape *y)
{
    if (x->rank != y->rank)
        ir_fail(b, COMPILE_ERROR_UNSUPPORTED,
                "whether a tensor has rank %d or %d would be known only when the model runs\n"
                "  hint: fix the model's input dimensions with --input_shape, or reshape both to "
                "one rank",
                x->rank, y->rank);
    Shape shared = *x;
    for (int axis = 0; axis < MIN(x->rank, y->rank); axis++) {
        if (!dim_equal(x->dims[axis], y->dims[axis]))
            shared.dims[axis] = VARYING;
    }
    return shared;
}

Shape any_rank_shape(void)
{
    Shape shape = { .rank = MAX_RANK };
    for (int axis = 0; axis < MAX_RANK; axis++)
        shape.dims[axis] = ANY_RANK;
    return shape;
}

Shape shared_element_shape(Builder *b, const Shape *x, const Shape *y)
{
    bool ranks_differ = x->rank != y->rank || has_any_rank(x) || has_any_rank(y);
    return ranks_differ ? any_rank_shape() : shared_shape(b, x, y);
}

static Value *widen_table(Builder *b, Value *table, const Shape *shared)
{
    Dim missing = dim_sub(dim_of(shared->rank), size_of(table, 1));
    return dim_is(missing, 0) ? table : ir_pad(b, table, like(b, table, -1), 1, dim_of(0), missing);
}

void packed_widen(Builder *b, Packed *packed, const Shape *shape)
{
    packed->shared = shared_element_shape(b, &packed->shared, shape);
    packed->table = widen_table(b, packed->table, &packed->shared);
}

Packed sequence_pack(Builder *b, const Value *sequence, const Shape *if_empty)
{
    Value *const *parts = sequence->node->in;
    int count = sequence->node->input_count;
    if (!is_list(sequence))
        return (Packed){ parts[0], parts[1], sequence->shape };
    if (count == 0) {
        Value *data = filled(b, sequence->type, 0, SHAPE(dim_of(0)));
        return (Packed){ data, filled(b, OM2_I64, 0, SHAPE(dim_of(0), dim_of(if_empty->rank))),
                         *if_empty };
    }
    Packed packed = { .shared = parts[0]->shape };
    g_autofree Value **flat = g_new(Value *, count), **shapes = g_new(Value *, count);
    for (int i = 0; i < count; i++)
        packed.shared = shared_element_shape(b, &packed.shared, &parts[i]->shape);
    for (int i = 0; i < count; i++) {
        flat[i] = merge_axes(b, parts[i], 0, parts[i]->shape.rank);
        shapes[i] = widen_table(b, insert_axis(b, ir_dims(b, &parts[i]->shape), 0), &packed.shared);
    }
    packed.data = ir_concat(b, count, flat, 0);
    packed.table = ir_concat(b, count, shapes, 0);
    return packed;
}

void packed_require_one_rank(Builder *b, const Packed *packed)
{
    if (has_any_rank(&packed->shared))
        ir_fail(b, COMPILE_ERROR_UNSUPPORTED,
                "the rank of the sequence's elements would be known only when the model runs\n"
                "  hint: reshape them to one rank or, for an input, give it with --input_shape");
}

Dim sequence_length(const Value *sequence)
{
    const Node *node = sequence->node;
    return is_list(sequence) ? dim_of(node->input_count) : size_of(node->in[1], 0);
}

Value *optional_new(Builder *b, Value *flag, Value *content)
{
    return container_new(b, &(Value){ .kind = VALUE_OPTIONAL, .shape.rank = -1 }, content ? 2 : 1,
                         (Value *[]){ flag, content });
}

Value *optional_flag(Builder *b, const Value *x)
{
    return x->kind == VALUE_OPTIONAL ? x->node->in[0] : ir_scalar(b, OM2_BOOL, 1);
}

Value *optional_content(Value *x)
{
    if (x->kind != VALUE_OPTIONAL)
        return x;
    return x->node->input_count > 1 ? x->node->in[1] : NULL;
}
