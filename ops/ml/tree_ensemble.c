/* The tree ensembles of ai.onnx.ml, whose attributes are the columns of a table of nodes. */
#include "ops/compose.h"
#include "ops/ml/forest.h"
#include "ops/ml/prediction.h"

#include <math.h>
#include <stdlib.h>

/* These two give zeros after a failure. */
static const int64_t *int_column(const Call *op, const char *name, int count)
{
    const Attr *attr = op_attr(op, name, ATTR_INT, true);
    bool fits = op_require_count(op, name, attr ? attr->count : 0, count);
    return fits && attr ? attr->ints : op_new(op, int64_t, count);
}

static const double *number_column(const Call *op, const char *name, int count)
{
    FloatList list = op_numbers(op, name);
    return op_require_count(op, name, list.count, count) ? list.items : op_new(op, double, count);
}

static int column_length(const Call *op, const char *name)
{
    const Attr *attr = op_attr(op, name, ATTR_INT, true);
    return attr ? attr->count : 0;
}

/* With what both forms say alike. */
static Branch *read_branches(const Call *op, const char *thresholds, int count)
{
    const char *missing = "nodes_missing_value_tracks_true";
    const int64_t *features = int_column(op, "nodes_featureids", count);
    const int64_t *passes = column_length(op, missing) ? int_column(op, missing, count) : NULL;
    const double *values = number_column(op, thresholds, count);
    Branch *branches = op_new(op, Branch, count);
    for (int i = 0; i < count; i++)
        branches[i] = (Branch){ .feature = features[i],
                                .threshold = values[i],
                                .nan_passes = passes && passes[i] };
    return branches;
}

/* Before opset 5, branches and leaves share one table, and are named by tree and node. */
typedef struct NamedNode {
    int64_t tree, node, place;
    int row;
} NamedNode;

static int compare_nodes(const void *x, const void *y)
{
    const NamedNode *p = x, *q = y;
    return p->tree != q->tree ? (p->tree > q->tree) - (p->tree < q->tree)
                              : (p->node > q->node) - (p->node < q->node);
}

typedef struct Directory {
    const Call *op;
    int count;
    NamedNode *nodes; /* sorted */
} Directory;

static int64_t find_place(const Directory *directory, int64_t tree, int64_t node)
{
    const NamedNode *found = bsearch(&(NamedNode){ .tree = tree, .node = node }, directory->nodes,
                                     directory->count, sizeof(NamedNode), compare_nodes);
    if (!found)
        op_invalid(directory->op, "tree %" G_GINT64_FORMAT " has no node %" G_GINT64_FORMAT, tree,
                   node);
    return found ? found->place : 0;
}

static Test read_test(const Call *op, const char *mode)
{
    static const char *const names[] = { "BRANCH_LEQ", "BRANCH_LT", "BRANCH_GTE",
                                         "BRANCH_GT",  "BRANCH_EQ", "BRANCH_NEQ" };
    for (Test test = 0; test < G_N_ELEMENTS(names); test++) {
        if (g_str_equal(mode, names[test]))
            return test;
    }
    op_invalid(op, "nodes_modes holds the unknown mode %s", op_quote(op, mode));
    return AT_MOST;
}

/* A tree's root is its first row. */
static Directory read_named_nodes(const Call *op, Forest *forest)
{
    int count = column_length(op, "nodes_nodeids");
    const int64_t *trees = int_column(op, "nodes_treeids", count),
                  *ids = int_column(op, "nodes_nodeids", count);
    const Attr *modes = op_attr(op, "nodes_modes", ATTR_STRING, true);
    op_require_count(op, "nodes_modes", modes ? modes->count : 0, count);
    forest->branches = read_branches(op, "nodes_values", count);
    forest->roots = op_new(op, int64_t, count);
    Directory directory = { op, modes && !op->b->error ? count : 0, op_new(op, NamedNode, count) };
    for (int i = 0; i < directory.count; i++) {
        bool is_leaf = g_str_equal(modes->strings[i], "LEAF");
        int place = is_leaf ? ~forest->leaf_count++ : forest->branch_count++;
        directory.nodes[i] = (NamedNode){ trees[i], ids[i], place, i };
        if (!is_leaf) {
            forest->branches[place] = forest->branches[i];
            forest->branches[place].test = read_test(op, modes->strings[i]);
        }
    }
    qsort(directory.nodes, directory.count, sizeof(NamedNode), compare_nodes);

    const int64_t *if_true = int_column(op, "nodes_truenodeids", count);
    const int64_t *if_false = int_column(op, "nodes_falsenodeids", count);
    const NamedNode *root = NULL;
    for (const NamedNode *it = directory.nodes; it < directory.nodes + directory.count; it++) {
        bool starts_tree = !root || root->tree != it->tree;
        if (!starts_tree && it[-1].node == it->node)
            op_invalid(op, "two nodes of one tree have the same id");
        forest->root_count += starts_tree;
        root = starts_tree || it->row < root->row ? it : root;
        forest->roots[forest->root_count - 1] = root->place;
        if (it->place >= 0) {
            forest->branches[it->place].if_true =
                find_place(&directory, it->tree, if_true[it->row]);
            forest->branches[it->place].if_false =
                find_place(&directory, it->tree, if_false[it->row]);
        }
    }
    return directory;
}

/* The votes' attributes start with `prefix`. */
static Forest read_named_forest(const Call *op, const char *prefix, int64_t targets)
{
    enum { TREES, NODES, TARGETS, WEIGHTS, COLUMNS };
    const char *names[] = { "treeids", "nodeids", "ids", "weights" };
    for (int i = 0; i < COLUMNS; i++)
        names[i] = op_keep(op, g_strconcat(prefix, "_", names[i], NULL));
    Forest forest = { .targets = targets };
    Directory directory = read_named_nodes(op, &forest);
    int count = column_length(op, names[TARGETS]);
    const int64_t *columns[WEIGHTS];
    for (int i = 0; i < WEIGHTS; i++)
        columns[i] = int_column(op, names[i], count);
    const double *weights = number_column(op, names[WEIGHTS], count);
    forest.votes = op_new(op, Vote, count);
    for (int i = 0; i < count && !op->b->error; i++) {
        /* Old exporters also give weights to branches, where no walk ends. */
        int64_t place = find_place(&directory, columns[TREES][i], columns[NODES][i]);
        if (place < 0)
            forest.votes[forest.vote_count++] = (Vote){ ~place, columns[TARGETS][i], weights[i] };
    }
    return forest;
}

typedef enum Aggregate { AVERAGE, SUM, LEAST, GREATEST } Aggregate;

static Value *aggregated(const Call *op, const Forest *forest, Aggregate aggregate, Value *x)
{
    Function function = aggregate == LEAST ? FN_MIN : aggregate == GREATEST ? FN_MAX : FN_ADD;
    Value *y = op_forest(op, forest, function, x);
    return aggregate == AVERAGE ? ir_div(op->b, y, like(op->b, y, forest->root_count)) : y;
}

static Value *plus_base(const Call *op, Value *scores)
{
    if (op_numbers(op, "base_values").count == 0)
        return scores;
    return ir_add(op->b, scores,
                  op_coefficients(op, "base_values", scores->type, SHAPE(size_of(scores, 1))));
}

static Value *lower_regressor(Builder *b, const Call *op)
{
    (void)b;
    static const Aggregate aggregates[] = { SUM, AVERAGE, LEAST, GREATEST };
    Forest forest = read_named_forest(op, "target", op_count(op, "n_targets", 1));
    Aggregate aggregate = aggregates[op_choice(op, "aggregate_function", "SUM AVERAGE MIN MAX")];
    Value *y = plus_base(op, aggregated(op, &forest, aggregate, op_features(op)));
    return op_final_scores(op, y);
}

/* With two classes, exporters give one score, which is the second's whichever they name. It is a
 * probability if no weight is negative and nothing transforms it, and otherwise a margin. */
static Value *class_scores(const Call *op, Forest *forest)
{
    Builder *b = op->b;
    bool has_one_score = forest->targets == 2, is_probability = op_transform(op) == UNCHANGED;
    for (int i = 0; i < forest->vote_count; i++) {
        has_one_score &= forest->votes[i].target == forest->votes[0].target;
        is_probability &= forest->votes[i].weight >= 0;
    }
    if (!has_one_score)
        return plus_base(op, op_forest(op, forest, FN_ADD, op_features(op)));
    forest->targets = 1;
    for (int i = 0; i < forest->vote_count; i++)
        forest->votes[i].target = 0;
    FloatList base = op_numbers(op, "base_values");
    if (base.count > 2)
        op_require_count(op, "base_values", base.count, 2);
    Value *score = op_forest(op, forest, FN_ADD, op_features(op));
    score = base.count > 0 ? plus(b, score, base.items[base.count - 1]) : score;
    return is_probability ? join(b, ir_sub(b, like(b, score, 1), score), score, 1)
                          : both_margins(b, score);
}

static Value *lower_classifier(Builder *b, const Call *op)
{
    Value *labels = op_labels(op, "classlabels_int64s");
    Forest forest = read_named_forest(op, "class", dim_value(size_of(labels, 0)));
    Value *scores = class_scores(op, &forest);
    op->out[1] = op_final_scores(op, scores);
    return best_labels(b, labels, scores);
}

static int compare_numbers(const void *x, const void *y)
{
    return (*(const double *)x > *(const double *)y) - (*(const double *)x < *(const double *)y);
}

/* Takes the next set from a list in which a NaN ends each. */
static FloatList take_members(const Call *op, FloatList *rest)
{
    int count = 0;
    while (count < rest->count && !isnan(rest->items[count]))
        count++;
    if (rest->count == 0)
        op_invalid(op, "membership_values has too few sets");
    double *members = op_new(op, double, count);
    for (int i = 0; i < count; i++)
        members[i] = rest->items[i];
    qsort(members, count, sizeof *members, compare_numbers);
    int taken = MIN(count + 1, rest->count);
    *rest = (FloatList){ rest->count - taken, rest->items + taken };
    return (FloatList){ count, members };
}

static int64_t *read_places(const Call *op, const char *ids_name, const char *leaves_name,
                            int count)
{
    const int64_t *ids = int_column(op, ids_name, count),
                  *are_leaves = int_column(op, leaves_name, count);
    int64_t *places = op_new(op, int64_t, count);
    for (int i = 0; i < count; i++)
        places[i] = ids[i] < 0 ? INT64_MIN : are_leaves[i] ? ~ids[i] : ids[i];
    return places;
}

static void read_numbered_branches(const Call *op, Forest *forest)
{
    int count = forest->branch_count = column_length(op, "nodes_featureids");
    const double *modes = number_column(op, "nodes_modes", count);
    const int64_t *if_true = read_places(op, "nodes_truenodeids", "nodes_trueleafs", count);
    const int64_t *if_false = read_places(op, "nodes_falsenodeids", "nodes_falseleafs", count);
    FloatList members = op_numbers(op, "membership_values");
    forest->branches = read_branches(op, "nodes_splits", count);
    for (int i = 0; i < count; i++) {
        Branch *branch = &forest->branches[i];
        branch->if_true = if_true[i];
        branch->if_false = if_false[i];
        if (modes[i] >= AT_MOST && modes[i] <= MEMBER)
            branch->test = (Test)modes[i];
        else
            op_invalid(op, "nodes_modes must hold numbers from 0 to %d", MEMBER);
        if (branch->test == MEMBER)
            branch->members = take_members(op, &members);
    }
}

static Value *lower_ensemble(Builder *b, const Call *op)
{
    (void)b;
    int leaves = column_length(op, "leaf_targetids"), trees = column_length(op, "tree_roots");
    Forest forest = { .leaf_count = leaves,
                      .vote_count = leaves,
                      .root_count = trees,
                      .votes = op_new(op, Vote, leaves),
                      .roots = op_new(op, int64_t, trees),
                      .targets = op_count(op, "n_targets", 1) };
    read_numbered_branches(op, &forest);
    const int64_t *targets = int_column(op, "leaf_targetids", leaves);
    const double *weights = number_column(op, "leaf_weights", leaves);
    for (int i = 0; i < leaves; i++)
        forest.votes[i] = (Vote){ i, targets[i], weights[i] };
    const int64_t *roots = int_column(op, "tree_roots", trees);
    for (int i = 0; i < trees; i++)
        forest.roots[i] = roots[i] < 0 ? INT64_MIN : roots[i];
    int64_t aggregate = op_int(op, "aggregate_function", SUM);
    if (aggregate < AVERAGE || aggregate > GREATEST)
        return op_invalid(op, "attribute aggregate_function must be from 0 to %d", GREATEST);
    return op_transformed(op, aggregated(op, &forest, (Aggregate)aggregate, op->in[0]));
}

#define NODE_ATTRS                                                                          \
    "nodes_falsenodeids nodes_featureids nodes_hitrates? nodes_missing_value_tracks_true? " \
    "nodes_modes nodes_truenodeids post_transform? "
#define NAMED_NODE_ATTRS                                                                \
    NODE_ATTRS "base_values? base_values_as_tensor?@3.. nodes_hitrates_as_tensor?@3.. " \
               "nodes_nodeids nodes_treeids nodes_values? nodes_values_as_tensor?@3.. "

const OpDef tree_ensemble_ops[] = {
    { "TreeEnsemble", 5, FLOATS, "X[2]", lower_ensemble,
      .attrs = NODE_ATTRS "aggregate_function? leaf_targetids leaf_weights membership_values? "
                          "n_targets? nodes_falseleafs nodes_splits nodes_trueleafs tree_roots" },
    { "TreeEnsembleClassifier", 1, FEATURE_TYPES, "X[1..2]", lower_classifier,
      NAMED_NODE_ATTRS "class_ids class_nodeids class_treeids class_weights? "
                       "class_weights_as_tensor?@3.. classlabels_int64s? classlabels_strings?",
      .outputs = "Y Z" },
    { "TreeEnsembleRegressor", 1, FEATURE_TYPES, "X[1..2]", lower_regressor,
      .attrs = NAMED_NODE_ATTRS "aggregate_function? n_targets? target_ids target_nodeids "
                                "target_treeids target_weights? target_weights_as_tensor?@3.." },
    { 0 },
};
