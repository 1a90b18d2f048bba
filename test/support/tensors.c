#include "test/support/tensors.h"

#include "graph/evaluate.h"

#include <check.h>
#include <math.h>

Shape shape_from(const char *dims)
{
    g_auto(GStrv) parts = g_strsplit(dims, ",", -1);
    Shape shape = { 0 };
    for (; parts[shape.rank]; shape.rank++)
        ck_assert(dim_parse(parts[shape.rank], NULL, NULL, &shape.dims[shape.rank], NULL));
    return shape;
}

static Tensor *zeros(Om2Type type, const Shape *shape)
{
    int64_t sizes[MAX_RANK];
    shape_sizes(shape, sizes);
    return tensor_new(type, shape->rank, sizes, NULL);
}

Value *constant_from(Builder *b, Om2Type type, const char *dims, const char *elements)
{
    Shape shape = shape_from(dims);
    g_autoptr(Tensor) tensor = zeros(type, &shape);
    g_auto(GStrv) numbers = g_strsplit(elements, " ", -1);
    ck_assert_int_eq(g_strv_length(numbers), tensor_elements(tensor));
    for (int i = 0; numbers[i]; i++)
        tensor_set_float(tensor, i, g_ascii_strtod(numbers[i], NULL));
    return ir_constant(b, tensor);
}

void assert_constant(const Value *value, const char *expected)
{
    ck_assert_msg(value->is_constant, "no constant, where %s is expected", expected);
    g_autoptr(GError) error = NULL;
    g_autoptr(Tensor) tensor = evaluate_constant(value, &error);
    ck_assert_msg(tensor, "%s", error ? error->message : "");
    Shape shape = tensor_shape(tensor);
    ck_assert(shape_equal(&shape, &value->shape));

    g_autofree char *dims = shape_to_string(&shape);
    g_autoptr(GString) text = g_string_new(om2_type_name(tensor->type));
    g_string_append(text, dims);
    for (int64_t i = 0; i < tensor_elements(tensor); i++) {
        double number = tensor_get_float(tensor, i);
        g_string_append_printf(text, " %.10g", isnan(number) ? NAN : number);
    }
    ck_assert_str_eq(text->str, expected);
}

Dim sample_size(Dim symbol, void *unused G_GNUC_UNUSED)
{
    Interval range = dim_range(symbol);
    return dim_of(CLAMP(2 + dim_symbol_name(symbol)[0] % 4, range.low, range.high));
}

GPtrArray *evaluate_on_samples(const Graph *graph, guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func((GDestroyNotify)tensor_unref);
    for (guint i = 0; i < graph->inputs->len; i++) {
        Shape shape = graph_input(graph, i)->shape;
        for (int axis = 0; axis < shape.rank; axis++)
            shape.dims[axis] = dim_map_symbols(shape.dims[axis], sample_size, NULL);
        Tensor *tensor = zeros(graph_input(graph, i)->type, &shape);
        for (int64_t j = 0; j < tensor_elements(tensor); j++)
            tensor_set_float(tensor, j, g_rand_int_range(random, -8, 9) / 4.0);
        g_ptr_array_add(inputs, tensor);
    }
    g_autoptr(GError) error = NULL;
    GPtrArray *outputs = evaluate_graph(graph, (const Tensor *const *)inputs->pdata, &error);
    ck_assert_msg(outputs, "%s", error ? error->message : "");
    return outputs;
}

char *describe_difference(const GPtrArray *expected, const GPtrArray *found, double tolerance)
{
    ck_assert_uint_eq(expected->len, found->len);
    for (guint i = 0; i < expected->len; i++) {
        const Tensor *a = expected->pdata[i], *b = found->pdata[i];
        Shape a_shape = tensor_shape(a), b_shape = tensor_shape(b);
        if (a->type != b->type || !shape_equal(&a_shape, &b_shape))
            return g_strdup_printf("output %u has another type or shape", i);
        for (int64_t j = 0; j < tensor_elements(a); j++) {
            double x = tensor_get_float(a, j), y = tensor_get_float(b, j);
            bool is_close = isfinite(x) && fabs(x - y) <= tolerance * (1 + fabs(x));
            if (x != y && !is_close && !(isnan(x) && isnan(y)))
                return g_strdup_printf("element %ld of output %u is %g, not %g", (long)j, i, y, x);
        }
    }
    return NULL;
}
