# shellcheck shell=bash
prepare() {
    stand_in picture.npy
    export PYTHONPATH=$PWD/build/python
}

calls_digits() {
    cc -include digits/digits.h -x c - -x none digits/libdigits.a -lm <<END
#include <stddef.h>
int main(void)
{
$(<"$BLOCK")
    return status != DIGITS_OK;
}
END
    ./a.out
}
