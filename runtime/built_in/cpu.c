/* Apart, so that only a program that asks links the check. */
#include "runtime/built_in/built_in.h"

int om2_runs_here(void)
{
    return target_runs_here(built_in.target, NULL);
}
