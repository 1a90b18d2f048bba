#include "ops/boundary.h"

#include "ops/compose.h"
#include "ops/form.h"
#include "ops/signature.h"

static bool is_plain(const Form *form)
{
    return !form->is_optional && !form->is_sequence && form->type != OM2_STRING;
}

static int data_part(const Form *form)
{
    return form->is_optional;
}

static GArray *unless_all_plain(GArray *forms)
{
    for (guint i = 0; i < forms->len; i++) {
        if (!is_plain(&g_array_index(forms, Form, i)))
            return g_array_ref(forms);
    }
    return NULL;
}

static bool check_form(Builder *b, const char *role, const char *name, const Form *form)
{
    name = escaped_name(name ? name : "");
    if (form->type == OM2_NO_TYPE)
        return compile_error(&b->error, COMPILE_ERROR_INVALID,
                             "%s \"%s\" has no element type\n  hint: declare one in the model",
                             role, name);
    if (!type_in(form->type, MODEL_TYPES))
        return compile_error(&b->error, COMPILE_ERROR_UNSUPPORTED,
                             "%s \"%s\" has type %s, which is not supported\n  hint: use one of %s",
                             role, name, om2_type_name(form->type), type_set_text(MODEL_TYPES));
    if (form->shape.rank < 0)
        return compile_error(&b->error, COMPILE_ERROR_SHAPE,
                             "%s \"%s\" has no shape\n  hint: give it one with --input_shape", role,
                             name);
    return b->graph->is_body && !is_plain(form)
               ? compile_error(&b->error, COMPILE_ERROR_UNSUPPORTED,
                               "%s \"%s\" of a primitive's body is not a tensor of numbers\n"
                               "  hint: use ONNX's If or Loop",
                               role, name)
               : true;
}

/* The names of a container's open sizes bind nothing: it may have no element, or several. */
static Form declared_form(const Value *input)
{
    bool is_both = input->kind == VALUE_OPTIONAL_SEQUENCE;
    Form form = { is_both || input->kind == VALUE_OPTIONAL,
                  is_both || input->kind == VALUE_SEQUENCE, input->type, input->shape };
    for (int axis = 0; input->kind != VALUE_TENSOR && axis < form.shape.rank; axis++) {
        if (!dim_is_static(form.shape.dims[axis]))
            form.shape.dims[axis] = VARYING;
    }
    if (form.is_sequence && form.shape.rank < 0)
        form.shape = any_rank_shape();
    return form;
}

static Value *add_part(Graph *graph, const char *name, const Form *form, int part)
{
    Om2Type types[MAX_FORM_PARTS];
    Shape shapes[MAX_FORM_PARTS];
    int count = form_describe_parts(form, types, shapes);
    bool is_words = form->type == OM2_STRING && part == count - 1;
    for (int axis = 0; axis < shapes[part].rank; axis++) {
        if (!dim_equal(shapes[part].dims[axis], VARYING))
            continue;
        g_autofree char *symbol = g_strdup_printf("%s[part %d, %d]", name, part, axis);
        shapes[part].dims[axis] = dim_bounded_symbol(symbol, (Interval){ is_words, INT64_MAX });
    }
    g_autofree char *longer = g_strdup_printf("%s (part %d)", name, part);
    return graph_add_input(graph, part == data_part(form) ? name : longer, types[part],
                           &shapes[part]);
}

static int count_parts(const Form *form)
{
    return 1 + form->is_optional + form->is_sequence + (form->type == OM2_STRING);
}

bool boundary_add_inputs(Builder *b, const Graph *source, Value **values)
{
    g_autoptr(GArray) forms = g_array_new(FALSE, FALSE, sizeof(Form));
    for (guint i = 0; i < source->inputs->len; i++) {
        const Value *input = graph_input(source, i);
        Form form = declared_form(input);
        if (!check_form(b, "input", input->name, &form))
            return false;
        values[i] = add_part(b->graph, input->name, &form, data_part(&form));
        g_array_append_val(forms, form);
    }
    for (guint i = 0; i < forms->len; i++) {
        const Form *form = &g_array_index(forms, Form, i);
        Value *parts[MAX_FORM_PARTS];
        for (int j = 0; j < count_parts(form); j++)
            parts[j] =
                j == data_part(form) ? values[i] : add_part(b->graph, values[i]->name, form, j);
        values[i] = form_assemble(b, form, &(Value *const *){ parts });
    }
    b->graph->input_forms = unless_all_plain(forms);
    return true;
}

/* What is always empty has no type or shape of its own, but a port needs both. */
static Form output_form(Builder *b, Value *value)
{
    Form form = form_of(b, value);
    if (value->kind != VALUE_TENSOR && form.type == OM2_NO_TYPE)
        form.type = OM2_F32;
    if (value->kind != VALUE_TENSOR && form.shape.rank < 0)
        form.shape = form.is_sequence ? any_rank_shape() : (Shape){ 0 };
    return form;
}

bool boundary_add_outputs(Builder *b, const Graph *source, Value *const *values)
{
    g_autoptr(GArray) forms = g_array_new(FALSE, FALSE, sizeof(Form));
    g_autoptr(GPtrArray) rest = g_ptr_array_new();
    g_autoptr(GPtrArray) rest_names = g_ptr_array_new();
    for (guint i = 0; i < source->outputs->len; i++) {
        char *name = source->output_names->pdata[i];
        b->origin = (Origin){ .name = name, .op_type = "output" };
        Form form = output_form(b, values[i]);
        if (b->error || !check_form(b, "output", name, &form))
            return false;
        Value *parts[MAX_FORM_PARTS];
        int count = form_flatten(b, &form, values[i], parts);
        graph_add_output(b->graph, name, parts[data_part(&form)]);
        for (int j = 0; j < count; j++) {
            if (j == data_part(&form))
                continue;
            g_ptr_array_add(rest, parts[j]);
            g_ptr_array_add(rest_names, name);
        }
        g_array_append_val(forms, form);
    }
    for (guint i = 0; i < rest->len; i++)
        graph_add_output(b->graph, rest_names->pdata[i], rest->pdata[i]);
    b->graph->output_forms = unless_all_plain(forms);
    return !b->error;
}
