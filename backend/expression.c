/* The expression for one element of a value, down to what lies in memory. */
#include "backend/index.h"
#include "backend/index_facts.h"
#include "backend/stage.h"

Expr *new_expr(StageBuilder *builder, Expr expr)
{
    Expr *copy = program_alloc(builder->planner->program, sizeof *copy);
    *copy = expr;
    return copy;
}

static Access *add_source(StageBuilder *builder, Buffer *buffer, Dim offset, const Value *value)
{
    Access *access = program_alloc(builder->planner->program, sizeof *access);
    *access = (Access){ buffer, offset, .value = value };
    g_ptr_array_add(builder->stage->sources, access);
    return access;
}

Access *strided_access(StageBuilder *builder, const Value *value, const Shape *index)
{
    Place place;
    const Value *source = NULL;
    bool has_strides = strided_place(builder->planner, value, &place, &source);
    g_assert(has_strides);
    return add_source(builder, place.buffer,
                      dim_add(place.offset, index_offset(index, &place.strides)), source);
}

static Expr *load_expr(StageBuilder *builder, const Value *value, const Shape *index)
{
    if (value_is(value, IR_CONSTANT) && dim_is(shape_elements(&value->shape), 1)) {
        return new_expr(builder, (Expr){ .kind = EXPR_LITERAL,
                                         .type = value->type,
                                         .literal = value->node->params.tensor });
    }
    const Place *place = place_of(builder->planner, value);
    Dim offset = dim_add(place->offset, index_offset(index, &place->strides));
    for (guint i = 0; i < builder->loads->len; i++) {
        Expr *load = builder->loads->pdata[i];
        if (load->access->value == value && dim_equal(load->access->offset, offset))
            return load;
    }
    Access *access = add_source(builder, place->buffer, offset, value);
    Expr *load =
        new_expr(builder, (Expr){ .kind = EXPR_LOAD, .type = value->type, .access = access });
    g_ptr_array_add(builder->loads, load);
    return load;
}

static Expr *index_expr(StageBuilder *builder, Dim index)
{
    return new_expr(builder, (Expr){ .kind = EXPR_INDEX, .type = OM2_I64, .index = index });
}

/* One of a few dimensions, chosen by comparing the position with each of theirs. */
static Expr *dims_expr(StageBuilder *builder, const Node *node, const Shape *index)
{
    const Shape *dims = &node->params.shape;
    Shape strides = shape_dense_strides(&node->out[0]->shape);
    Expr *position = index_expr(builder, index_offset(index, &strides));
    Expr *chosen = index_expr(builder, dims->dims[0]);
    for (int i = 1; i < dims->rank; i++) {
        Expr *matches =
            new_expr(builder, (Expr){ EXPR_CALL, OM2_BOOL, FN_EQUAL, 2,
                                      .args = { position, index_expr(builder, dim_of(i)) } });
        chosen = new_expr(
            builder, (Expr){ EXPR_CALL, OM2_I64, FN_WHERE, 3,
                             .args = { matches, index_expr(builder, dims->dims[i]), chosen } });
    }
    return chosen;
}

static Expr *elementwise_expr(StageBuilder *builder, const Node *node, const Shape *index)
{
    Expr call = { EXPR_CALL, node->out[0]->type, node->params.function,
                  .arg_count = node->input_count };
    for (int i = 0; i < node->input_count; i++) {
        Shape operand_index = index_broadcast(index, &node->in[i]->shape);
        call.args[i] = value_expr(builder, node->in[i], &operand_index);
    }
    return call.function == FN_COPY ? call.args[0] : new_expr(builder, call);
}

static Expr *gather_expr(StageBuilder *builder, const Node *node, const Shape *index)
{
    const Value *table = node->in[0], *indices = node->in[1];
    int axis = node->params.axis;
    Shape in_table = { .rank = table->shape.rank }, in_indices = { .rank = indices->shape.rank };
    for (int i = 0; i < index->rank; i++) {
        if (i < axis)
            in_table.dims[i] = index->dims[i];
        else if (i < axis + in_indices.rank)
            in_indices.dims[i - axis] = index->dims[i];
        else
            in_table.dims[i - in_indices.rank + 1] = index->dims[i];
    }

    /* After a fault the load goes ahead with entry 0, so that has to exist. */
    Dim size = table->shape.dims[axis];
    Builder *b = &builder->planner->builder;
    b->origin = node->origin;
    if (!ir_require_at_least(b, size, dim_min(shape_elements(&node->out[0]->shape), dim_of(1)))) {
        ir_fail(b, COMPILE_ERROR_SHAPE,
                "axis %d is empty, so every index is out of range\n"
                "  hint: check the shapes of the model's inputs",
                axis);
    }
    const IndexFacts *facts = index_facts(builder->planner, indices);
    bool is_in_range = facts->range.low >= 0 && facts->range.high < dim_range(size).low;
    if (is_in_range && facts->is_evenly_spaced) {
        in_table.dims[axis] = dim_add(facts->first, index_offset(&in_indices, &facts->strides));
        Access *access = strided_access(builder, table, &in_table);
        access->is_scattered = true;
        return new_expr(builder, (Expr){ EXPR_LOAD, table->type, .access = access });
    }
    Expr entry = { EXPR_CALL, OM2_I64, FN_WRAP_INDEX, 2,
                   .args = { value_expr(builder, indices, &in_indices),
                             index_expr(builder, size) } };

    Place place;
    const Value *source = NULL;
    strided_place(builder->planner, table, &place, &source);
    Access *access = strided_access(builder, table, &in_table);
    access->is_scattered = true;
    return new_expr(builder,
                    (Expr){ EXPR_LOAD, table->type, .arg_count = 1,
                            .args = { is_in_range ? entry.args[0] : new_expr(builder, entry) },
                            .index = place.strides.dims[axis], .access = access });
}

Expr *value_expr(StageBuilder *builder, const Value *value, const Shape *index)
{
    Expr *expr = g_hash_table_lookup(builder->exprs, value);
    const Shape *known = g_hash_table_lookup(builder->indices, value);
    if (expr && (!known || shape_equal(known, index)))
        return expr;
    if (value != builder->group->root && plan_of(builder->planner, value)->in_memory)
        return load_expr(builder, value, index);

    const Node *node = value->node;
    if (op_is_view(node->op)) {
        Shape operand_index = index_into_operand(node, index);
        return value_expr(builder, node->in[0], &operand_index);
    }
    if (node->op == IR_IOTA)
        expr = index_expr(builder, index->dims[0]);
    else if (node->op == IR_DIMS)
        expr = dims_expr(builder, node, index);
    else if (node->op == IR_GATHER)
        expr = gather_expr(builder, node, index);
    else
        expr = elementwise_expr(builder, node, index);
    g_hash_table_insert(builder->exprs, (Value *)value, expr);
    /* Of any other value, fusion has seen to it that only one element is wanted. */
    if (plan_of(builder->planner, value)->reading.is_shared)
        g_hash_table_insert(builder->indices, (Value *)value, g_memdup2(index, sizeof *index));
    return expr;
}
