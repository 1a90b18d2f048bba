/* The examples of operators_test.c. Each list ends with one that has no operator. */
#ifndef TEST_OPERATORS_FAMILIES_H
#define TEST_OPERATORS_FAMILIES_H

#include "test/support/examples.h"

#define BOOL(...) "{type: bool, data: [" #__VA_ARGS__ "]}"
#define F16(...) "{type: f16, data: [" #__VA_ARGS__ "]}"
#define U8(...) "{type: u8, data: [" #__VA_ARGS__ "]}"

/* Strings cannot be fed here, so these make them: `s`, and `t` to compare a result `r` with. */
#define WORDS(name, ...) "- {out: " name ", op: Constant, value_strings: [" #__VA_ARGS__ "]}\n"
#define R_EQUALS(...) WORDS("t", __VA_ARGS__) "- {op: Equal, in: [r, t], out: y0}\n"

extern const Example elementwise_examples[], sum_examples[], move_examples[], signal_examples[],
    layer_examples[], early_opset_examples[], dynamic_examples[], string_examples[], ml_examples[],
    microsoft_examples[];

#endif
