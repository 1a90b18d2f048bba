#include "passes/regroup.h"

/* The fewest neighbouring axes of a reshape's operand that hold the same elements as neighbouring
 * axes of its result. An axis of size 1 goes with the one before it. */
typedef struct Group {
    int begin, end;               /* in the operand */
    int target_begin, target_end; /* in the result */
    int position;                 /* of its outermost axis, before the transpose */
} Group;

bool transpose_keeps_order(const Shape *source, const Perm *perm)
{
    int previous = -1;
    for (int axis = 0; axis < perm->rank; axis++) {
        if (dim_is(source->dims[perm->axes[axis]], 1))
            continue;
        if (perm->axes[axis] < previous)
            return false;
        previous = perm->axes[axis];
    }
    return true;
}

/* The length of the longest start of `shape` that has so many elements, or -1. */
static int prefix_with(const Shape *shape, Dim elements)
{
    int length = shape->rank;
    while (length >= 0 && !dim_equal(shape_product(shape, 0, length), elements))
        length--;
    return length;
}

/* The first group holds only the leading axes of size 1, if there are any. */
static int find_groups(const Shape *operand, const Shape *target, Group *groups)
{
    int count = 0;
    Group next = { 0 };
    for (int end = 0; end <= operand->rank; end++) {
        int target_end = prefix_with(target, shape_product(operand, 0, end));
        if (target_end < 0 || (end < operand->rank && dim_is(operand->dims[end], 1)))
            continue;
        next.end = end;
        next.target_end = target_end;
        groups[count++] = next;
        next = (Group){ .begin = end, .target_begin = target_end };
    }
    return count;
}

static void sort_by_position(const Shape *operand, const Perm *perm, Group *groups, int count)
{
    for (int sorted = 1; sorted < count; sorted++) {
        Group group = groups[sorted];
        group.position = MAX_RANK;
        for (int axis = group.begin; axis < group.end; axis++) {
            if (!dim_is(operand->dims[axis], 1))
                group.position = MIN(group.position, perm->axes[axis]);
        }
        int i = sorted;
        for (; i > 1 && groups[i - 1].position > group.position; i--)
            groups[i] = groups[i - 1];
        groups[i] = group;
    }
}

bool regroup(const Shape *source, const Perm *perm, const Shape *target, Regrouping *result)
{
    Shape operand = shape_permute(source, perm);
    Dim elements = shape_elements(target);
    if (!dim_equal(shape_elements(&operand), elements) || dim_is(elements, 0))
        return false;
    Group groups[MAX_RANK + 1];
    int count = find_groups(&operand, target, groups);
    sort_by_position(&operand, perm, groups, count);

    *result = (Regrouping){ .after.rank = target->rank };
    for (const Group *group = groups; group < groups + count; group++) {
        for (int axis = group->begin; axis < group->end; axis++)
            result->before.axes[result->before.rank++] = perm->axes[axis];
        for (int axis = group->target_begin; axis < group->target_end; axis++) {
            result->after.axes[axis] = result->shape.rank;
            result->shape.dims[result->shape.rank++] = target->dims[axis];
        }
    }
    if (transpose_keeps_order(source, &result->before))
        result->before = perm_identity(source->rank);
    return true;
}
