/* The primitive has one test, x <= threshold, which a NaN fails. Where a NaN must go with the low
 * values, the node reads a negated copy of the feature. Equality takes two tests. */
#include "ops/ml/forest.h"

#include "kernels/forest.h"
#include "ops/compose.h"

#include <math.h>

enum { MAX_DEPTH = 4096, MAX_FEATURE = INT32_MAX / 2, MAX_NODE_WORDS = NODE_WORDS(sizeof(double)) };

typedef struct Table {
    const Call *op;
    const Forest *forest;
    Om2Type type;
    GArray *words;     /* int32_t: the leaves, and then the nodes made so far */
    int32_t count;     /* of those nodes */
    int32_t *made;     /* for each branch, its node plus 1; or 0 */
    int64_t features;  /* that the branches read */
    bool uses_negated; /* features */
} Table;

static int64_t node_words(const Table *table)
{
    return NODE_WORDS(om2_type_size(table->type));
}

/* The bound that turns < into <=. Nothing is below minus infinity. */
static double just_below(double x)
{
    return x == -INFINITY ? NAN : nextafter(x, -INFINITY);
}

static int32_t add_node(Table *table, int64_t feature, double threshold, int32_t low, int32_t high)
{
    int32_t node[MAX_NODE_WORDS] = { low, high, (int32_t)feature };
    float narrow = (float)threshold;
    narrow = narrow > threshold ? nextafterf(narrow, -INFINITY) : narrow;
    if (table->type == OM2_F32)
        memcpy(node + NODE_THRESHOLD, &narrow, sizeof narrow);
    else
        memcpy(node + NODE_THRESHOLD, &threshold, sizeof threshold);
    g_array_append_vals(table->words, node, node_words(table));
    return table->count++;
}

static int32_t add_split(Table *table, int64_t feature, double threshold, int32_t low, int32_t high,
                         bool nan_is_low)
{
    if (!nan_is_low)
        return add_node(table, feature, threshold, low, high);
    table->uses_negated = true;
    double mirrored = isnan(threshold) ? INFINITY : just_below(-threshold);
    return add_node(table, table->features + feature, mirrored, high,
                    low); // NOLINT(readability-suspicious-call-argument)
}

/* A binary search. */
static int32_t add_search(Table *table, int64_t feature, FloatList members, int32_t yes, int32_t no)
{
    if (members.count == 0)
        return no;
    int middle = members.count / 2;
    double pivot = members.items[middle];
    FloatList after = { members.count - middle - 1, members.items + middle + 1 };
    int32_t low = add_search(table, feature, (FloatList){ middle, members.items }, yes, no);
    low = add_node(table, feature, just_below(pivot), low, yes);
    return add_node(table, feature, pivot, low, add_search(table, feature, after, yes, no));
}

static int32_t add_test(Table *table, const Branch *branch, int32_t yes, int32_t no)
{
    int64_t feature = branch->feature;
    double threshold = branch->threshold;
    FloatList members = branch->test == MEMBER ? branch->members : (FloatList){ 1, &threshold };
    switch (branch->test) {
    case AT_MOST:
        return add_split(table, feature, threshold, yes, no, branch->nan_passes);
    case BELOW:
        return add_split(table, feature, just_below(threshold), yes, no, branch->nan_passes);
    case AT_LEAST:
    case ABOVE:
        threshold = isnan(threshold)        ? INFINITY
                    : branch->test == ABOVE ? threshold
                                            : just_below(threshold);
        return add_split(table, feature, threshold, no, yes, !branch->nan_passes);
    case UNEQUAL:
        return add_search(table, feature, members, no,
                          yes); // NOLINT(readability-suspicious-call-argument)
    default: {
        int32_t search = add_search(table, feature, members, yes, no);
        return add_node(table, feature, INFINITY, search, branch->nan_passes ? yes : no);
    }
    }
}

/* Children come first, and a branch that two others share is made once. */
static int32_t add_subtree(Table *table, int64_t place, int depth)
{
    const Forest *forest = table->forest;
    if (place < -forest->leaf_count || place >= forest->branch_count)
        op_invalid(table->op, "a tree leads to a node that does not exist");
    if (depth > MAX_DEPTH)
        op_invalid(table->op, "a tree has a cycle, or more than %d levels", MAX_DEPTH);
    if (table->op->b->error)
        return 0;
    if (place < 0)
        return (int32_t)~place - forest->leaf_count;
    if (!table->made[place]) {
        const Branch *branch = &forest->branches[place];
        int32_t yes = add_subtree(table, branch->if_true, depth + 1);
        int32_t no = add_subtree(table, branch->if_false, depth + 1);
        table->made[place] = add_test(table, branch, yes, no) + 1;
    }
    return table->made[place] - 1;
}

/* Each leaf scores a run of targets. Finds where each run starts, and returns the longest. */
static int64_t find_runs(const Forest *forest, int64_t *firsts)
{
    int64_t width = 1;
    for (int i = 0; i < forest->leaf_count; i++)
        firsts[i] = forest->targets;
    for (const Vote *vote = forest->votes; vote < forest->votes + forest->vote_count; vote++)
        firsts[vote->leaf] = MIN(firsts[vote->leaf], vote->target);
    for (const Vote *vote = forest->votes; vote < forest->votes + forest->vote_count; vote++)
        width = MAX(width, vote->target - firsts[vote->leaf] + 1);
    for (int i = 0; i < forest->leaf_count; i++)
        firsts[i] = MIN(firsts[i], forest->targets - width);
    return width;
}

/* Returns their scores. */
static Value *add_leaves(Table *table, Function function)
{
    const Forest *forest = table->forest;
    Builder *b = table->op->b;
    int64_t *firsts = op_new(table->op, int64_t, forest->leaf_count);
    int64_t width = find_runs(forest, firsts);
    g_autoptr(Tensor) scores =
        tensor_new(table->type, 2, (int64_t[]){ forest->leaf_count, width }, &b->error);
    if (!scores)
        return NULL;
    for (int i = 0; i < forest->leaf_count; i++) {
        int32_t self = i - forest->leaf_count;
        int32_t node[MAX_NODE_WORDS] = { self, self, [NODE_FIRST_TARGET] = (int32_t)firsts[i] };
        g_array_append_vals(table->words, node, node_words(table));
        for (int64_t j = 0; j < width; j++)
            tensor_set_float(scores, i * width + j, function_identity(function, table->type));
    }
    for (const Vote *vote = forest->votes; vote < forest->votes + forest->vote_count; vote++) {
        int64_t position = vote->leaf * width + vote->target - firsts[vote->leaf];
        double old = tensor_get_float(scores, position);
        tensor_set_float(scores, position,
                         function == FN_ADD   ? old + vote->weight
                         : function == FN_MAX ? fmax(old, vote->weight)
                                              : fmin(old, vote->weight));
    }
    return ir_constant(b, scores);
}

static bool check_numbers(Table *table)
{
    const Forest *forest = table->forest;
    for (int i = 0; i < forest->branch_count; i++) {
        int64_t feature = forest->branches[i].feature;
        if (feature < 0 || feature >= MAX_FEATURE)
            op_invalid(table->op, "the number of a feature is out of range");
        else
            table->features = MAX(table->features, feature + 1);
    }
    for (const Vote *vote = forest->votes; vote < forest->votes + forest->vote_count; vote++) {
        if (vote->target < 0 || vote->target >= forest->targets)
            op_invalid(table->op, "a leaf scores a class or a target that does not exist");
    }
    return !table->op->b->error;
}

static Value *words_constant(Builder *b, const int32_t *words, int rank, const int64_t *sizes)
{
    g_autoptr(Tensor) tensor = b->error ? NULL : tensor_new(OM2_I32, rank, sizes, &b->error);
    if (!tensor)
        return ir_scalar(b, OM2_I32, 0);
    if (sizes[0] > 0)
        memcpy(tensor->data, words, tensor_elements(tensor) * sizeof(int32_t));
    return ir_constant(b, tensor);
}

Value *op_forest(const Call *op, const Forest *forest, Function function, Value *x)
{
    Builder *b = op->b;
    g_autoptr(GArray) words = g_array_new(FALSE, FALSE, sizeof(int32_t));
    Table table = { op, forest, x->type, words, .made = op_new(op, int32_t, forest->branch_count) };
    Value *scores = check_numbers(&table) ? add_leaves(&table, function) : NULL;
    if (!scores)
        return x;
    int32_t *roots = op_new(op, int32_t, forest->root_count);
    for (int i = 0; i < forest->root_count; i++)
        roots[i] = add_subtree(&table, forest->roots[i], 0);
    op_require_at_least(op, size_of(x, 1), dim_of(table.features),
                        "the input must have every feature that the trees read");
    if (table.uses_negated) {
        x = slice_of(b, x, 1, dim_of(0), dim_of(table.features));
        x = join(b, x, ir_unary(b, FN_NEG, x), 1);
    }

    int64_t sizes[] = { (int64_t)forest->leaf_count + table.count, node_words(&table) };
    Value *nodes = words_constant(b, (const int32_t *)words->data, 2, sizes);
    Value *none = ir_identity_of(b, function, x->type);
    Value *y = ir_forest(b, function, x, nodes,
                         words_constant(b, roots, 1, (int64_t[]){ forest->root_count }), scores,
                         ir_broadcast(b, none, SHAPE(dim_of(forest->targets))));
    return function == FN_ADD ? y : ir_where(b, ir_equal(b, y, none), like(b, y, 0), y);
}
