/* Follows one element at a time back to where it comes from, so that the known parts of a shape
 * stay known when others depend on data. */
#include "graph/evaluate_dims.h"

#include "graph/dim_prove.h"
#include "graph/evaluate.h"
#include "graph/guards.h"
#include "graph/primitives.h"
#include "graph/size_arithmetic.h"

enum {
    MAX_FOLLOWED_ELEMENTS = 64,
    MAX_STEPS_FOR_FACTS = 48,
    MAX_STEPS_FOR_SIZES = 1024,
    MAX_COMPARED_NODES = 64,
};

/* The element of `value` at `position`, counted in row-major order. */
typedef struct Element {
    const Value *value;
    int64_t position;
} Element;

typedef struct Finding {
    Element element;
    Quantity quantity;
} Finding;

typedef struct Search {
    const Graph *graph;
    int steps_left;
    /* Only for derive_size(). */
    GPtrArray *measures; /* Node */
    GArray *margins;     /* Dim: floats are exact if none of these is negative */
    GArray *findings;    /* Finding: so that what is used twice is followed once */
} Search;

static bool find(Search *search, Element element, Quantity *found);

/* -1 unless the value has a fixed number of elements, at most `most`. */
static int element_count(const Value *value, int most)
{
    if (!type_in(value->type, PLAIN_TYPES) || !shape_is_static(&value->shape))
        return -1;
    int64_t count = dim_value(shape_elements(&value->shape));
    return count <= most ? (int)count : -1;
}

static bool read_constant(const Tensor *tensor, int64_t position, Quantity *found)
{
    if (type_in(tensor->type, ANY_FLOATS))
        return quantity_of_float(tensor_get_float(tensor, position), found);
    *found = whole(dim_of(tensor_get_int(tensor, position)));
    return tensor->type != OM2_U64 || found->numerator.constant >= 0;
}

bool evaluate_dims(const Value *value, Shape *elements)
{
    if (value->elements) {
        *elements = *value->elements;
        return true;
    }
    int count = type_in(value->type, INTEGER_OR_BOOL) ? element_count(value, MAX_RANK) : -1;
    g_autoptr(Tensor) tensor =
        count >= 0 && value->is_constant ? evaluate_constant(value, NULL) : NULL;
    if (!tensor)
        return false;
    *elements = (Shape){ .rank = count };
    for (int i = 0; i < count; i++) {
        Quantity found;
        if (!read_constant(tensor, i, &found))
            return false;
        elements->dims[i] = found.numerator;
    }
    return true;
}

static int64_t size_along(const Value *value, int axis)
{
    return dim_value(value->shape.dims[axis]);
}

static void unravel(Element element, int64_t *index)
{
    for (int axis = element.value->shape.rank - 1; axis >= 0; axis--) {
        index[axis] = element.position % size_along(element.value, axis);
        element.position /= size_along(element.value, axis);
    }
}

/* Axes of size 1 repeat. */
static Element element_at(const Value *value, const int64_t *index)
{
    int64_t position = 0;
    for (int axis = 0; axis < value->shape.rank; axis++)
        position = position * size_along(value, axis) + index[axis] % size_along(value, axis);
    return (Element){ value, position };
}

static bool has_small_operands(const Node *node)
{
    bool small = true;
    for (int i = 0; small && i < node->input_count; i++)
        small = element_count(node->in[i], MAX_FOLLOWED_ELEMENTS) >= 0;
    return small;
}

static bool gathered_from(Search *search, const Node *node, int64_t *index, Element *source)
{
    int axis = node->params.axis, index_rank = node->in[1]->shape.rank;
    int64_t size = size_along(node->in[0], axis);
    Quantity which;
    if (!find(search, element_at(node->in[1], index + axis), &which) ||
        !dim_is_static(which.numerator))
        return false;
    int64_t chosen = dim_value(which.numerator), from[MAX_RANK] = { 0 };
    if (chosen < -size || chosen >= size)
        return false;
    for (int i = 0; i < node->in[0]->shape.rank; i++)
        from[i] = i < axis ? index[i] : i > axis ? index[i + index_rank - 1] : chosen + size;
    *source = element_at(node->in[0], from);
    return true;
}

/* If the element's node only moves it, goes back to the operand. */
static bool step_back(Search *search, Element *element)
{
    const Node *node = element->value->node;
    if (!node || !has_small_operands(node))
        return false;
    const Params *params = &node->params;
    int64_t index[MAX_RANK + 1] = { 0 }, from[MAX_RANK] = { 0 }, *along = &index[params->axis];
    unravel(*element, index);
    int part = 0;
    switch (node->op) {
    case IR_RESHAPE:
        element->value = node->in[0];
        return true;
    case IR_GATHER:
        return gathered_from(search, node, index, element);
    case IR_TRANSPOSE:
        for (int axis = 0; axis < params->perm.rank; axis++)
            from[params->perm.axes[axis]] = index[axis];
        *element = element_at(node->in[0], from);
        return true;
    case IR_SLICE:
        if (!dim_is_static(params->slice.start))
            return false;
        *along = dim_value(params->slice.start) + *along * params->slice.step;
        break;
    case IR_PAD:
        if (!dim_is_static(params->pad.before))
            return false;
        *along -= dim_value(params->pad.before);
        part = *along < 0 || *along >= size_along(node->in[0], params->axis);
        break;
    case IR_CONCAT:
        for (; *along >= size_along(node->in[part], params->axis); part++)
            *along -= size_along(node->in[part], params->axis);
        break;
    case IR_BROADCAST:
        break;
    default:
        return false;
    }
    *element = element_at(node->in[part], index);
    return true;
}

/* As far back as the element is only moved, and not yet known. */
static Element trace(Search *search, Element element)
{
    while (!element.value->elements && !element.value->contents && search->steps_left-- > 0 &&
           step_back(search, &element)) {
    }
    return element;
}

/* Exporters repeat a computation for each of its uses, and duplicates are merged only later. */
static bool is_same_value(const Value *x, const Value *y, int *nodes_left)
{
    if (x == y || !x->node || !y->node)
        return x == y;
    Node twin = *y->node;
    if (--*nodes_left < 0 || twin.op != x->node->op || twin.op == IR_OPERATOR ||
        twin.output_count != 1)
        return false;
    twin.in = x->node->in;
    bool same = primitive_equal(x->node, &twin);
    for (int i = 0; same && i < twin.input_count; i++)
        same = is_same_value(x->node->in[i], y->node->in[i], nodes_left);
    return same;
}

/* Whether a measure has read this element already, so that its symbol will do. */
static bool find_measured(const Search *search, Element element, Quantity *found)
{
    for (guint i = 0; search->measures && i < search->measures->len; i++) {
        const Node *measure = search->measures->pdata[i];
        Element measured =
            trace(&(Search){ .graph = search->graph, .steps_left = MAX_STEPS_FOR_FACTS },
                  (Element){ measure->in[0], 0 });
        int nodes_left = MAX_COMPARED_NODES;
        *found = whole(measure->params.symbol);
        if (measured.position == element.position &&
            is_same_value(measured.value, element.value, &nodes_left))
            return true;
    }
    return false;
}

/* Whether the float holds the number exactly, or a guard can be added that it does. */
static bool keep_exact(Search *search, Om2Type type, Quantity number)
{
    Dim limit = dim_of((int64_t)1 << (type == OM2_F32 ? 24 : 53));
    Dim margin = dim_sub(limit, dim_abs(number.numerator));
    if (graph_knows_at_least(search->graph, margin, dim_of(0)))
        return true;
    if (!search->margins || dim_surely_less(margin, dim_of(0)))
        return false;
    dim_list_add(search->margins, margin);
    return true;
}

static bool apply(Search *search, const Node *node, const Quantity *x, Quantity *result)
{
    Function function = node->params.function;
    Om2Type type = node->out[0]->type;
    /* The shape rule guards a divisor only if it knows all its elements. */
    if (function_can_fault(function, type) && !node->in[1]->elements &&
        !dim_surely_differ(x[1].numerator, dim_of(0)))
        return false;
    return apply_to_quantities(search->graph, function, type, x, result) &&
           (!type_in(type, FLOATS) || keep_exact(search, type, *result));
}

/* Whether the second operand is a bound that no exact float reaches, as a Clip's absent one is. */
static bool is_open_bound(const Node *node)
{
    Function function = node->params.function;
    double bound = 0;
    return (function == FN_MIN || function == FN_MAX) && value_is_uniform(node->in[1], &bound) &&
           (function == FN_MIN ? bound : -bound) >= 0x1p53;
}

static bool find_elementwise(Search *search, Element element, Quantity *found)
{
    const Node *node = element.value->node;
    int64_t index[MAX_RANK] = { 0 };
    unravel(element, index);
    if (is_open_bound(node))
        return find(search, element_at(node->in[0], index), found);
    Quantity x[3] = { whole(dim_of(0)), whole(dim_of(0)), whole(dim_of(0)) };
    for (int i = 0; i < node->input_count; i++) {
        if (!find(search, element_at(node->in[i], index), &x[i]))
            return false;
        if (node->params.function == FN_WHERE && dim_is_static(x[0].numerator))
            return find(search, element_at(node->in[dim_is(x[0].numerator, 0) ? 2 : 1], index),
                        found);
    }
    return apply(search, node, x, found);
}

static bool find_reduced(Search *search, Element element, Quantity *found)
{
    const Node *node = element.value->node;
    int count = element_count(node->in[0], MAX_FOLLOWED_ELEMENTS), folded = 0;
    /* The order in which floats are summed is open. */
    for (int position = 0; position < count && !type_in(element.value->type, FLOATS); position++) {
        Element part = { node->in[0], position };
        int64_t index[MAX_RANK] = { 0 };
        unravel(part, index);
        if (element_at(element.value, index).position != element.position)
            continue;
        Quantity x[3] = { *found, whole(dim_of(0)), whole(dim_of(0)) };
        if (!find(search, part, &x[1]) || (folded > 0 && !apply(search, node, x, found)))
            return false;
        if (folded++ == 0)
            *found = x[1];
    }
    return folded > 0;
}

static bool recall(const Search *search, Element element, Quantity *found)
{
    for (guint i = 0; search->findings && i < search->findings->len; i++) {
        const Finding *finding = &g_array_index(search->findings, Finding, i);
        if (finding->element.value == element.value &&
            finding->element.position == element.position) {
            *found = finding->quantity;
            return true;
        }
    }
    return false;
}

static bool find(Search *search, Element element, Quantity *found)
{
    *found = whole(dim_of(0));
    element = trace(search, element);
    const Value *value = element.value;
    if (value->elements) {
        *found = whole(value->elements->dims[element.position]);
        return true;
    }
    if (value->contents)
        return read_constant(value->contents, element.position, found);
    if (recall(search, element, found) || find_measured(search, element, found))
        return true;
    if (search->steps_left < 0 || !value->node || !has_small_operands(value->node))
        return false;
    bool is_found = value_is(value, IR_ELEMENTWISE)
                        ? find_elementwise(search, element, found)
                        : value_is(value, IR_REDUCE) && find_reduced(search, element, found);
    if (is_found && search->findings)
        g_array_append_vals(search->findings, (&(Finding){ element, *found }), 1);
    return is_found;
}

bool derive_elements(const Graph *graph, const Node *node, Shape *elements)
{
    if (node->op == IR_DIMS || node->op == IR_MEASURE) {
        *elements =
            node->op == IR_DIMS ? node->params.shape : (Shape){ 1, { node->params.symbol } };
        return true;
    }
    const Value *result = node->out[0];
    if (!type_in(result->type, INTEGER_OR_BOOL) || node->output_count != 1)
        return false;
    *elements = (Shape){ .rank = element_count(result, MAX_RANK) };
    for (int i = 0; i < elements->rank; i++) {
        Quantity found;
        if (!find(&(Search){ .graph = graph, .steps_left = MAX_STEPS_FOR_FACTS },
                  (Element){ result, i }, &found))
            return false;
        elements->dims[i] = found.numerator;
    }
    return elements->rank >= 0 && (result->type != OM2_BOOL || shape_is_static(elements));
}

static GPtrArray *measures_of_data(const Graph *graph)
{
    GPtrArray *measures = g_ptr_array_new();
    for (guint i = 0; i < graph->nodes->len && dim_set_count(graph->late_symbols) > 0; i++) {
        Node *node = graph_node(graph, i);
        if (node->op == IR_MEASURE && !node->in[0]->elements)
            g_ptr_array_add(measures, node);
    }
    return measures;
}

bool derive_size(Builder *b, const Value *x, Dim *size)
{
    Shape known;
    if (evaluate_dims(x, &known)) {
        *size = known.dims[0];
        return true;
    }
    g_autoptr(GPtrArray) measures = measures_of_data(b->graph);
    g_autoptr(GArray) margins = dim_list_new();
    Quantity found;
    g_autoptr(GArray) findings = g_array_new(FALSE, FALSE, sizeof(Finding));
    Search search = { b->graph, MAX_STEPS_FOR_SIZES, measures, margins, findings };
    if (!find(&search, (Element){ x, 0 }, &found))
        return false;
    for (guint i = 0; i < margins->len; i++)
        ir_guard_at_least(b, dim_list_at(margins, i), dim_of(0),
                          "a size that passes through a float must be small enough to stay exact");
    *size = found.numerator;
    return true;
}
