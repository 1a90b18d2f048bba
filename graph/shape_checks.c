#include "graph/shape_checks.h"

#include "graph/guards.h"

static const char *lasting(char *text)
{
    const char *interned = intern_text(text);
    g_free(text);
    return interned;
}

const char *shown_shape(const Shape *shape)
{
    return lasting(shape_to_string(shape));
}

const char *shown_dim(Dim dim)
{
    return lasting(dim_to_string(dim));
}

bool check_implemented(Inference *it, const char *what, Om2Type type, TypeSet types)
{
    if (!type_in(type, types))
        ir_fail(it->b, COMPILE_ERROR_UNSUPPORTED,
                "%s is not implemented for type %s\n  hint: use another type, such as %s", what,
                om2_type_name(type), type_in(OM2_F32, types) ? "f32" : "i64");
    return !it->b->error;
}

bool check_type(Inference *it, const char *role, const Value *operand, Om2Type type)
{
    return operand->type == type ||
           refuse(it, "%s has type %s, but must have type %s\n  hint: cast it first", role,
                  om2_type_name(operand->type), om2_type_name(type));
}

bool check_scalar(Inference *it, const char *role, const Value *operand, Om2Type type)
{
    return check_type(it, role, operand, type) &&
           (operand->shape.rank == 0 ||
            refuse(it, "%s has shape %s\n  hint: give a scalar", role, shown(operand)));
}

bool check_same_types(Inference *it, int first)
{
    for (int i = first + 1; i < it->input_count; i++) {
        if (it->in[i]->type != it->in[first]->type)
            return refuse(it,
                          "operands have types %s and %s, which must be the same\n"
                          "  hint: cast one of them first",
                          om2_type_name(it->in[first]->type), om2_type_name(it->in[i]->type));
    }
    return true;
}

bool check_axis(Inference *it)
{
    int axis = it->params->axis;
    return (axis >= 0 && axis < it->shape.rank) ||
           refuse(it, "axis %d is out of range for shape %s" CHECK_ATTRIBUTES, axis,
                  shown(it->in[0]));
}

bool check_rank(Inference *it, int rank)
{
    if (rank > MAX_RANK)
        ir_fail(it->b, COMPILE_ERROR_UNSUPPORTED,
                "the result would have rank %d, and the limit is %d\n  hint: merge some axes first",
                rank, MAX_RANK);
    return rank <= MAX_RANK;
}

bool check_function(Inference *it, uint64_t allowed, const char *names)
{
    const FunctionInfo *info = function_info(it->params->function);
    if (!(allowed & FUNCTION_BIT(it->params->function)))
        return refuse(it, "function %s cannot be used here\n  hint: use %s", info->name, names);
    return check_implemented(it, info->name, it->type, info->types);
}

bool broadcast_axes(Inference *it, const Shape *operand, int count)
{
    for (int axis = 0; axis < count; axis++) {
        Dim *dim = &it->shape.dims[axis];
        if (dim_is(*dim, 1))
            *dim = operand->dims[axis];
        else if (!dim_is(operand->dims[axis], 1) && !dim_equal(*dim, operand->dims[axis]))
            return false;
    }
    return true;
}

bool check_padding(Inference *it, Dim before, Dim after)
{
    const char *reason = "padding cannot be negative";
    return (ir_guard_at_least(it->b, before, dim_of(0), reason) &&
            ir_guard_at_least(it->b, after, dim_of(0), reason)) ||
           refuse(it, "padding of %s and %s is negative\n  hint: slice the input instead",
                  shown_dim(before), shown_dim(after));
}
