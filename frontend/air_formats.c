/* Which axis holds the channels, for the operators whose attributes do not say.
 *
 * A node's own descriptors decide. Where they are blank, the format comes down from the producers,
 * through the operators that leave the axes where they are.
 */
#include "frontend/air_reader.h"

static const char *const need_formats[] = {
    "BNInfer",
    "Conv2D",
    "Conv2DTranspose",
    "Conv2DTransposeD",
    "DepthwiseConv2D",
    "PRelu",
    "ResizeBilinearV2",
    "ResizeNearestNeighborV2",
    NULL,
};

static const char *const keep_formats[] = {
    "Abs",    "Add",         "AddV2",     "AvgPool",     "AvgPoolV2", "BatchNorm",  "BiasAdd",
    "Cast",   "ClipByValue", "Concat",    "ConcatD",     "ConcatV2",  "ConcatV2D",  "Div",
    "Erf",    "Exp",         "Gelu",      "HardSigmoid", "HardSwish", "Identity",   "LeakyRelu",
    "Log",    "MaxPool",     "MaxPoolV3", "Maximum",     "Minimum",   "Mul",        "Neg",
    "Pad",    "PadD",        "PadV3",     "Pow",         "RealDiv",   "Reciprocal", "Relu",
    "Relu6",  "Rsqrt",       "Sigmoid",   "Slice",       "SliceD",    "Softplus",   "Split",
    "SplitD", "SplitV",      "SplitVD",   "Sqrt",        "Square",    "Sub",        "Tanh",
    NULL,
};

static const char *first_of(const char *preferred, const char *other)
{
    return *preferred ? preferred : other;
}

static const char *edge_format(AirEdge edge)
{
    if (!edge.node)
        return "";
    const Air__Op *op = edge.node->proto;
    const Air__Attr *value = air_op_is_const(op) ? air_find(AIR_ATTRS(op), "value") : NULL;
    const Air__Desc *other = value                   ? value->t->desc
                             : air_op_is(op, "Data") ? air_input_desc(op, 0)
                                                     : NULL;
    return first_of(air_logical_format(air_output_desc(op, edge.port)),
                    first_of(air_logical_format(other), edge.node->format));
}

/* The slot of the image that the output is laid out like. */
static guint image_slot(const AirNode *node)
{
    const Attr *names = attrs_find(node->node->attrs, AIR_INPUT_NAMES);
    for (int slot = 0; names && slot < names->count; slot++) {
        if (g_str_equal(names->strings[slot], "x"))
            return slot;
    }
    return air_op_is(node->proto, "Conv2DTranspose");
}

static const char *input_format(const AirNode *node, guint slot)
{
    const Air__Op *op = node->proto;
    const char *stated =
        slot == image_slot(node) ? air_find_text(AIR_ATTRS(op), "data_format", "") : "";
    return first_of(air_logical_format(air_input_desc(op, slot)),
                    first_of(stated, edge_format(air_input(node, slot))));
}

static void note_formats(AirNode *node)
{
    guint count = node->inputs->len;
    g_autofree const char **formats = g_new(const char *, count + 1);
    for (guint slot = 0; slot < count; slot++)
        formats[slot] = input_format(node, slot);
    attrs_add_strings(node->node->attrs, AIR_FORMATS, (int)count, formats);
    node->format = image_slot(node) < count ? formats[image_slot(node)] : "";
}

/* A constant operand, such as a bias, says nothing of the image; nor do operands that disagree. */
static void inherit_format(AirNode *node)
{
    const char *found = "";
    for (guint slot = 0; slot < node->inputs->len; slot++) {
        AirEdge edge = air_input(node, slot);
        const char *format =
            edge.node && !air_op_is_const(edge.node->proto) ? input_format(node, slot) : "";
        if (*found && *format && !g_str_equal(found, format))
            return;
        found = first_of(found, format);
    }
    node->format = found;
}

void air_note_formats(const AirScope *scope)
{
    for (guint i = 0; i < scope->graph->nodes->len; i++) {
        const Node *sorted = graph_node(scope->graph, i);
        if (!node_is_air(sorted))
            continue;
        AirNode *node = g_hash_table_lookup(scope->names, sorted->origin.name);
        if (g_strv_contains(need_formats, node->proto->type))
            note_formats(node);
        else if (g_strv_contains(keep_formats, node->proto->type))
            inherit_format(node);
    }
}
