/* Einsum, as matrix products of its operands from left to right. */
#include "ops/call.h"
#include "ops/compose.h"

/* Labels are the 52 letters in ASCII order, and then the axes of the ellipsis, last one last. */
enum { LETTERS = 52, LABELS = LETTERS + MAX_RANK };

typedef uint64_t LabelSet;

#define LABEL_BIT(label) ((LabelSet)1 << (label))

typedef struct Term {
    Value *value;
    int rank;
    int labels[MAX_RANK];
} Term;

static LabelSet labels_of(const Term *term)
{
    LabelSet set = 0;
    for (int i = 0; i < term->rank; i++)
        set |= LABEL_BIT(term->labels[i]);
    return set;
}

static int axis_of(const Term *term, int label)
{
    for (int i = 0; i < term->rank; i++) {
        if (term->labels[i] == label)
            return i;
    }
    return -1;
}

static void append_label(const Call *op, Term *term, int label)
{
    if (term->rank < MAX_RANK)
        term->labels[term->rank++] = label;
    else
        op_unsupported(op, "the equation needs a tensor of more than %d dimensions", MAX_RANK);
}

/* Appends the labels of `source` that are in `wanted`. */
static void append_labels(const Call *op, Term *term, const Term *source, LabelSet wanted)
{
    for (int i = 0; i < source->rank; i++) {
        if (wanted & LABEL_BIT(source->labels[i]))
            append_label(op, term, source->labels[i]);
    }
}

static Term parse_term(const Call *op, const char *text, int ellipsis_rank)
{
    Term term = { 0 };
    const char *ellipsis = strstr(text, "...");
    for (const char *c = text; *c && !op->b->error; c++) {
        if (c == ellipsis) {
            for (int i = ellipsis_rank; i > 0; i--)
                append_label(op, &term, LABELS - i);
            c += 2;
        } else if (g_ascii_isalpha(*c)) {
            append_label(op, &term, g_ascii_isupper(*c) ? *c - 'A' : *c - 'a' + LETTERS / 2);
        } else {
            op_invalid(op, "the equation's term %s may hold only letters and one \"...\"",
                       op_quote(op, text));
        }
    }
    return term;
}

static Term parse_operand(const Call *op, const char *text, int position)
{
    Value *value = op->in[position];
    Term term = parse_term(op, text, value->shape.rank - parse_term(op, text, 0).rank);
    if (term.rank != value->shape.rank)
        op_mismatch(op, "the equation's term %s does not fit %s, which has rank %d",
                    op_quote(op, text), op_input_text(op, position), value->shape.rank);
    term.value = value;
    return term;
}

/* Without `text`: the ellipsis, and then the letters that appear once. */
static Term parse_result(const Call *op, const char *text, const Term *operands)
{
    LabelSet seen = 0, repeated = 0;
    for (int i = 0; i < op->input_count; i++) {
        for (int j = 0; j < operands[i].rank; j++) {
            repeated |= seen & LABEL_BIT(operands[i].labels[j]);
            seen |= LABEL_BIT(operands[i].labels[j]);
        }
    }
    Term result = parse_term(op, text ? text : "...", __builtin_popcountll(seen >> LETTERS));
    for (int label = 0; !text && label < LETTERS; label++) {
        if (seen & ~repeated & LABEL_BIT(label))
            append_label(op, &result, label);
    }
    LabelSet labels = labels_of(&result);
    if ((labels & ~seen) || __builtin_popcountll(labels) != result.rank)
        op_invalid(op, "the equation's result repeats a letter, or has one that no input has");
    return result;
}

/* Finds each label's size. A size of 1 gives way to any other. */
static void measure_labels(const Call *op, const Term *operands, Dim *sizes)
{
    for (int label = 0; label < LABELS; label++)
        sizes[label] = dim_of(1);
    for (int i = 0; i < op->input_count; i++) {
        for (int j = 0; j < operands[i].rank; j++) {
            Dim size = size_of(operands[i].value, j), *known = &sizes[operands[i].labels[j]];
            if (dim_is(*known, 1))
                *known = size;
            else if (!dim_is(size, 1) && !ir_require_equal(op->b, size, *known))
                op_mismatch(op, "axis %d of %s has size %s, but the equation ties it to one of %s",
                            j, op_input_text(op, i), op_dim_text(op, size),
                            op_dim_text(op, *known));
        }
    }
}

/* Gives every label one axis of its full size: a repeated one is a diagonal. */
static Term normalize(const Call *op, const Term *term, const Dim *sizes)
{
    Builder *b = op->b;
    Shape shape = { 0 };
    for (int i = 0; i < term->rank; i++)
        append_dim(b, &shape, sizes[term->labels[i]]);
    Term result = { .value = ir_broadcast(b, term->value, &shape) };
    for (int i = 0; i < term->rank; i++) {
        int first = axis_of(&result, term->labels[i]);
        if (first < 0) {
            append_label(op, &result, term->labels[i]);
            continue;
        }
        int earlier = axis_of(term, term->labels[i]);
        if (!ir_require_equal(b, size_of(term->value, earlier), size_of(term->value, i)))
            op_mismatch(op, "the equation takes a diagonal of two axes that differ in size");
        Dim size = shape.dims[i], step = dim_add(size, dim_of(1));
        Value *square =
            merge_axes(b, move_axis(b, result.value, result.rank, first + 1), first, first + 2);
        result.value =
            dim_is_static(size)
                ? ir_slice(b, square, first, dim_of(0), size, dim_value(step))
                : ir_gather(b, square, ir_mul(b, ir_iota(b, size), ir_dim(b, step)), first);
    }
    return result;
}

static Term sum_all_but(const Call *op, const Term *term, LabelSet kept)
{
    Term result = { 0 };
    AxisSet summed = 0;
    append_labels(op, &result, term, kept);
    for (int i = 0; i < term->rank; i++)
        summed |= kept & LABEL_BIT(term->labels[i]) ? 0 : AXIS_BIT(i);
    result.value = drop_axes(op->b, ir_reduce(op->b, FN_ADD, term->value, summed), summed);
    return result;
}

/* The value of `term`, with its labels in the order that `order` has them. */
static Value *arrange(Builder *b, const Term *term, const Term *order)
{
    Perm perm = { .rank = order->rank };
    for (int i = 0; i < order->rank; i++)
        perm.axes[i] = axis_of(term, order->labels[i]);
    return ir_transpose(b, term->value, &perm);
}

/* [batch..., rows, columns], where each of the three is a set of labels in the order of a term. */
static Value *as_matrices(const Call *op, const Term *term, const Term *left, const Term *right,
                          const LabelSet sets[3])
{
    Term order = { 0 };
    append_labels(op, &order, left, sets[0]);
    int batch = order.rank;
    append_labels(op, &order, left, sets[1]);
    int rows_end = order.rank;
    append_labels(op, &order, right, sets[2]);
    Value *columns = merge_axes(op->b, arrange(op->b, term, &order), rows_end, order.rank);
    return merge_axes(op->b, columns, batch, rows_end);
}

static Term contract(const Call *op, const Term *first, const Term *second, LabelSet needed,
                     const Dim *sizes)
{
    Builder *b = op->b;
    Term left = sum_all_but(op, first, needed | labels_of(second));
    Term right = sum_all_but(op, second, needed | labels_of(first));
    LabelSet shared = labels_of(&left) & labels_of(&right);
    LabelSet batch = shared & needed, inner = shared & ~needed;
    Value *x = as_matrices(op, &left, &left, &left, (LabelSet[]){ batch, ~shared, inner });
    Value *y = as_matrices(op, &right, &left, &right, (LabelSet[]){ batch, inner, ~shared });

    Term result = { 0 };
    append_labels(op, &result, &left, batch);
    append_labels(op, &result, &left, ~shared);
    append_labels(op, &result, &right, ~shared);
    Shape shape = { 0 };
    for (int i = 0; i < result.rank; i++)
        append_dim(b, &shape, sizes[result.labels[i]]);
    result.value = ir_reshape(b, inner ? ir_matmul(b, x, y) : ir_mul(b, x, y), &shape);
    return result;
}

static Value *lower_einsum(Builder *b, const Call *op)
{
    g_auto(GStrv) words = g_strsplit(op_string(op, "equation", ""), " ", -1);
    char *equation = op_keep(op, g_strjoinv("", words)), *arrow = strstr(equation, "->");
    if (arrow)
        *arrow = '\0';
    g_auto(GStrv) texts = g_strsplit(equation, ",", -1);
    int count = MAX((int)g_strv_length(texts), 1);
    if (count != op->input_count)
        return op_invalid(op, "the equation has %d terms, but the node has %d inputs", count,
                          op->input_count);
    Term *operands = op_new(op, Term, count);
    for (int i = 0; i < count; i++)
        operands[i] = parse_operand(op, texts[i] ? texts[i] : "", i);
    Term result = parse_result(op, arrow ? arrow + 2 : NULL, operands);
    Dim sizes[LABELS];
    measure_labels(op, operands, sizes);

    Term product = normalize(op, &operands[0], sizes);
    for (int i = 1; i < count && !b->error; i++) {
        LabelSet needed = labels_of(&result);
        for (int later = i + 1; later < count; later++)
            needed |= labels_of(&operands[later]);
        Term next = normalize(op, &operands[i], sizes);
        product = contract(op, &product, &next, needed, sizes);
    }
    product = sum_all_but(op, &product, labels_of(&result));
    return arrange(b, &product, &result);
}

const OpDef einsum_ops[] = {
    { "Einsum", 12, NUMBERS, "Inputs*", lower_einsum, .attrs = "equation" },
    { 0 },
};
