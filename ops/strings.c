#include "ops/strings.h"

#include "ops/compose.h"
#include "ops/container.h"

Value *strings_new(Builder *b, Value *codes, Value *words)
{
    Value model = { .kind = codes->kind, .type = OM2_STRING, .shape = codes->shape };
    return container_new(b, &model, 2, (Value *[]){ codes, words });
}

Value *blank_words(Builder *b)
{
    return filled(b, OM2_U8, 0, SHAPE(dim_of(1), dim_of(1)));
}

static Value *consecutive_codes(Builder *b, const Shape *shape)
{
    return ir_reshape(b, plus(b, ir_iota(b, shape_elements(shape)), 1), shape);
}

static Value *constant_text(Builder *b, const char *const *strings, const Shape *shape)
{
    int64_t count = dim_value(shape_elements(shape)), width = 1;
    for (int64_t i = 0; i < count; i++)
        width = MAX(width, (int64_t)strlen(strings[i]) + 1);
    g_autoptr(Tensor) words =
        b->error ? NULL : tensor_new(OM2_U8, 2, (int64_t[]){ count + 1, width }, &b->error);
    for (int64_t i = 0; words && i < count; i++)
        g_strlcpy((char *)words->data + (i + 1) * width, strings[i], width);
    return strings_new(b, consecutive_codes(b, shape),
                       words ? ir_constant(b, words) : blank_words(b));
}

Value *strings_constant(Builder *b, const Tensor *strings)
{
    if (!strings->data)
        return ir_fail(b, COMPILE_ERROR_UNSUPPORTED,
                       "constant strings are read only from ONNX and YAML files\n"
                       "  hint: export the model as ONNX, with dense constants");
    Shape shape = tensor_shape(strings);
    return constant_text(b, strings->data, &shape);
}

Value *one_string(Builder *b, const char *text)
{
    return constant_text(b, &text, &(Shape){ 0 });
}

Value *op_strings(const Call *op, const char *name, bool is_list)
{
    const Attr *attr = op_attr(op, name, ATTR_STRING, is_list);
    Shape shape = is_list ? *SHAPE(dim_of(attr ? attr->count : 0)) : (Shape){ 0 };
    return constant_text(op->b, attr ? (const char *const *)attr->strings : &(const char *){ "" },
                         &shape);
}

Value *strings_rows(Builder *b, const Value *text)
{
    if (b->error)
        return blank_words(b);
    Value *codes = strings_codes(text);
    return ir_gather(b, strings_words(text), merge_axes(b, codes, 0, codes->shape.rank), 0);
}

Value *strings_from_rows(Builder *b, Value *rows, const Shape *shape)
{
    Value *words = ir_pad(b, rows, like(b, rows, 0), 0, dim_of(1), dim_of(0));
    return strings_new(b, consecutive_codes(b, shape), words);
}

Value *strings_compact(Builder *b, const Value *text)
{
    return strings_from_rows(b, strings_rows(b, text), &text->shape);
}

Value *with_width(Builder *b, Value *rows, Dim width)
{
    int last = MAX(rows->shape.rank - 1, 0);
    Dim missing = dim_max(dim_sub(width, size_of(rows, last)), dim_of(0));
    if (!dim_is(missing, 0))
        rows = ir_pad(b, rows, like(b, rows, 0), last, dim_of(0), missing);
    return ir_slice(b, rows, last, dim_of(0), width, 1);
}

/* Replaces each text among `values` by its codes in the table that this returns. Only the first
 * may be a sequence. */
static Value *share_words(Builder *b, int count, Value **values)
{
    g_autoptr(GPtrArray) tables = g_ptr_array_new();
    Dim rows = dim_of(0), width = dim_of(0);
    for (int i = 0; i < count; i++) {
        if (!values[i] || !holds_strings(values[i]))
            continue;
        Value *words = strings_words(values[i]);
        values[i] = strings_codes(values[i]);
        if (tables->len > 0 && words == tables->pdata[0])
            continue;
        if (tables->len > 0)
            values[i] = ir_add(b, values[i], ir_dim(b, rows));
        g_ptr_array_add(tables, words);
        rows = dim_add(rows, size_of(words, 0));
        width = dim_max(width, size_of(words, 1));
    }
    for (guint i = 0; i < tables->len; i++)
        tables->pdata[i] = with_width(b, tables->pdata[i], width);
    return ir_concat(b, (int)tables->len, (Value **)tables->pdata, 0);
}

Value *any_gather(Builder *b, Value *x, Value *indices)
{
    return holds_strings(x)
               ? strings_new(b, ir_gather(b, strings_codes(x), indices, 0), strings_words(x))
               : ir_gather(b, x, indices, 0);
}

Value *any_append(Builder *b, Value *x, Value *last)
{
    Value *parts[] = { x, last };
    Value *words = holds_strings(x) && holds_strings(last) ? share_words(b, 2, parts) : NULL;
    parts[1] = ir_reshape(b, parts[1], SHAPE(dim_of(1)));
    Value *joined = ir_concat(b, 2, parts, 0);
    return words ? strings_new(b, joined, words) : joined;
}

static bool is_one_of(const Call *op, const char *const *names)
{
    return !(op->node->domain && *op->node->domain) && g_strv_contains(names, op->def->name);
}

static bool only_measures(const Call *op)
{
    return is_one_of(op, (const char *[]){ "SequenceLength", "Shape", "Size", NULL });
}

static bool only_moves(const Call *op)
{
    static const char *const names[] = {
        "CenterCropPad",
        "Compress",
        "Concat",
        "ConcatFromSequence",
        "DepthToSpace",
        "Expand",
        "Flatten",
        "Gather",
        "GatherElements",
        "GatherND",
        "Pad",
        "Reshape",
        "ReverseSequence",
        "Scatter",
        "ScatterElements",
        "ScatterND",
        "SequenceAt",
        "SequenceConstruct",
        "SequenceErase",
        "SequenceInsert",
        "Slice",
        "SpaceToDepth",
        "Split",
        "SplitToSequence",
        "Squeeze",
        "Tile",
        "Transpose",
        "Trilu",
        "Unsqueeze",
        "Where",
        NULL,
    };
    return is_one_of(op, names) && g_str_equal(op_string(op, "reduction", "none"), "none");
}

Value *strings_unwrap_inputs(const Call *op)
{
    bool has_text = false;
    for (int i = 0; i < op->input_count; i++) {
        if (!op->in[i])
            continue;
        const Parameter *parameter = signature_at(&op->inputs, i);
        bool is_moved = !parameter->types || parameter->takes_sequence;
        if (holds_strings(op->in[i]) != is_moved)
            return NULL;
        has_text |= is_moved;
    }
    return has_text && (only_moves(op) || only_measures(op))
               ? share_words(op->b, op->input_count, op->in)
               : NULL;
}

void strings_wrap_outputs(const Call *op, Value *words)
{
    for (int i = 0; i < op->output_count && !only_measures(op); i++) {
        if (op->out[i])
            op->out[i] = strings_new(op->b, op->out[i], words);
    }
}
