/* The shape rule of a forest. It also reads the tables, so that no walk needs to check them. */
#include "graph/evaluate.h"
#include "graph/shape_checks.h"
#include "kernels/forest.h"

static Tensor *read_table(Inference *it, const Value *table, int rank)
{
    if (table->type != OM2_I32 || table->shape.rank != rank || !table->is_constant)
        return NULL;
    g_autoptr(Tensor) contents = evaluate_constant(table, &it->b->error);
    return contents ? tensor_dense(contents, &it->b->error) : NULL;
}

/* How many features the nodes read, or -1 if a walk could leave them or go on for ever. */
static int64_t features_needed(const Tensor *nodes, int64_t leaves, int64_t last_first_target)
{
    int64_t needed = 0;
    for (int64_t i = -leaves; i < nodes->sizes[0] - leaves; i++) {
        const int32_t *node = (const int32_t *)nodes->data + (i + leaves) * nodes->sizes[1];
        int64_t least = MIN(node[NODE_LOW], node[NODE_HIGH]),
                most = MAX(node[NODE_LOW], node[NODE_HIGH]);
        bool is_sound = i >= 0 ? least >= -leaves && most < i
                               : least == i && most == i && node[NODE_FIRST_TARGET] >= 0 &&
                                     node[NODE_FIRST_TARGET] <= last_first_target;
        if (!is_sound || node[NODE_FEATURE] < 0)
            return -1;
        needed = MAX(needed, (int64_t)node[NODE_FEATURE] + 1);
    }
    return needed;
}

bool infer_forest(Inference *it)
{
    const Value *scores = it->in[3], *start = it->in[4];
    g_autoptr(Tensor) nodes = read_table(it, it->in[1], 2);
    g_autoptr(Tensor) roots = read_table(it, it->in[2], 1);
    Function function = it->params->function;
    bool fits =
        nodes && roots && (function == FN_ADD || function == FN_MAX || function == FN_MIN) &&
        type_in(it->type, FULL_FLOATS) && it->shape.rank == 2 && scores->type == it->type &&
        scores->shape.rank == 2 && shape_is_static(&scores->shape) && start->type == it->type &&
        start->shape.rank == 1 && shape_is_static(&start->shape) &&
        nodes->sizes[1] == NODE_WORDS(om2_type_size(it->type)) &&
        nodes->sizes[0] >= dim_value(scores->shape.dims[0]);
    if (!fits)
        return refuse(it, "the operands are not those of a forest\n  hint: see docs/yaml.md");
    int64_t leaves = dim_value(scores->shape.dims[0]);
    int64_t needed = features_needed(
        nodes, leaves, dim_value(dim_sub(start->shape.dims[0], scores->shape.dims[1])));
    for (int64_t i = 0; i < roots->sizes[0]; i++) {
        int64_t row = tensor_get_int(roots, i) + leaves;
        needed = row >= 0 && row < nodes->sizes[0] ? needed : -1;
    }
    if (needed < 0)
        return refuse(it, "the nodes do not form trees\n  hint: see docs/yaml.md");
    Dim features = it->shape.dims[1];
    it->shape.dims[1] = start->shape.dims[0];
    return ir_guard_at_least(it->b, features, dim_of(needed),
                             "the input must have every feature that the trees read") ||
           refuse(it, "the trees read more features than the input has" CHECK_SHAPES);
}
