/* Random decision trees, evaluated and compiled, against a plain walk down each. */
#include "graph/evaluate.h"
#include "test/support/compiled.h"
#include "test/support/examples.h"
#include "test/support/suite.h"

#include <math.h>

/* The rows fill a band, part of a sweep, and leave a few to walk. */
enum { BRANCHES = 60, LEAVES = 40, TREES = 11, TARGETS = 3, FEATURES = 5, ROWS = 128 + 64 + 5 };
enum { AT_MOST, BELOW, AT_LEAST, ABOVE, EQUAL, UNEQUAL, MEMBER, MODES };

/* Children come later in the list, and trees share some. Sets hold the split and the split + 2. */
typedef struct Trees {
    int modes[BRANCHES], features[BRANCHES], splits[BRANCHES], nan_passes[BRANCHES];
    int next[2][BRANCHES], is_leaf[2][BRANCHES];
    int roots[TREES], targets[LEAVES], weights[LEAVES];
} Trees;

static void append_column(GString *text, const char *name, const int *numbers, int count)
{
    g_string_append_printf(text, ", %s: [", name);
    for (int i = 0; i < count; i++)
        g_string_append_printf(text, "%d, ", numbers[i]);
    g_string_append(text, "]");
}

static void draw_column(GString *text, GRand *random, const char *name, int *numbers, int count,
                        int end)
{
    for (int i = 0; i < count; i++)
        numbers[i] = g_rand_int_range(random, 0, end);
    append_column(text, name, numbers, count);
}

/* Returns the node in YAML. */
static char *draw_trees(GRand *random, Trees *it)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "TreeEnsemble, domain: ai.onnx.ml, opset: 5, n_targets: %d", TARGETS);
    draw_column(text, random, "nodes_modes", it->modes, BRANCHES, MODES);
    draw_column(text, random, "nodes_featureids", it->features, BRANCHES, FEATURES);
    draw_column(text, random, "nodes_splits", it->splits, BRANCHES, 4);
    draw_column(text, random, "nodes_missing_value_tracks_true", it->nan_passes, BRANCHES, 2);
    draw_column(text, random, "tree_roots", it->roots, TREES, BRANCHES);
    draw_column(text, random, "leaf_targetids", it->targets, LEAVES, TARGETS);
    draw_column(text, random, "leaf_weights", it->weights, LEAVES, 100);
    for (int side = 0; side < 2; side++) {
        for (int i = 0; i < BRANCHES; i++) {
            int later = i + g_rand_int_range(random, 1, BRANCHES / 3);
            it->is_leaf[side][i] = later >= BRANCHES;
            it->next[side][i] = later < BRANCHES ? later : g_rand_int_range(random, 0, LEAVES);
        }
        append_column(text, side ? "nodes_truenodeids" : "nodes_falsenodeids", it->next[side],
                      BRANCHES);
        append_column(text, side ? "nodes_trueleafs" : "nodes_falseleafs", it->is_leaf[side],
                      BRANCHES);
    }
    g_string_append(text, ", membership_values: [");
    for (int i = 0; i < BRANCHES; i++) {
        if (it->modes[i] == MEMBER)
            g_string_append_printf(text, "%d, %d, .nan, ", it->splits[i] + 2, it->splits[i]);
    }
    return g_string_free(g_string_append(text, "]"), false);
}

static int find_leaf(const Trees *it, int node, const float *row)
{
    float x = row[it->features[node]], t = (float)it->splits[node];
    const bool outcomes[] = { x <= t, x<t, x >= t, x> t, x == t, x != t, x == t || x == t + 2 };
    bool passes = outcomes[it->modes[node]] || (isnan(x) && it->nan_passes[node]);
    int next = it->next[passes][node];
    return it->is_leaf[passes][node] ? next : find_leaf(it, next, row);
}

static const char *const widths[] = { "x86-64", "x86-64-v3", "x86-64-v4" };

START_TEST(each_row_reaches_the_leaves_that_its_tests_choose)
{
    static const float samples[] = { -INFINITY, 0, 0.5F, 1, 2, 3, 4, INFINITY, NAN };
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    Trees trees;
    g_autofree char *node = draw_trees(random, &trees);
    g_autoptr(Tensor) x = tensor_new(OM2_F32, 2, (int64_t[]){ ROWS, FEATURES }, NULL);
    g_autoptr(Tensor) expected = tensor_new(OM2_F32, 2, (int64_t[]){ ROWS, TARGETS }, NULL);
    for (int64_t i = 0; i < ROWS; i++) {
        float *row = (float *)x->data + i * FEATURES, *sums = (float *)expected->data + i * TARGETS;
        for (int j = 0; j < FEATURES; j++)
            row[j] = samples[g_rand_int_range(random, 0, G_N_ELEMENTS(samples))];
        for (int tree = 0; tree < TREES; tree++) {
            int leaf = find_leaf(&trees, trees.roots[tree], row);
            sums[trees.targets[leaf]] += (float)trees.weights[leaf];
        }
    }

    g_autoptr(GError) error = NULL;
    g_autoptr(Graph) graph =
        lower_example(&(Example){ node, { "input {type: f32, shape: [n, 5]}" }, { NULL } }, &error);
    ck_assert_msg(graph, "%s", error->message);
    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    g_ptr_array_add(inputs, x);
    g_autoptr(GPtrArray) evaluated = evaluate_graph(graph, (const Tensor **)inputs->pdata, &error);
    ck_assert(evaluated && tensor_equal(evaluated->pdata[0], expected));
    g_autoptr(GPtrArray) compiled =
        run_graph(graph, &(Compilation){ .machine = widths[_i] }, inputs);
    ck_assert(tensor_equal(compiled->pdata[0], expected));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_row_reaches_the_leaves_that_its_tests_choose, 0,
                        G_N_ELEMENTS(widths));
}
