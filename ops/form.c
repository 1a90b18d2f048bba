#include "ops/form.h"

#include "ops/compose.h"
#include "ops/text/strings.h"

Form form_of(Builder *b, Value *x)
{
    Form form = { .is_optional = x->kind == VALUE_OPTIONAL, .shape.rank = -1 };
    const Value *content = optional_content(x);
    if (!content)
        return form;
    form.is_sequence = content->kind == VALUE_SEQUENCE;
    form.type = content->type;
    content = holds_strings(content) ? strings_codes(content) : content;
    form.shape = content->shape;
    for (int i = 0; is_list(content) && i < content->node->input_count; i++) {
        const Shape *element = &content->node->in[i]->shape;
        form.shape = shared_element_shape(b, i == 0 ? element : &form.shape, element);
    }
    return form;
}

/* Drops symbols, since those of a body mean nothing outside it. */
static Shape fixed_dims(Shape shape)
{
    for (int axis = 0; axis < shape.rank; axis++) {
        if (!dim_is_static(shape.dims[axis]))
            shape.dims[axis] = VARYING;
    }
    return shape;
}

static const char *kind_text(const Form *form)
{
    return form->is_sequence ? "a sequence" : "a tensor";
}

/* For the first of two branches, either of which may be the one with no elements. */
static Shape widen_shape(Builder *b, const Form *form, const Shape *y)
{
    const Shape *x = &form->shape;
    if (x->rank < 0 || y->rank < 0)
        return fixed_dims(x->rank < 0 ? *y : *x);
    return form->is_sequence ? shared_element_shape(b, x, y) : shared_shape(b, x, y);
}

bool form_widen(Builder *b, Form *form, Value *x)
{
    Form before = *form, other = form_of(b, x);
    if (form->type == OM2_NO_TYPE) {
        form->type = other.type;
        form->is_sequence = other.is_sequence;
    } else if (other.type != OM2_NO_TYPE &&
               (other.type != form->type || other.is_sequence != form->is_sequence)) {
        ir_fail(b, COMPILE_ERROR_INVALID, "a result is either %s of %s or %s of %s",
                kind_text(form), om2_type_name(form->type), kind_text(&other),
                om2_type_name(other.type));
    }
    form->is_optional |= other.is_optional;
    form->shape = widen_shape(b, form, &other.shape);
    return form->is_optional != before.is_optional || form->type != before.type ||
           !shape_equal(&form->shape, &before.shape);
}

static Om2Type data_type(const Form *form)
{
    return form->type == OM2_STRING ? OM2_I64 : form->type;
}

/* What stands in for the content of an empty optional, or for a list that has no type yet. */
static Value *stand_in(Builder *b, const Form *form)
{
    if (form->is_sequence)
        return list_new(b, data_type(form), 0, NULL);
    Shape shape = form->shape;
    for (int axis = 0; axis < shape.rank; axis++) {
        if (dim_equal(shape.dims[axis], VARYING))
            shape.dims[axis] = dim_of(0);
    }
    return filled(b, data_type(form), 0, &shape);
}

/* A loop would pile up words that are no longer used, and a vocabulary be copied on every run. */
static bool is_worth_compacting(const Builder *b, const Value *text)
{
    enum { MAX_COPIED_BYTES = 1 << 14 };
    const Value *words = strings_words(text);
    return words->is_constant ? dim_range(size_of(words, 0)).high > MAX_COPIED_BYTES
                              : b->graph->is_body;
}

int form_flatten(Builder *b, const Form *form, Value *x, Value **parts)
{
    int count = 0;
    if (form->is_optional)
        parts[count++] = optional_flag(b, x);
    if (form->shape.rank < 0)
        return count;
    Value *content = optional_content(x);
    if (!content || content->type == OM2_NO_TYPE)
        content = stand_in(b, form);
    Value *words = holds_strings(content) ? strings_words(content) : NULL, **data = &parts[count];
    content = words ? strings_codes(content) : content;
    if (content->kind == VALUE_TENSOR) {
        parts[count++] = content;
    } else {
        Packed packed = sequence_pack(b, content, &form->shape);
        packed_widen(b, &packed, &form->shape);
        parts[count++] = packed.data;
        parts[count++] = packed.table;
    }
    if (form->type == OM2_STRING) {
        Value *text = strings_new(b, *data, words ? words : blank_words(b));
        text = is_worth_compacting(b, text) ? strings_compact(b, text) : text;
        *data = strings_codes(text);
        parts[count++] = strings_words(text);
    }
    return count;
}

int form_describe_parts(const Form *form, Om2Type *types, Shape *shapes)
{
    int count = 0;
    if (form->is_optional) {
        types[count] = OM2_BOOL;
        shapes[count++] = (Shape){ 0 };
    }
    if (form->shape.rank < 0)
        return count;
    types[count] = data_type(form);
    shapes[count++] = form->is_sequence ? *SHAPE(VARYING) : form->shape;
    if (form->is_sequence) {
        types[count] = OM2_I64;
        shapes[count++] = *SHAPE(VARYING, dim_of(form->shape.rank));
    }
    if (form->type == OM2_STRING) {
        types[count] = OM2_U8;
        shapes[count++] = *SHAPE(VARYING);
    }
    return count;
}

int form_part_shapes(Builder *b, const Form *form, Shape *shapes)
{
    Om2Type types[MAX_FORM_PARTS];
    int count = form_describe_parts(form, types, shapes);
    for (int i = 0; i < count; i++) {
        for (int axis = 0; axis < shapes[i].rank; axis++) {
            if (dim_equal(shapes[i].dims[axis], VARYING))
                shapes[i].dims[axis] = ir_fresh_symbol(b);
        }
    }
    return count;
}

Value *form_assemble(Builder *b, const Form *form, Value *const **parts)
{
    Value *flag = form->is_optional ? *(*parts)++ : NULL;
    Value *content = form->shape.rank >= 0 ? *(*parts)++ : NULL;
    if (form->is_sequence)
        content = content ? packed_new(b, &(Packed){ content, *(*parts)++, form->shape })
                          : list_new(b, data_type(form), 0, NULL);
    if (form->type == OM2_STRING)
        content = strings_new(b, content, form->shape.rank >= 0 ? *(*parts)++ : blank_words(b));
    return flag ? optional_new(b, flag, content) : content;
}
