#include "ops/text/strings.h"

#include "kernels/text.h"
#include "ops/compose.h"
#include "ops/container.h"
#include "ops/text/ragged.h"

Value *strings_new(Builder *b, Value *codes, Value *words)
{
    Value model = { .kind = codes->kind, .type = OM2_STRING, .shape = codes->shape };
    return container_new(b, &model, 2, (Value *[]){ codes, words });
}

static Value *after_empty_string(Builder *b, Value *bytes)
{
    return ir_pad(b, bytes, like(b, bytes, 0), 0, dim_of(1), dim_of(0));
}

Value *strings_at(Builder *b, Value *starts, Value *bytes)
{
    return strings_new(b, plus(b, starts, 1), after_empty_string(b, bytes));
}

Value *blank_words(Builder *b)
{
    return filled(b, OM2_U8, 0, SHAPE(dim_of(1)));
}

static Value *constant_text(Builder *b, const char *const *strings, const Shape *shape)
{
    int64_t count = dim_value(shape_elements(shape));
    g_autofree int64_t *codes = g_new(int64_t, count);
    g_autoptr(GString) words = g_string_new_len("", 1);
    for (int64_t i = 0; i < count; i++) {
        codes[i] = (int64_t)words->len;
        g_string_append_len(words, strings[i], (gssize)strlen(strings[i]) + 1);
    }
    return strings_new(b, ir_reshape(b, ir_ints(b, count, codes), shape),
                       constant_vector(b, OM2_U8, words->str, (int64_t)words->len));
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

void strings_broadcast(Builder *b, const Value *x, const Value *y, Value **parts)
{
    Shape shape = ir_broadcast_shapes(b, &x->shape, &y->shape);
    parts[0] = ir_broadcast(b, strings_codes(x), &shape);
    parts[1] = strings_words(x);
    parts[2] = ir_broadcast(b, strings_codes(y), &shape);
    parts[3] = strings_words(y);
}

Value *strings_equal(Builder *b, const Value *x, const Value *y)
{
    Value *in[STRING_PAIR_PARTS];
    strings_broadcast(b, x, y, in);
    return ir_text(b, TEXT_EQUAL, in);
}

static Dim measure_total(Builder *b, Value *sizes, int column)
{
    return ir_measure(b, total(b, pick(b, sizes, 1, dim_of(column))), (Interval){ 0, INT64_MAX });
}

/* Gives the pieces in `shape` or, if that is NULL, as a vector of however many there are. */
static Pieces run_writer(Builder *b, TextRoutine writer, Value *const *in, const Shape *shape)
{
    int last = text_routine_arity(writer) - 1;
    Value *operands[MAX_TEXT_OPERANDS] = { merge_axes(b, in[0], 0, in[0]->shape.rank) };
    for (int i = 1; i < last; i++)
        operands[i] = in[i];
    Value *sizes = ir_text(b, text_routine_info(writer)->sizes, operands);
    Value *sums = operands[last] = ir_scan(b, FN_ADD, sizes, 0);
    Shape pieces = shape ? *shape : *SHAPE(measure_total(b, sizes, SIZE_STRINGS));
    Value *bytes = ir_text_rows(b, writer, measure_total(b, sizes, SIZE_BYTES), operands);

    /* Each string follows the NUL of the one before, and the first that of the empty string. */
    Value *words = after_empty_string(b, bytes);
    Value *nuls = ir_find(b, ir_equal(b, words, like(b, words, 0)), shape_elements(&pieces));
    return (Pieces){ strings_new(b, ir_reshape(b, plus(b, nuls, 1), &pieces), words),
                     pick(b, sums, 1, dim_of(SIZE_STRINGS)) };
}

Value *strings_write(Builder *b, TextRoutine writer, Value *const *in)
{
    return run_writer(b, writer, in, &in[0]->shape).text;
}

Value *strings_compact(Builder *b, const Value *text)
{
    return strings_write(b, TEXT_COPY, (Value *[]){ STRING_PARTS(text) });
}

Pieces strings_cut(Builder *b, TextRoutine writer, Value *const *in)
{
    return run_writer(b, writer, in, NULL);
}

Value *pad_pieces(Builder *b, const Pieces *pieces, Value *padding)
{
    Value *all = any_append(b, pieces->text, padding);
    Ragged rows = { pieces->ends, strings_codes(all), longest_row(b, pieces->ends) };
    return strings_new(b, ragged_pad(b, &rows), strings_words(all));
}

Value *rows_for_each(Builder *b, const Value *matrix, const Value *sources)
{
    Shape shape = sources->shape;
    append_dim(b, &shape, size_of(matrix, 1));
    return strings_new(b, ir_reshape(b, strings_codes(matrix), &shape), strings_words(matrix));
}

Value *strings_share_words(Builder *b, int count, Value **values)
{
    g_autoptr(GPtrArray) distinct = g_ptr_array_new();
    Dim offset = dim_of(0);
    for (int i = 0; i < count; i++) {
        if (!values[i] || !holds_strings(values[i]))
            continue;
        Value *words = strings_words(values[i]);
        values[i] = strings_codes(values[i]);
        if (distinct->len > 0 && words == distinct->pdata[0])
            continue;
        if (distinct->len > 0)
            values[i] = ir_add(b, values[i], ir_dim(b, offset));
        g_ptr_array_add(distinct, words);
        offset = dim_add(offset, size_of(words, 0));
    }
    return ir_concat(b, (int)distinct->len, (Value **)distinct->pdata, 0);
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
    Value *words =
        holds_strings(x) && holds_strings(last) ? strings_share_words(b, 2, parts) : NULL;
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
               ? strings_share_words(op->b, op->input_count, op->in)
               : NULL;
}

void strings_wrap_outputs(const Call *op, Value *words)
{
    for (int i = 0; i < op->output_count && !only_measures(op); i++) {
        if (op->out[i])
            op->out[i] = strings_new(op->b, op->out[i], words);
    }
}
