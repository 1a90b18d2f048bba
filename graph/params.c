#include "graph/params.h"

#include "graph/symbol_source.h"

typedef enum FieldForm {
    FORM_INT,
    FORM_INT64,
    FORM_DIM,
    FORM_BOOL,
    FORM_FUNCTION,
    FORM_ROUTINE,
    FORM_TYPE,
    FORM_TENSOR,
    FORM_GRAPH,
    FORM_SHAPE,
    FORM_PERM,
    FORM_AXES,
    FORM_WINDOW_INT64,
    FORM_WINDOW_DIM,
} FieldForm;

static const struct {
    const char *wanted;
    bool is_list, is_symbolic;
} forms[] = {
    [FORM_INT] = { "a small integer", false, false },
    [FORM_INT64] = { "an integer", false, false },
    [FORM_DIM] = { "a dimension", false, true },
    [FORM_BOOL] = { "0 or 1", false, false },
    [FORM_FUNCTION] = { "the name of a function, such as add", false, false },
    [FORM_ROUTINE] = { "the name of a text routine, such as equal", false, false },
    [FORM_TYPE] = { "the name of a type, such as f32", false, false },
    [FORM_TENSOR] = { "a tensor", false, false },
    [FORM_GRAPH] = { "a graph", false, false },
    [FORM_SHAPE] = { "a list of at most " G_STRINGIFY(OM2_MAX_RANK) " dimensions", true, true },
    [FORM_PERM] = { "a list of axes, counted from 0", true, false },
    [FORM_AXES] = { "a list of axes, counted from 0", true, false },
    [FORM_WINDOW_INT64] = { "a list of one integer per spatial axis (1 to 3)", true, false },
    [FORM_WINDOW_DIM] = { "a list of one dimension per spatial axis (1 to 3)", true, true },
};

static const struct {
    const char *name;
    FieldForm form;
    size_t offset; /* for a window, of its first axis's member */
} fields[] = {
    [FIELD_VALUE] = { "value", FORM_TENSOR, offsetof(Params, tensor) },
    [FIELD_VALUES] = { "values", FORM_SHAPE, offsetof(Params, shape) },
    [FIELD_SHAPE] = { "shape", FORM_SHAPE, offsetof(Params, shape) },
    [FIELD_TO] = { "to", FORM_TYPE, offsetof(Params, type) },
    [FIELD_FUNCTION] = { "function", FORM_FUNCTION, offsetof(Params, function) },
    [FIELD_PERM] = { "perm", FORM_PERM, offsetof(Params, perm) },
    [FIELD_AXIS] = { "axis", FORM_INT, offsetof(Params, axis) },
    [FIELD_AXES] = { "axes", FORM_AXES, offsetof(Params, axes) },
    [FIELD_START] = { "start", FORM_DIM, offsetof(Params, slice.start) },
    [FIELD_SIZE] = { "size", FORM_DIM, offsetof(Params, slice.size) },
    [FIELD_STEP] = { "step", FORM_INT64, offsetof(Params, slice.step) },
    [FIELD_BEFORE] = { "before", FORM_DIM, offsetof(Params, pad.before) },
    [FIELD_AFTER] = { "after", FORM_DIM, offsetof(Params, pad.after) },
    [FIELD_DESCENDING] = { "descending", FORM_BOOL, offsetof(Params, descending) },
    [FIELD_CENTRED] = { "centred", FORM_BOOL, offsetof(Params, centred) },
    [FIELD_WINDOW] = { "window", FORM_WINDOW_INT64, offsetof(Params, window.axes[0].size) },
    [FIELD_STRIDES] = { "strides", FORM_WINDOW_INT64, offsetof(Params, window.axes[0].stride) },
    [FIELD_DILATIONS] = { "dilations", FORM_WINDOW_INT64,
                          offsetof(Params, window.axes[0].dilation) },
    [FIELD_PADS_BEFORE] = { "before", FORM_WINDOW_DIM,
                            offsetof(Params, window.axes[0].pad_before) },
    [FIELD_PADS_AFTER] = { "after", FORM_WINDOW_DIM, offsetof(Params, window.axes[0].pad_after) },
    [FIELD_GROUPS] = { "groups", FORM_INT64, offsetof(Params, groups) },
    [FIELD_ROUTINE] = { "routine", FORM_ROUTINE, offsetof(Params, text.routine) },
    [FIELD_WIDTH] = { "width", FORM_DIM, offsetof(Params, text.width) },
    [FIELD_BODY] = { "body", FORM_GRAPH, offsetof(Params, recurrence.body) },
    [FIELD_STATES] = { "states", FORM_INT, offsetof(Params, recurrence.states) },
    [FIELD_SEQUENCES] = { "sequences", FORM_INT, offsetof(Params, recurrence.sequences) },
    [FIELD_SYMBOL] = { "symbol", FORM_DIM, offsetof(Params, symbol) },
    [FIELD_THEN] = { "then", FORM_GRAPH, offsetof(Params, branches[0]) },
    [FIELD_ELSE] = { "else", FORM_GRAPH, offsetof(Params, branches[1]) },
    [FIELD_LOOP_BODY] = { "body", FORM_GRAPH, offsetof(Params, loop.body) },
    [FIELD_CARRIED] = { "carried", FORM_INT, offsetof(Params, loop.carried) },
};

const char *field_name(Field field)
{
    return fields[field].name;
}

static void *member(Field field, const Params *params, int window_axis)
{
    return (char *)params + fields[field].offset + window_axis * sizeof(WindowAxis);
}

static Shape lone(Dim number)
{
    return (Shape){ 1, { number } };
}

Shape field_numbers(Field field, const Params *params)
{
    Shape list = { 0 };
    switch (fields[field].form) {
    case FORM_INT:
        return lone(dim_of(*(int *)member(field, params, 0)));
    case FORM_INT64:
        return lone(dim_of(*(int64_t *)member(field, params, 0)));
    case FORM_DIM:
        return lone(*(Dim *)member(field, params, 0));
    case FORM_BOOL:
        return lone(dim_of(*(bool *)member(field, params, 0)));
    case FORM_FUNCTION:
        return lone(dim_of(params->function));
    case FORM_ROUTINE:
        return lone(dim_of(params->text.routine));
    case FORM_TYPE:
        return lone(dim_of(params->type));
    case FORM_SHAPE:
        return params->shape;
    case FORM_PERM:
        for (; list.rank < params->perm.rank; list.rank++)
            list.dims[list.rank] = dim_of(params->perm.axes[list.rank]);
        break;
    case FORM_AXES:
        for (int axis = 0; axis < MAX_RANK; axis++) {
            if (params->axes & AXIS_BIT(axis))
                list.dims[list.rank++] = dim_of(axis);
        }
        break;
    case FORM_WINDOW_INT64:
        for (; list.rank < params->window.rank; list.rank++)
            list.dims[list.rank] = dim_of(*(int64_t *)member(field, params, list.rank));
        break;
    case FORM_WINDOW_DIM:
        for (; list.rank < params->window.rank; list.rank++)
            list.dims[list.rank] = *(Dim *)member(field, params, list.rank);
        break;
    case FORM_TENSOR:
    case FORM_GRAPH:
        break;
    }
    return list;
}

void field_map_dims(Field field, Params *params, DimMap *map, void *context)
{
    FieldForm form = fields[field].form;
    int count = forms[form].is_symbolic ? field_numbers(field, params).rank : 0;
    for (int i = 0; i < count; i++) {
        Dim *dim = form == FORM_SHAPE ? &params->shape.dims[i] : member(field, params, i);
        *dim = map(*dim, context);
    }
}

static void add_numbers(GPtrArray *attrs, const char *name, const Shape *numbers, bool is_list)
{
    int64_t ints[MAX_RANK] = { 0 };
    g_autoptr(GPtrArray) strings = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < numbers->rank; i++) {
        ints[i] = numbers->dims[i].constant;
        g_ptr_array_add(strings, dim_to_string(numbers->dims[i]));
    }
    if (shape_is_static(numbers) && is_list)
        attrs_add_ints(attrs, name, numbers->rank, ints);
    else if (shape_is_static(numbers))
        attrs_add_int(attrs, name, ints[0]);
    else if (is_list)
        attrs_add_strings(attrs, name, numbers->rank, (const char *const *)strings->pdata);
    else
        attrs_add_string(attrs, name, strings->pdata[0]);
}

void field_to_attr(Field field, const Params *params, GPtrArray *attrs)
{
    const char *name = fields[field].name;
    FieldForm form = fields[field].form;
    Shape numbers = field_numbers(field, params);
    if (form == FORM_FUNCTION)
        attrs_add_string(attrs, name, function_info(params->function)->name);
    else if (form == FORM_ROUTINE)
        attrs_add_string(attrs, name, text_routine_info(params->text.routine)->name);
    else if (form == FORM_TYPE)
        attrs_add_string(attrs, name, om2_type_name(params->type));
    else if (form == FORM_TENSOR)
        attrs_add_tensor(attrs, name, params->tensor);
    else if (form == FORM_GRAPH)
        attrs_add_graph(attrs, name, *(Graph **)member(field, params, 0));
    else
        add_numbers(attrs, name, &numbers, forms[form].is_list);
}

static bool read_number(const Graph *graph, const Attr *attr, int position, Dim *number)
{
    if (attr->kind == ATTR_STRING)
        return symbol_source_parse(graph->symbol_source, attr->strings[position], number, NULL);
    if (attr->kind == ATTR_INT)
        *number = dim_of(attr->ints[position]);
    return attr->kind == ATTR_INT;
}

static bool store_number(Field field, int position, Dim number, Params *params)
{
    int64_t value = number.constant;
    bool is_axis = value >= 0 && value < MAX_RANK;
    switch (fields[field].form) {
    case FORM_INT:
        *(int *)member(field, params, 0) = (int)value;
        return value == (int)value;
    case FORM_BOOL:
        *(bool *)member(field, params, 0) = value != 0;
        return value == 0 || value == 1;
    case FORM_SHAPE:
        params->shape.dims[params->shape.rank++] = number;
        return true;
    case FORM_PERM:
        params->perm.axes[params->perm.rank++] = (int)value;
        return is_axis;
    case FORM_AXES:
        params->axes |= is_axis ? AXIS_BIT(value) : 0;
        return is_axis;
    case FORM_DIM:
    case FORM_WINDOW_DIM:
        *(Dim *)member(field, params, position) = number;
        return true;
    default:
        *(int64_t *)member(field, params, position) = value;
        return true;
    }
}

static bool read_numbers(const Graph *graph, Field field, const Attr *attr, Params *params)
{
    FieldForm form = fields[field].form;
    if (field == FIELD_WINDOW && attr->count <= MAX_WINDOW_RANK)
        params->window.rank = attr->count;
    if ((form == FORM_WINDOW_INT64 || form == FORM_WINDOW_DIM) &&
        attr->count != params->window.rank)
        return false;
    bool ok = attr->count <= MAX_RANK;
    for (int i = 0; ok && i < attr->count; i++) {
        Dim number;
        ok = read_number(graph, attr, i, &number) &&
             (forms[form].is_symbolic || dim_is_static(number)) &&
             store_number(field, i, number, params);
    }
    return ok;
}

static bool read_field(const Graph *graph, Field field, const Attr *attr, Params *params)
{
    switch (fields[field].form) {
    case FORM_FUNCTION:
        return attr->kind == ATTR_STRING && function_from_name(attr->strings[0], &params->function);
    case FORM_ROUTINE:
        return attr->kind == ATTR_STRING &&
               text_routine_from_name(attr->strings[0], &params->text.routine);
    case FORM_TYPE:
        params->type =
            attr->kind == ATTR_STRING ? om2_type_from_name(attr->strings[0]) : OM2_NO_TYPE;
        return params->type != OM2_NO_TYPE;
    case FORM_TENSOR:
        params->tensor = attr->tensor;
        return attr->kind == ATTR_TENSOR;
    case FORM_GRAPH:
        *(Graph **)member(field, params, 0) = attr->graph;
        return attr->kind == ATTR_GRAPH;
    default:
        return read_numbers(graph, field, attr, params);
    }
}

void field_from_attr(Builder *b, Field field, const Attr *attr, Params *params)
{
    FieldForm form = fields[field].form;
    if (!attr || attr->is_list != forms[form].is_list || !read_field(b->graph, field, attr, params))
        ir_fail(b, COMPILE_ERROR_INVALID, "attribute \"%s\" is %s\n  hint: give %s",
                fields[field].name, attr ? "not valid" : "missing", forms[form].wanted);
}
