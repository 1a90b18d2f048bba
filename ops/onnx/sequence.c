/* Operators on sequences. A list stays a list while the positions in it are known. */
#include "ops/compose.h"
#include "ops/container.h"
#include "ops/loop.h"
#include "ops/operands.h"
#include "ops/text/strings.h"

static Value *lower_empty(Builder *b, const Call *op)
{
    Om2Type type = op_element_type(op, "dtype", OM2_F32, MODEL_TYPES);
    return type == OM2_STRING ? strings_new(b, list_new(b, OM2_I64, 0, NULL), blank_words(b))
                              : list_new(b, type, 0, NULL);
}

static Value *lower_construct(Builder *b, const Call *op)
{
    return list_new(b, op->type, op->input_count, op->in);
}

static Value *lower_length(Builder *b, const Call *op)
{
    return ir_dim(b, sequence_length(op->in[0]));
}

/* The input "position", counted from the start, which must be below the length plus `spare`. It
 * defaults to the last such. */
static Value *read_position(const Call *op, int spare)
{
    Builder *b = op->b;
    Dim length = sequence_length(op->in[0]), end = dim_add(length, dim_of(spare));
    int input = signature_find(&op->inputs, "position");
    Dim known = dim_sub(end, dim_of(1));
    if (op->in[input]) {
        Value *position = ir_cast(b, op_scalar_input(op, input), OM2_I64);
        if (!scalar_is_dim(b, position, &known) || !dim_is_static(known)) {
            Value *from_end = ir_add(b, position, ir_dim(b, length));
            return checked_index(b, ir_where(b, is_negative(b, position), from_end, position), end);
        }
        known = dim_value(known) < 0 ? dim_add(known, length) : known;
    }
    const char *reason = "the position must lie within the sequence";
    if (!ir_guard_at_least(b, known, dim_of(0), reason) ||
        !ir_guard_at_least(b, end, dim_add(known, dim_of(1)), reason))
        op_mismatch(op, "the position is outside the sequence's %s elements",
                    op_dim_text(op, length));
    return ir_dim(b, known);
}

/* -1 unless the sequence is a list and the position a constant. */
static int list_position(Builder *b, const Value *sequence, Value *position)
{
    Dim known;
    bool fixed = is_list(sequence) && scalar_is_dim(b, position, &known) && dim_is_static(known);
    return fixed ? (int)dim_value(known) : -1;
}

/* For an operator that needs an element to learn the rank from. */
static Packed pack_elements(const Call *op, const Value *sequence)
{
    if (dim_is(sequence_length(sequence), 0))
        op_mismatch(op, "the sequence is empty");
    return sequence_pack(op->b, sequence, &(Shape){ 0 });
}

static bool is_uniform(const Packed *packed)
{
    if (has_any_rank(&packed->shared))
        return false;
    for (int axis = 0; axis < packed->shared.rank; axis++) {
        if (dim_equal(packed->shared.dims[axis], VARYING))
            return false;
    }
    return true;
}

/* Where in the data the element at `position` starts. */
static Dim offset_of(Builder *b, const Packed *packed, Dim position)
{
    if (dim_equal(position, size_of(packed->table, 0)))
        return size_of(packed->data, 0);
    if (is_uniform(packed))
        return dim_mul(position, shape_elements(&packed->shared));
    Value *before = slice_of(b, packed->table, 0, dim_of(0), position);
    Value *sizes = ir_unary(b, FN_ABS, ir_reduce(b, FN_MUL, before, AXIS_BIT(1)));
    return ir_measure(b, total(b, sizes), ANY_SIZE);
}

static Value *packed_at(Builder *b, const Packed *packed, Value *position)
{
    packed_require_one_rank(b, packed);
    Shape shape = packed->shared;
    if (is_uniform(packed)) {
        Shape rows = *SHAPE(size_of(packed->table, 0));
        append_dims(b, &rows, &shape, 0, shape.rank);
        return ir_gather(b, ir_reshape(b, packed->data, &rows), position, 0);
    }
    Value *sizes = ir_gather(b, packed->table, position, 0);
    for (int axis = 0; axis < shape.rank; axis++) {
        if (dim_equal(shape.dims[axis], VARYING))
            shape.dims[axis] = ir_measure(b, pick(b, sizes, 0, dim_of(axis)), ANY_SIZE);
    }
    Dim start = offset_of(b, packed, ir_measure(b, position, ANY_SIZE));
    return ir_reshape(b, slice_of(b, packed->data, 0, start, shape_elements(&shape)), &shape);
}

static Value *lower_at(Builder *b, const Call *op)
{
    Value *position = read_position(op, 0);
    int fixed = list_position(b, op->in[0], position);
    if (fixed >= 0 && !b->error)
        return op->in[0]->node->in[fixed];
    Packed packed = pack_elements(op, op->in[0]);
    return packed_at(b, &packed, position);
}

/* Replaces the rows [start, end) of `x` by `middle`, which may be NULL. */
static Value *splice_rows(Builder *b, Value *x, Dim start, Dim end, Value *middle)
{
    Value *parts[3] = { slice_of(b, x, 0, dim_of(0), start), middle };
    int count = middle ? 2 : 1;
    if (!dim_equal(end, size_of(x, 0)))
        parts[count++] = slice_of(b, x, 0, end, dim_sub(size_of(x, 0), end));
    return ir_concat(b, count, parts, 0);
}

static Value *splice_list(const Call *op, const Value *list, int position, Value *added)
{
    int length = list->node->input_count, count = 0;
    Value **elements = op_new(op, Value *, length + 1);
    for (int i = 0; i <= length; i++) {
        if (i == position && added)
            elements[count++] = added;
        if (i < length && (i != position || added))
            elements[count++] = list->node->in[i];
    }
    return list_new(op->b, list->type, count, elements);
}

/* Inserts `added` at `position` or, if it is NULL, erases the element there. */
static Value *splice(const Call *op, const Value *sequence, Value *position, Value *added)
{
    Builder *b = op->b;
    if (list_position(b, sequence, position) >= 0)
        return splice_list(op, sequence, list_position(b, sequence, position), added);
    Packed packed = added ? sequence_pack(b, sequence, &added->shape) : pack_elements(op, sequence);
    Packed middle = { .shared = packed.shared };
    if (added)
        middle = sequence_pack(b, list_new(b, added->type, 1, &added), NULL);
    Dim first = ir_measure(b, position, ANY_SIZE), last = dim_add(first, dim_of(!added));
    Dim start = offset_of(b, &packed, first), end = added ? start : offset_of(b, &packed, last);
    if (added) {
        packed_widen(b, &packed, &middle.shared);
        packed_widen(b, &middle, &packed.shared);
    }
    packed.data = splice_rows(b, packed.data, start, end, middle.data);
    packed.table = splice_rows(b, packed.table, first, last, middle.table);
    return packed_new(b, &packed);
}

static Value *lower_insert(Builder *b, const Call *op)
{
    (void)b;
    if (op->in[0]->type != op->type)
        return op_mismatch(op, "the sequence holds %s, but the tensor is %s",
                           om2_type_name(op->in[0]->type), om2_type_name(op->type));
    return splice(op, op->in[0], read_position(op, 1), op->in[1]);
}

static Value *lower_erase(Builder *b, const Call *op)
{
    (void)b;
    return splice(op, op->in[0], read_position(op, 0), NULL);
}

/* Runs SequenceMap's body on one position of `in`, and appends its results to `sequences`. Those
 * that are empty do not know their type yet. */
static void map_position(const Call *op, const Graph *graph, Value *const *in, Value *position,
                         Value **sequences)
{
    Builder *b = op->b;
    Value **elements = op_new(op, Value *, op->input_count);
    Value **results = op_new(op, Value *, op->output_count);
    for (int i = 0; i < op->input_count; i++) {
        if (in[i]->kind != VALUE_SEQUENCE) {
            elements[i] = in[i];
        } else if (list_position(b, in[i], position) >= 0) {
            elements[i] = in[i]->node->in[list_position(b, in[i], position)];
        } else {
            Packed packed = sequence_pack(b, in[i], &(Shape){ 0 });
            elements[i] = packed_at(b, &packed, position);
        }
    }
    op_inline(op, graph, elements, results);
    for (int i = 0; i < op->output_count && !b->error; i++) {
        Dim length = sequence_length(sequences[i]);
        if (results[i]->kind != VALUE_TENSOR)
            op_invalid(op, "output %d of the body must be a tensor", i);
        else if (holds_strings(results[i]))
            op_unsupported(op, "output %d of the body holds strings, which is not supported", i);
        else if (dim_is(length, 0))
            sequences[i] = list_new(b, results[i]->type, 1, &results[i]);
        else
            sequences[i] = splice(op, sequences[i], ir_dim(b, length), results[i]);
    }
}

static void map_turn(Body *body, Turn *turn, const void *graph)
{
    const Call *op = &body->op;
    Value **in = op_new(op, Value *, op->input_count);
    for (int i = 0; i < op->input_count; i++)
        in[i] = body_pass(body, op->in[i]);
    for (int i = 0; i < op->output_count; i++)
        turn->results[i] = turn->carried[i];
    map_position(op, graph, in, turn->number, turn->results);
}

static Value *lower_map(Builder *b, const Call *op)
{
    const Graph *graph = op_subgraph(op, "body", op->input_count, op->output_count);
    Dim length = sequence_length(op->in[0]);
    for (int i = 1; i < op->input_count; i++) {
        if (!op->in[i])
            op_invalid(op, "input %d is missing", i);
        else if (op->in[i]->kind == VALUE_SEQUENCE && holds_strings(op->in[i]))
            return op_unsupported(op, "input %d is a sequence of strings, which is not supported",
                                  i);
        else if (op->in[i]->kind == VALUE_SEQUENCE &&
                 !ir_guard_equal(b, sequence_length(op->in[i]), length,
                                 "the sequences must have one length"))
            op_mismatch(op, "the sequences differ in length");
    }
    for (int i = 0; i < op->output_count; i++)
        op->out[i] = list_new(b, OM2_NO_TYPE, 0, NULL);
    if (!is_list(op->in[0])) {
        Loop loop = { ir_dim(b, length), NULL, op->output_count, 0, op->out, map_turn, graph };
        op_loop(op, &loop, op->out);
        return op->out[0];
    }
    for (int i = 0; i < dim_value(length) && !b->error; i++)
        map_position(op, graph, op->in, ir_dim(b, dim_of(i)), op->out);
    return op->out[0];
}

const OpDef sequence_ops[] = {
    { "SequenceAt", 11, ALL_TYPES, "input_sequence:sequence position:index", lower_at,
      .keeps_halves = true },
    { "SequenceConstruct", 11, ALL_TYPES, "inputs*", lower_construct, .keeps_halves = true },
    { "SequenceEmpty", 11, ALL_TYPES, "", lower_empty, .attrs = "dtype?" },
    { "SequenceErase", 11, ALL_TYPES, "input_sequence:sequence position?:index", lower_erase,
      .keeps_halves = true },
    { "SequenceInsert", 11, ALL_TYPES, "input_sequence:sequence tensor position?:index",
      lower_insert, .keeps_halves = true },
    { "SequenceLength", 11, ALL_TYPES, "input_sequence:sequence", lower_length,
      .keeps_halves = true },
    { "SequenceMap", 17, ALL_TYPES, "input_sequence:sequence additional_inputs?*:value", lower_map,
      "body", "out_sequence*", .keeps_halves = true },
    { 0 },
};
