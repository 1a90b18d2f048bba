#include "backend/small_weights.h"

#include "backend/rounding.h"
#include "graph/evaluate.h"
#include "kernels/weight_formats.h"

#include <math.h>

enum { LARGEST_HALF = 65504 };

/* Weights that f16 would turn into infinities, or mostly into zeros, stay as they are. */
static bool suits_halves(const Value *weights)
{
    if (weights->type != OM2_F32 || !weights->is_constant || !is_learnt(weights))
        return false;
    /* The order of the elements does not matter here. */
    while (value_is(weights, IR_RESHAPE) || value_is(weights, IR_TRANSPOSE))
        weights = weights->node->in[0];
    g_autoptr(Tensor) view = evaluate_constant(weights, NULL);
    g_autoptr(Tensor) dense = view ? tensor_dense(view, NULL) : NULL;
    int64_t count = dense ? tensor_elements(dense) : 0, in_range = 0, normal = 0;
    for (int64_t i = 0; i < count; i++) {
        float size = fabsf(((const float *)dense->data)[i]);
        in_range += size <= LARGEST_HALF;
        normal += size >= 0x1p-14F;
    }
    return in_range == count && normal > count / 4;
}

static int group_terms(WeightFormat format)
{
    return format == WEIGHTS_I8 ? INT8_GROUP_TERMS : INT4_GROUP_TERMS;
}

WeightFormat choose_weight_format(const Planner *planner, const Value *matrices, bool is_one_run)
{
    WeightFormat format = planner->program->weight_format;
    if (format == WEIGHTS_F32 || !suits_halves(matrices))
        return WEIGHTS_F32;
    int64_t terms = dim_value(matrices->shape.dims[matrices->shape.rank - 2]);
    return is_one_run && terms % group_terms(format) == 0 ? format : WEIGHTS_F16;
}

/* Per column. */
static int64_t group_bytes(WeightFormat format)
{
    return group_terms(format) / (format == WEIGHTS_I4 ? 2 : 1) + (int64_t)sizeof(float);
}

/* The weight of greatest size becomes the most negative integer, so that all of them are used. The
 * least step keeps the ratios of steps finite. */
static void choose_steps(const float *weights, int terms, int64_t width, int most, float *steps)
{
    for (int64_t column = 0; column < width; column++)
        steps[column] = 0x1p-40F;
    for (int k = 0; k < terms; k++, weights += width) {
        for (int64_t column = 0; column < width; column++)
            steps[column] =
                fabsf(weights[column]) > fabsf(steps[column]) ? weights[column] : steps[column];
    }
    for (int64_t column = 0; column < width; column++)
        steps[column] /= (float)(-most - 1);
}

static void quantize_group(const float *weights, int64_t width, WeightFormat format, uint8_t *group)
{
    int terms = group_terms(format), per_byte = format == WEIGHTS_I4 ? 2 : 1;
    int most = format == WEIGHTS_I4 ? 7 : INT8_MAX;
    float *steps = (float *)(group + terms / per_byte * width);
    choose_steps(weights, terms, width, most, steps);
    for (int k = 0; k < terms; k++, weights += width) {
        uint8_t *bytes = group + k / per_byte * width;
        for (int64_t column = 0; column < width; column++) {
            float nearest = weights[column] / steps[column] + ROUNDING_BIAS - ROUNDING_BIAS;
            unsigned bits = (unsigned)MIN((int)nearest, most) & (2U * most + 1);
            bytes[column] |= bits << (k % per_byte * 4);
        }
    }
}

static void quantize_panels(const Tensor *panels, WeightFormat format, uint8_t *target)
{
    int terms = group_terms(format);
    int64_t width = panels->sizes[panels->rank - 1], size = group_bytes(format) * width;
    int64_t groups = panels->sizes[panels->rank - 2] / terms;
    for (int64_t i = 0; i < tensor_elements(panels) / width / terms; i++, target += size) {
        quantize_group((const float *)panels->data + i * terms * width, width, format, target);
        float *earlier_steps = (float *)target - width;
        for (int64_t column = 0; column < width && i % groups > 0; column++)
            earlier_steps[column] /= ((const float *)(target + size) - width)[column];
    }
}

static void quantize_to_bytes(const Tensor *panels, int lanes, void *target)
{
    (void)lanes;
    quantize_panels(panels, WEIGHTS_I8, target);
}

static void quantize_to_nibbles(const Tensor *panels, int lanes, void *target)
{
    (void)lanes;
    quantize_panels(panels, WEIGHTS_I4, target);
}

Value *shrink_panels(Planner *planner, const Node *node, Value *panels, WeightFormat format)
{
    if (format == WEIGHTS_F32 || format == WEIGHTS_F16)
        return format == WEIGHTS_F32 ? panels : ir_cast(&planner->builder, panels, OM2_F16);
    Shape shape = panels->shape;
    Dim *depth = &shape.dims[shape.rank - 2];
    *depth = dim_of(dim_value(*depth) / group_terms(format) * group_bytes(format));
    Value *bytes = add_stage_node(planner, node, (Method){ 0 }, 0, &shape)->out[0];
    bytes->type = OM2_U8;
    store_prepared(planner, bytes, panels,
                   format == WEIGHTS_I8 ? quantize_to_bytes : quantize_to_nibbles, 0);
    return bytes;
}

Value *shrink_table(Planner *planner, Node *node)
{
    enum { SMALL_TABLE = 1 << 14 };
    Builder *b = &planner->builder;
    Value *table = node->in[0];
    if (planner->program->weight_format == WEIGHTS_F32 ||
        dim_range(shape_elements(&table->shape)).high <= SMALL_TABLE || !suits_halves(table))
        return NULL;
    return ir_cast(b, ir_gather(b, ir_cast(b, table, OM2_F16), node->in[1], node->params.axis),
                   OM2_F32);
}
