# shellcheck shell=bash
# The block quotes the source, whose own tests run it.
quotes() {
    if grep -vxFf <(sed 's/^ *//' "$1") <(sed 's/^ *//' "$BLOCK") | grep .; then
        echo "Those lines are not in $1" >&2 && return 1
    fi
}
quotes_the_operator() { quotes ops/onnx/activation.c; }
quotes_the_test() { quotes test/operators/elementwise.c; }

passes_its_test() {
    # shellcheck disable=SC2046 # several flags
    cc -x c - -x none -I. -Iinclude build/lib/{test_support,compiler,runtime}.a -lm \
        $(pkg-config --cflags --libs check gio-2.0 libzip yaml-0.1 libprotobuf-c jansson libxxhash) <<END
#include "passes/rewrite.h"
#include "test/support/passes.h"
#include "test/support/suite.h"
#include "drop_signs.c"
START_TEST(the_block) { $(cat "$BLOCK") } END_TEST
void add_tests(TCase *tests) { tcase_add_test(tests, the_block); }
END
    ./a.out | grep '100%: Checks: 1,'
}
