#include "graph/dim_solve.h"

#include "graph/dim_terms.h"

/* 384*b*n = 384*b*m holds for b = 0 too, so only a number can be divided out. */
GArray *dim_solve(Dim zero)
{
    GArray *solutions = g_array_new(FALSE, FALSE, sizeof(Solution));
    for (int i = 0; i < dim_term_count(zero); i++) {
        Term term = zero.sum->terms[i];
        if (term.atom->kind == ATOM_PRODUCT || term.coefficient == INT64_MIN)
            continue;
        Dim others = dim_sub(dim_from_term(term), zero), scale = dim_of(term.coefficient);
        Solution solution = { dim_from_term((Term){ 1, term.atom }), dim_div(others, scale) };
        if (dim_equal(dim_mul(solution.value, scale), others) &&
            !dim_mentions(solution.value, solution.variable))
            g_array_append_val(solutions, solution);
    }
    return solutions;
}
