#include "atc/compare.h"

#include "package/shape_text.h"

#include <inttypes.h>
#include <math.h>

/* Of an element's own size. The half floats get a few of their own steps. */
static double tolerance_of(Om2Type type)
{
    return type == OM2_BF16 ? 3e-2 : type == OM2_F16 ? 4e-3 : 1e-3;
}

/* What cancellation leaves of a sum is small, but its error is that of the terms. */
static double noise_floor(const Tensor *tensor)
{
    double sum = 0;
    int64_t count = tensor_elements(tensor);
    for (int64_t i = 0; type_in(tensor->type, ANY_FLOATS) && i < count; i++) {
        double size = fabs(tensor_get_float(tensor, i));
        /* Masks put huge numbers among ordinary ones. */
        sum += size < 1e9 ? size : 0;
    }
    return 1e-7 + tolerance_of(tensor->type) * sum / (double)MAX(count, 1);
}

static char *element_difference(const Tensor *found, const Tensor *expected, int64_t i,
                                double noise)
{
    if (found->type == OM2_STRING) {
        const char *got = ((const char **)found->data)[i],
                   *wanted = ((const char **)expected->data)[i];
        return g_str_equal(got, wanted)
                   ? NULL
                   : g_strdup_printf("\"%s\", not \"%s\"", escaped_name(got), escaped_name(wanted));
    }
    if (!type_in(found->type, ANY_FLOATS)) {
        int64_t got = tensor_get_int(found, i), wanted = tensor_get_int(expected, i);
        return got == wanted ? NULL
               : found->type == OM2_U64
                   ? g_strdup_printf("%" PRIu64 ", not %" PRIu64, (uint64_t)got, (uint64_t)wanted)
                   : g_strdup_printf("%" PRId64 ", not %" PRId64, got, wanted);
    }
    double got = tensor_get_float(found, i), wanted = tensor_get_float(expected, i);
    bool agree = isfinite(wanted)
                     ? fabs(got - wanted) <= noise + tolerance_of(found->type) * fabs(wanted)
                     : got == wanted || (isnan(got) && isnan(wanted));
    return agree ? NULL : g_strdup_printf("%.7g, not %.7g", got, wanted);
}

static char *position_text(const Tensor *tensor, int64_t position)
{
    int64_t index[MAX_RANK];
    for (int axis = tensor->rank - 1; axis >= 0; position /= tensor->sizes[axis--])
        index[axis] = position % tensor->sizes[axis];
    Shape shape = shape_of(tensor->rank, index);
    return shape_to_string(&shape);
}

static char *tensors_difference(const Tensor *found, const Tensor *expected)
{
    ShapeText got = shape_text(found->type, found->rank, found->sizes);
    ShapeText wanted = shape_text(expected->type, expected->rank, expected->sizes);
    if (!g_str_equal(got.text, wanted.text))
        return g_strdup_printf("it is %s, not %s", got.text, wanted.text);
    double noise = noise_floor(expected);
    for (int64_t i = 0, count = tensor_elements(expected); i < count; i++) {
        g_autofree char *difference = element_difference(found, expected, i, noise);
        if (!difference)
            continue;
        g_autofree char *position = position_text(expected, i);
        return g_strdup_printf("element %s is %s", position, difference);
    }
    return NULL;
}

char *value_difference(const OnnxValue *found, const OnnxValue *expected)
{
    if (!found->tensors || !expected->tensors)
        return found->tensors == expected->tensors
                   ? NULL
                   : g_strdup(found->tensors ? "it is not empty" : "it is empty");
    if (found->tensors->len != expected->tensors->len)
        return g_strdup_printf("it has %u tensors, not %u", found->tensors->len,
                               expected->tensors->len);
    for (guint i = 0; i < found->tensors->len; i++) {
        g_autofree char *difference =
            tensors_difference(found->tensors->pdata[i], expected->tensors->pdata[i]);
        if (difference)
            return found->is_sequence ? g_strdup_printf("in tensor %u, %s", i, difference)
                                      : g_strdup(difference);
    }
    return NULL;
}
