/* Operators on strings. test/conformance/values.py has many more. */
#include "test/operators/families.h"

const Example string_examples[] = {
    { WORDS("s", a, bc) "- {op: StringConcat, in: [s, s], out: r}\n" R_EQUALS(aa, bcb),
      { 0 },
      { BOOL(1, 0) } },
    { WORDS("s", "a b") "- {op: StringSplit, in: [s], out: [r, n]}\n" R_EQUALS(a, b),
      { 0 },
      { "{type: bool, data: [[1, 1]]}" } },
    { WORDS("s", The, Cat) "- {op: StringNormalizer, in: [s], out: r, stopwords: [the], "
                           "case_change_action: UPPER}\n" R_EQUALS(CAT),
      { 0 },
      { BOOL(1) } },
    { WORDS("s", ab, abb, abc) "- {op: RegexFullMatch, in: [s], out: y0, pattern: ab+}",
      { 0 },
      { BOOL(1, 1, 0) } },
    { "- {op: Cast, in: [a], out: r, to: string}\n" R_EQUALS("0.5", "-INF", x),
      { "[0.5, -.inf, 1]" },
      { BOOL(1, 1, 0) } },
    { WORDS("s", "-1.5e1", " 2") "- {op: Cast, in: [s], out: y0, to: f32}",
      { 0 },
      { "[-15.0, 2]" } },
    /* A code that is outside its words stands for the empty string. */
    { "- {op: text, routine: parse_i64, width: 1, in: [a, b], out: y0}",
      { "[1, 2, 4, -1]", U8(0, 52, 50, 0) },
      { "[42, 2, 0, 0]" } },
    { "LabelEncoder, domain: ai.onnx.ml, opset: 4, keys_floats: [2, .nan, 2], values_int64s: [5, "
      "6, 7]",
      { "[2.0, .nan, 1]" },
      { "[7, 6, -1]" } },
    { WORDS("s", b, bb) "- {op: CategoryMapper, domain: ai.onnx.ml, opset: 1, in: [s], out: y0, "
                        "cats_strings: [a, b], cats_int64s: [4, 5], default_int64: 9}",
      { 0 },
      { "[5, 9]" } },
    { "TfIdfVectorizer, mode: TF, min_gram_length: 1, max_gram_length: 2, max_skip_count: 1, "
      "ngram_counts: [0, 1], ngram_indexes: [1, 0], pool_int64s: [7, 7, 8]",
      { "[7, 7, 7, 8]" },
      { "[2.0, 3]" } },
    { 0 },
};
