/* ConvTranspose, which is split into phases, against its definition. */
#include "graph/evaluate.h"
#include "test/support/cases.h"
#include "test/support/examples.h"
#include "test/support/suite.h"

enum { CHANNELS_PER_GROUP = 2, FILTERS_PER_GROUP = 3 };

typedef struct Axis {
    int input, kernel, stride, dilation, before, after, extra, output;
} Axis;

static Axis random_axis(GRand *random, bool whole_strides)
{
    Axis axis = { .input = g_rand_int_range(random, 1, 5) };
    axis.stride = g_rand_int_range(random, 1, 5);
    axis.kernel = whole_strides ? axis.stride * g_rand_int_range(random, 1, 3)
                                : g_rand_int_range(random, 1, 6);
    axis.dilation = whole_strides ? 1 : g_rand_int_range(random, 1, 4);
    axis.extra = g_rand_int_range(random, 0, axis.stride);
    int full = (axis.input - 1) * axis.stride + (axis.kernel - 1) * axis.dilation + 1 + axis.extra;
    axis.before = g_rand_int_range(random, 0, full);
    axis.after = g_rand_int_range(random, 0, full - axis.before);
    axis.output = full - axis.before - axis.after;
    return axis;
}

static Tensor *random_tensor(GRand *random, const int64_t sizes[4])
{
    Tensor *tensor = tensor_new(OM2_F32, 4, sizes, NULL);
    for (int64_t i = 0; i < tensor_elements(tensor); i++)
        tensor_set_float(tensor, i, g_rand_int_range(random, -9, 10));
    return tensor;
}

/* Where input `i` lands through tap `k`, or -1. */
static int64_t target(const Axis *axis, int64_t i, int64_t k)
{
    int64_t position = i * axis->stride + k * axis->dilation - axis->before;
    return position >= 0 && position < axis->output ? position : -1;
}

static Tensor *scatter_products(const Tensor *x, const Tensor *weights, int groups, const Axis *h,
                                const Axis *w)
{
    Tensor *y = tensor_new(
        OM2_F32, 4, (int64_t[]){ 1, groups * FILTERS_PER_GROUP, h->output, w->output }, NULL);
    int64_t taps = h->kernel * w->kernel, pixels = h->input * w->input;
    for (int64_t i = 0; i < tensor_elements(x); i++) {
        int64_t channel = i / pixels;
        for (int64_t j = 0; j < FILTERS_PER_GROUP * taps; j++) {
            int64_t filter = channel / CHANNELS_PER_GROUP * FILTERS_PER_GROUP + j / taps;
            int64_t row = target(h, i % pixels / w->input, j % taps / w->kernel);
            int64_t column = target(w, i % w->input, j % w->kernel);
            if (row >= 0 && column >= 0)
                ((float *)y->data)[(filter * h->output + row) * w->output + column] +=
                    tensor_get_float(x, i) *
                    tensor_get_float(weights, channel * FILTERS_PER_GROUP * taps + j);
        }
    }
    return y;
}

static char *input_like(const Tensor *tensor)
{
    Shape shape = tensor_shape(tensor);
    g_autofree char *text = shape_to_string(&shape);
    return g_strdup_printf("input {type: f32, shape: %s}", text);
}

START_TEST(phases_add_up_to_the_definition)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    Axis h = random_axis(random, _i % 2), w = random_axis(random, _i % 2);
    int groups = g_rand_int_range(random, 1, 3), channels = groups * CHANNELS_PER_GROUP;
    g_autoptr(Tensor) x = random_tensor(random, (int64_t[]){ 1, channels, h.input, w.input });
    g_autoptr(Tensor) weights =
        random_tensor(random, (int64_t[]){ channels, FILTERS_PER_GROUP, h.kernel, w.kernel });
    g_autofree char *op =
        g_strdup_printf("ConvTranspose, group: %d, strides: [%d, %d], dilations: [%d, %d], "
                        "pads: [%d, %d, %d, %d], output_padding: [%d, %d]",
                        groups, h.stride, w.stride, h.dilation, w.dilation, h.before, w.before,
                        h.after, w.after, h.extra, w.extra);
    g_autofree char *x_text = input_like(x), *weights_text = input_like(weights);

    g_autoptr(GError) error = NULL;
    g_autoptr(Graph) graph =
        lower_example(&(Example){ op, { x_text, weights_text }, { NULL } }, &error);
    ck_assert_msg(graph, "%s: %s", op, error->message);
    g_autoptr(GPtrArray) outputs = evaluate_graph(graph, (const Tensor *[]){ x, weights }, NULL);
    g_autoptr(Tensor) expected = scatter_products(x, weights, groups, &h, &w);
    g_autofree char *difference = tensor_difference(outputs->pdata[0], expected);
    ck_assert_msg(!difference, "%s: %s", op, difference);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, phases_add_up_to_the_definition, 0, 80);
}
