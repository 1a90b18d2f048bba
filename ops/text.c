/* Operators that look inside strings. They work on rows of bytes: see ops/strings.h. */
#include "ops/text.h"

#include "ops/automaton.h"
#include "ops/characters.h"
#include "ops/compose.h"
#include "ops/lookup.h"
#include "ops/operands.h"

static Value *rows_in_shape(Builder *b, const Value *x)
{
    return ir_gather(b, strings_words(x), strings_codes(x), 0);
}

static Value *cast_to_int(Builder *b, Value *x)
{
    return ir_cast(b, x, OM2_I64);
}

static Value *both(Builder *b, Value *x, Value *y)
{
    return ir_binary(b, FN_AND, x, y);
}

static Value *count_in_rows(Builder *b, Value *flags)
{
    return ir_reduce(b, FN_ADD, cast_to_int(b, ir_cast(b, flags, OM2_BOOL)), AXIS_BIT(1));
}

/* The narrower rows end with a NUL, so nothing after it can matter. */
Value *strings_equal(Builder *b, const Value *x, const Value *y)
{
    Dim width = dim_min(size_of(strings_words(x), 1), size_of(strings_words(y), 1));
    Value *left = ir_slice(b, rows_in_shape(b, x), x->shape.rank, dim_of(0), width, 1);
    return rows_equal(b, left,
                      ir_slice(b, rows_in_shape(b, y), y->shape.rank, dim_of(0), width, 1));
}

Value *strings_from_numbers(Builder *b, Value *x)
{
    Om2Type wide = x->type == OM2_U64                   ? OM2_U64
                   : type_in(x->type, INTEGERS | BOOLS) ? OM2_I64
                                                        : OM2_F64;
    Value *numbers = merge_axes(b, ir_cast(b, x, wide), 0, x->shape.rank);
    return strings_from_rows(b, ir_print(b, numbers), &x->shape);
}

Value *op_parse_numbers(const Call *op, const Value *x, Om2Type type)
{
    static const char integer[] = "\\s*[-+]?\\d+(\\.\\d*)?\\s*",
                      real[] = "\\s*[-+]?((\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?|"
                               "[iI][nN][fF]([iI][nN][iI][tT][yY])?|[nN][aA][nN])\\s*";
    Builder *b = op->b;
    bool is_integer = type_in(type, INTEGERS);
    Value *rows = strings_rows(b, x);
    op_require(op, all_true(b, op_regex_match(op, rows, is_integer ? integer : real)),
               is_integer ? "each string must be an integer" : "each string must be a number");
    Value *numbers = ir_parse(b, rows, !is_integer ? OM2_F64 : type == OM2_U64 ? type : OM2_I64);
    return ir_reshape(b, ir_cast(b, numbers, type), &x->shape);
}

static Value *broadcast_rows(Builder *b, const Value *x, const Shape *shape)
{
    Value *codes = ir_broadcast(b, strings_codes(x), shape);
    return strings_rows(b, strings_new(b, codes, strings_words(x)));
}

static Value *lower_concat(Builder *b, const Call *op)
{
    Shape shape = ir_broadcast_shapes(b, &op->in[0]->shape, &op->in[1]->shape);
    Value *rows[] = { broadcast_rows(b, op->in[0], &shape), broadcast_rows(b, op->in[1], &shape) };
    Value *joined = ir_concat(b, 2, rows, 1), *length = count_in_rows(b, rows[0]);
    Dim last = dim_sub(size_of(joined, 1), dim_of(1));
    Value *columns = ir_iota(b, last);
    Value *moved = ir_add(b, columns, ir_sub(b, ir_dim(b, size_of(rows[0], 1)), length));
    columns = ir_where(b, ir_less(b, columns, length), columns, ir_min(b, moved, ir_dim(b, last)));
    return strings_from_rows(b, gather_elements(b, joined, columns, 1), &shape);
}

/* The piece that each byte belongs to, whether it is part of it, and each row's number of them. */
typedef struct Pieces {
    Value *number, *is_kept, *count;
} Pieces;

/* The state is how much of the delimiter has just been read. */
static Value *delimiter_ends(Builder *b, Value *rows, const char *delimiter)
{
    enum { BYTE_VALUES = 256 };
    int32_t length = (int32_t)strlen(delimiter);
    g_autoptr(GArray) moves = g_array_new(FALSE, TRUE, sizeof(int32_t));
    g_array_set_size(moves, (length + 1) * BYTE_VALUES);
    int32_t(*next)[BYTE_VALUES] = (void *)moves->data;
    for (int32_t state = 0, fallback = 0; state < length; state++) {
        unsigned char byte = delimiter[state];
        memmove(next[state], next[fallback], sizeof *next);
        fallback = next[fallback][byte];
        next[state][byte] = state + 1;
    }
    memcpy(next[length], next[0], sizeof *next);
    Value *states = run_automaton(b, cast_to_int(b, rows), moves, BYTE_VALUES);
    return ir_equal(b, states, like(b, states, length));
}

static Pieces split_at_delimiter(Builder *b, Value *rows, const char *delimiter, Value *most)
{
    Value *ends = cast_to_int(b, delimiter_ends(b, rows, delimiter));
    Value *passed = ir_min(b, ir_scan(b, FN_ADD, ends, 1), most),
          *before = shifted_columns(b, passed, -1);
    Value *is_outside =
        ir_equal(b, before, shifted_columns(b, passed, (int64_t)strlen(delimiter) - 1));
    return (Pieces){ before, both(b, is_outside, ir_cast(b, rows, OM2_BOOL)),
                     plus(b, ir_reduce(b, FN_MAX, passed, AXIS_BIT(1)), 1) };
}

static Pieces split_at_spaces(Builder *b, Value *rows, Value *most)
{
    Value *is_control =
        ir_less(b, ir_sub(b, rows, like(b, rows, '\t')), like(b, rows, '\r' - '\t' + 1));
    Value *is_space = ir_max(b, is_control, ir_equal(b, rows, like(b, rows, ' ')));
    Value *is_ink = both(b, ir_cast(b, rows, OM2_BOOL), ir_unary(b, FN_NOT, is_space));
    Value *starts = both(b, is_ink, ir_unary(b, FN_NOT, shifted_columns(b, is_ink, -1)));
    Value *word = plus(b, ir_scan(b, FN_ADD, cast_to_int(b, starts), 1), -1);
    Value *last = ir_reduce(b, FN_MAX, word, AXIS_BIT(1));
    /* The last piece keeps the spaces between its words. */
    Value *is_between = both(b, ir_binary(b, FN_LESS_EQUAL, most, word), ir_less(b, word, last));
    return (Pieces){ clamp(b, word, like(b, word, 0), most), ir_max(b, is_ink, is_between),
                     plus(b, ir_min(b, last, most), 1) };
}

Dim measure_largest(Builder *b, Value *x)
{
    Value *largest = ir_reduce(b, FN_MAX, merge_axes(b, x, 0, x->shape.rank), AXIS_BIT(0));
    return ir_measure(b, ir_max(b, drop_axes(b, largest, AXIS_BIT(0)), like(b, x, 0)), ANY_SIZE);
}

Value *substrings(Builder *b, Value *rows, Value *starts, Value *lengths, const Shape *shape)
{
    /* The last byte of all is a NUL. */
    Value *columns = ir_iota(b, dim_add(measure_largest(b, lengths), dim_of(1)));
    Value *sources = ir_where(b, ir_less(b, columns, insert_axis(b, lengths, 1)),
                              ir_add(b, insert_axis(b, starts, 1), columns), like(b, columns, -1));
    return strings_from_rows(b, ir_gather(b, merge_axes(b, rows, 0, 2), sources, 0), shape);
}

static Value *lower_split(Builder *b, const Call *op)
{
    const char *delimiter = op_string(op, "delimiter", "");
    int64_t limit = op_int(op, "maxsplit", -1);
    Value *most = ir_int_scalar(b, OM2_I64, limit < 0 ? INT64_MAX : limit);
    Value *rows = strings_rows(b, op->in[0]);
    Pieces pieces =
        *delimiter ? split_at_delimiter(b, rows, delimiter, most) : split_at_spaces(b, rows, most);
    Shape shape = op->in[0]->shape;
    op->out[1] = ir_reshape(b, pieces.count, &shape);
    Dim across = measure_largest(b, pieces.count);
    append_dim(b, &shape, across);

    /* What is not kept goes to one more piece, which is dropped. */
    Dim count = shape_elements(&shape), slots = dim_add(count, dim_of(1));
    Value *first = ir_mul(b, positions_along(b, &rows->shape, 0), ir_dim(b, across));
    Value *piece = ir_where(b, pieces.is_kept, ir_add(b, first, pieces.number), ir_dim(b, count));
    piece = merge_axes(b, piece, 0, 2);
    Value *after = plus(b, ir_iota(b, size_of(piece, 0)), 1);
    Value *ends = scatter_vector(b, FN_MAX, slots, piece, after);
    Value *lengths = scatter_vector(b, FN_ADD, slots, piece, filled(b, OM2_I64, 1, &piece->shape));
    ends = slice_of(b, ends, 0, dim_of(0), count);
    lengths = slice_of(b, lengths, 0, dim_of(0), count);
    return substrings(b, rows, ir_sub(b, ends, lengths), lengths, &shape);
}

/* Gives u8[n, 4 * width], with zeros where a character has fewer bytes. */
static Value *encode_loosely(Builder *b, Value *points)
{
    points = insert_axis(b, points, 2);
    Value *tail = search_sorted(b, ir_ints(b, 4, (int64_t[]){ 0, 0x80, 0x800, 0x10000 }), points);
    Value *place = ir_iota(b, dim_of(4)), *later = ir_sub(b, tail, place);
    Value *bits = ir_binary(b, FN_SHIFT_RIGHT, points, times(b, later, 6));
    Value *mark = ir_gather(b, ir_ints(b, 4, (int64_t[]){ 0, 0xC0, 0xE0, 0xF0 }), tail, 0);
    Value *further = plus(b, both(b, bits, like(b, bits, 0x3F)), 0x80);
    Value *bytes = ir_where(b, ir_cast(b, place, OM2_BOOL), further, ir_add(b, mark, bits));
    bytes = ir_where(b, is_negative(b, ir_min(b, later, points)), like(b, bytes, 0), bytes);
    return merge_axes(b, ir_cast(b, bytes, OM2_U8), 1, 3);
}

static Value *close_gaps(Builder *b, Value *bytes, Dim width)
{
    Value *taken = ir_scan(b, FN_ADD, cast_to_int(b, ir_cast(b, bytes, OM2_BOOL)), 1);
    Value *columns = ir_max(b, plus(b, taken, -1), like(b, taken, 0));
    Shape shape = *SHAPE(size_of(bytes, 0), width);
    Value *places = merge_axes(b, element_positions(b, &shape, columns, 1), 0, 2);
    Value *flat =
        scatter_vector(b, FN_MAX, shape_elements(&shape), places, merge_axes(b, bytes, 0, 2));
    return ir_reshape(b, flat, &shape);
}

static Value *change_case(const Call *op, Value *rows, gunichar (*change)(gunichar))
{
    Builder *b = op->b;
    g_autoptr(GArray) keys = g_array_new(FALSE, FALSE, sizeof(int32_t));
    g_autoptr(GArray) distances = g_array_new(FALSE, FALSE, sizeof(int32_t));
    /* Each entry starts a range of characters that move alike. */
    for (int32_t point = -1, latest = 1; point <= LAST_CASED_CHARACTER; point++) {
        int32_t distance = point > 0 ? (int32_t)change(point) - point : 0;
        if (distance != latest) {
            g_array_append_val(keys, point);
            g_array_append_val(distances, distance);
        }
        latest = distance;
    }
    Value *points = op_code_points(op, rows);
    Value *ranges = search_sorted(b, int_table(b, keys), points);
    points = ir_add(b, points, ir_gather(b, int_table(b, distances), ranges, 0));
    /* A character of two bytes may become one of three. */
    Dim width = dim_add(size_of(rows, 1), dim_div(size_of(rows, 1), dim_of(2)));
    return close_gaps(b, encode_loosely(b, points), width);
}

static Value *in_case(const Call *op, const Value *x, gunichar (*change)(gunichar))
{
    return strings_from_rows(op->b, change_case(op, strings_rows(op->b, x), change), &x->shape);
}

static Value *lower_case_constants(const Call *op, const Attr *words)
{
    g_autoptr(Tensor) tensor = tensor_new(OM2_STRING, 1, &(int64_t){ words->count }, NULL);
    for (int i = 0; i < words->count; i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        g_autofree char *valid = g_utf8_make_valid(words->strings[i], -1);
        for (const char *next = valid; *next; next = g_utf8_next_char(next))
            g_string_append_unichar(text, g_unichar_tolower(g_utf8_get_char(next)));
        ((const char **)tensor->data)[i] = intern_text(text->str);
    }
    return strings_constant(op->b, tensor);
}

/* If nothing is left, the result is one empty string: code 0. */
static Value *drop_stop_words(const Call *op, Value *x, const Attr *words)
{
    Builder *b = op->b;
    Value *found =
        op_flag(op, "is_case_sensitive", false)
            ? find_keys(b, op_strings(op, "stopwords", true), x)
            : find_keys(b, lower_case_constants(op, words), in_case(op, x, g_unichar_tolower));
    Value *kept = merge_axes(b, ir_equal(b, found, like(b, found, words->count)), 0, x->shape.rank);
    kept = cast_to_int(b, kept);
    Dim count =
        ir_measure(b, ir_max(b, total(b, kept), like(b, kept, 1)), (Interval){ 1, INT64_MAX });
    Value *places = ir_max(b, plus(b, ir_scan(b, FN_ADD, kept, 0), -1), like(b, kept, 0));
    Value *codes = ir_mul(b, merge_axes(b, strings_codes(x), 0, x->shape.rank), kept);
    codes = scatter_vector(b, FN_MAX, count, places, codes);
    return strings_new(b, x->shape.rank == 2 ? insert_axis(b, codes, 0) : codes, strings_words(x));
}

static Value *lower_normalizer(Builder *b, const Call *op)
{
    enum { KEEP, LOWER, UPPER };
    int action = op_choice(op, "case_change_action", "NONE LOWER UPPER");
    const char *locale = op_string(op, "locale", "");
    if (g_regex_match_simple("^(az|lt|tr)(\\b|_)", locale, G_REGEX_CASELESS, 0))
        return op_unsupported(op,
                              "locale %s has rules of its own for case, which are not supported",
                              op_quote(op, locale));
    Value *x = op->in[0];
    if (x->shape.rank == 2 && !ir_guard_equal(b, size_of(x, 0), dim_of(1), "there must be one row"))
        return op_mismatch(op, "input %s must have one row", op_input_text(op, 0));
    const Attr *words = op_attr(op, "stopwords", ATTR_STRING, true);
    op_flag(op, "is_case_sensitive", false);
    if (words && words->count > 0)
        x = drop_stop_words(op, x, words);
    return action == KEEP ? x
                          : in_case(op, x, action == LOWER ? g_unichar_tolower : g_unichar_toupper);
}

static Value *lower_regex(Builder *b, const Call *op)
{
    Value *matches = op_regex_match(op, strings_rows(b, op->in[0]), op_string(op, "pattern", ""));
    return ir_reshape(b, matches, &op->in[0]->shape);
}

const OpDef text_ops[] = {
    { "RegexFullMatch", 20, STRINGS, "X", lower_regex, .attrs = "pattern" },
    { "StringConcat", 20, STRINGS, "X Y", .lower = lower_concat },
    { "StringNormalizer", 10, STRINGS, "X[1..2]", lower_normalizer,
      .attrs = "case_change_action? is_case_sensitive? locale? stopwords?" },
    { "StringSplit", 20, STRINGS, "X", lower_split, "delimiter? maxsplit?", .outputs = "Y Z" },
    { 0 },
};
