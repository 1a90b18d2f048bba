/* A pattern becomes steps that may branch, and each set of steps that can be reached a state. */
#include "ops/text/regex.h"

#include "kernels/text_search.h"
#include "ops/text/regex_syntax.h"

enum { MAX_STEPS = 1 << 16, MAX_MOVES = 1 << 22, MAX_STATES = 1 << 17 };
enum { STEP_LAST = 0 };

/* Takes a character, checks a condition, or (with no term) goes both ways. */
typedef struct Step {
    const Term *term;
    int next, other;
} Step;

/* What lies on one side of a position. */
typedef enum Side { SIDE_EDGE, SIDE_NEWLINE, SIDE_WORD, SIDE_OTHER } Side;

typedef struct Compiler {
    Matcher *matcher;
    GArray *steps;
    GArray *examples;   /* a code point for each input */
    GPtrArray *states;  /* GBytes of ints: the side before, and then the steps in order */
    GHashTable *known;  /* those to their numbers */
    guint *seen, visit; /* by step */
} Compiler;

static int add_step(GArray *steps, Step step)
{
    g_array_append_val(steps, step);
    return (int)steps->len - 1;
}

/* Returns the first of the steps that match `term` and then go on to `next`. */
static int add_steps(GArray *steps, const Term *term, int next)
{
    if (steps->len > MAX_STEPS)
        return next;
    if (term->kind == TERM_SET || term->kind == TERM_CONDITION)
        return add_step(steps, (Step){ term, next, 0 });
    int first = next;
    if (term->kind == TERM_REPEAT) {
        const Term *part = term->parts->pdata[0];
        if (term->most < 0) {
            first = add_step(steps, (Step){ NULL, 0, next });
            int again = add_steps(steps, part, first);
            g_array_index(steps, Step, first).next = again;
        }
        for (int i = term->least; i < term->most; i++)
            first = add_step(steps, (Step){ NULL, add_steps(steps, part, first), next });
        for (int i = 0; i < term->least; i++)
            first = add_steps(steps, part, first);
        /* One step at least, so that repeats of nothing count toward the limit. */
        return add_step(steps, (Step){ NULL, first, first });
    }
    for (guint i = term->parts->len; i-- > 0;) {
        bool is_choice = term->kind == TERM_CHOICE;
        int start = add_steps(steps, term->parts->pdata[i], is_choice ? next : first);
        first = is_choice && i + 1 < term->parts->len
                    ? add_step(steps, (Step){ NULL, start, first })
                    : start;
    }
    return first;
}

static Side side_of(int32_t point)
{
    if (point == 0 || point == '\n')
        return point ? SIDE_NEWLINE : SIDE_EDGE;
    return point < ASCII_CHARACTERS && (g_ascii_isalnum(point) || point == '_') ? SIDE_WORD
                                                                                : SIDE_OTHER;
}

static bool holds(Condition condition, Side before, Side after)
{
    switch (condition) {
    case AT_START:
        return before == SIDE_EDGE;
    case AT_END:
        return after == SIDE_EDGE;
    case AT_LINE_START:
        return before <= SIDE_NEWLINE;
    case AT_LINE_END:
        return after <= SIDE_NEWLINE;
    default:
        return ((before == SIDE_WORD) != (after == SIDE_WORD)) == (condition == AT_WORD_EDGE);
    }
}

static int compare_ints(const void *a, const void *b)
{
    return *(const int32_t *)a - *(const int32_t *)b;
}

static void sort_distinct(GArray *numbers)
{
    g_array_sort(numbers, compare_ints);
    int32_t *items = (int32_t *)numbers->data;
    guint count = 0;
    for (guint i = 0; i < numbers->len; i++) {
        if (count == 0 || items[i] != items[count - 1])
            items[count++] = items[i];
    }
    g_array_set_size(numbers, count);
}

/* Gives characters that no term can tell apart the same input. */
static void divide_characters(Compiler *it, const GPtrArray *terms)
{
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(int32_t));
    for (int32_t point = 0; point <= ASCII_CHARACTERS; point++)
        g_array_append_val(starts, point);
    for (guint i = 0; i < terms->len; i++) {
        const GArray *set = ((const Term *)terms->pdata[i])->set;
        for (guint j = 0; j < set->len; j++) {
            CharacterRange range = g_array_index(set, CharacterRange, j);
            g_array_append_vals(starts, ((int32_t[]){ range.first, range.last + 1 }), 2);
        }
    }
    sort_distinct(starts);

    g_autoptr(GHashTable) inputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < starts->len; i++) {
        int32_t point = g_array_index(starts, int32_t, i);
        GString *traits = g_string_new(NULL);
        g_string_append_c(traits, (char)('0' + side_of(point)));
        for (guint j = 0; j < terms->len; j++)
            g_string_append_c(traits, set_holds(((Term *)terms->pdata[j])->set, point) ? 'y' : 'n');
        void *found = NULL;
        if (!g_hash_table_lookup_extended(inputs, traits->str, NULL, &found)) {
            found = GUINT_TO_POINTER(it->examples->len);
            g_array_append_val(it->examples, point);
        }
        g_hash_table_insert(inputs, g_string_free(traits, FALSE), found);
        character_map_add(it->matcher->inputs, point, GPOINTER_TO_INT(found));
    }
}

/* A state is the offset of its row of moves. */
static int32_t find_state(Compiler *it, Side before, GArray *steps)
{
    if (steps->len == 0)
        return MATCH_FAILED;
    sort_distinct(steps);
    g_array_prepend_val(steps, (int32_t){ before });
    g_autoptr(GBytes) key = g_bytes_new(steps->data, steps->len * sizeof(int32_t));
    void *state = NULL;
    if (!g_hash_table_lookup_extended(it->known, key, NULL, &state)) {
        state = GUINT_TO_POINTER(it->states->len * it->examples->len);
        g_ptr_array_add(it->states, g_bytes_ref(key));
        g_hash_table_insert(it->known, key, state);
    }
    return GPOINTER_TO_INT(state);
}

/* An entry of the table of moves. A `point` of 0 is the end of the string. */
static int32_t find_move(Compiler *it, GBytes *state, int32_t point)
{
    bool ends = false;
    size_t size = 0;
    const int32_t *items = g_bytes_get_data(state, &size);
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(int32_t));
    g_autoptr(GArray) reached = g_array_new(FALSE, FALSE, sizeof(int32_t));
    g_array_append_vals(pending, items + 1, size / sizeof *items - 1);
    it->visit++;
    for (guint i = 0; i < pending->len; i++) {
        int32_t number = g_array_index(pending, int32_t, i);
        const Step *step = &g_array_index(it->steps, Step, number);
        ends |= number == STEP_LAST;
        if (number == STEP_LAST || it->seen[number] == it->visit)
            continue;
        it->seen[number] = it->visit;
        if (!step->term)
            g_array_append_vals(pending, ((int32_t[]){ step->next, step->other }), 2);
        else if (step->term->kind == TERM_SET && point != 0 && set_holds(step->term->set, point))
            g_array_append_val(reached, step->next);
        else if (step->term->kind == TERM_CONDITION &&
                 holds(step->term->condition, (Side)items[0], side_of(point)))
            g_array_append_val(pending, step->next);
    }
    return 2 * find_state(it, side_of(point), reached) + (ends ? MATCH_ENDS : 0);
}

static int32_t first_state(Compiler *it, Side before, int32_t first)
{
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(int32_t));
    return find_state(it, before, g_array_append_val(steps, first));
}

static bool add_states(Compiler *it, int32_t first)
{
    Matcher *matcher = it->matcher;
    const int32_t *examples = (const int32_t *)it->examples->data;
    guint alphabet = it->examples->len;
    /* MATCH_FAILED has no steps, and leads only to itself. */
    g_ptr_array_add(it->states, NULL);
    g_array_set_size(matcher->moves, alphabet);
    for (guint input = 0; input < alphabet; input++) {
        int32_t state = first_state(it, side_of(examples[input]), first);
        g_array_append_val(matcher->firsts, state);
    }
    for (guint row = 1; row < it->states->len; row++) {
        for (guint input = 0; input < alphabet; input++) {
            int32_t move = find_move(it, it->states->pdata[row], examples[input]);
            g_array_append_val(matcher->moves, move);
        }
        if (it->states->len > MAX_STATES || (guint64)it->states->len * alphabet > MAX_MOVES)
            return false;
    }
    return true;
}

bool regex_compile(const char *pattern, Matcher *matcher, GError **error)
{
    g_autoptr(GPtrArray) terms = regex_parse(pattern, error);
    if (!terms)
        return false;
    *matcher = (Matcher){ .inputs = g_array_new(FALSE, FALSE, sizeof(int32_t)),
                          .firsts = g_array_new(FALSE, FALSE, sizeof(int32_t)),
                          .moves = g_array_new(FALSE, TRUE, sizeof(int32_t)) };
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(Step));
    g_autoptr(GArray) examples = g_array_new(FALSE, FALSE, sizeof(int32_t));
    g_autoptr(GPtrArray) states = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_autoptr(GHashTable) known = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    int first = add_steps(steps, terms->pdata[0], add_step(steps, (Step){ 0 }));
    g_autofree guint *seen = g_new0(guint, steps->len);
    Compiler compiler = { matcher, steps, examples, states, known, seen, 0 };
    divide_characters(&compiler, terms);
    return (steps->len <= MAX_STEPS && add_states(&compiler, first)) ||
           compile_error(error, COMPILE_ERROR_UNSUPPORTED,
                         "its table would be too large\n  hint: lower its counts, or split it");
}

bool regex_takes_nothing(const char *pattern)
{
    g_auto(Matcher) matcher = { 0 };
    if (!regex_compile(pattern, &matcher, NULL))
        return false;
    bool is_found = false;
    for (guint before = 0, alphabet = matcher.firsts->len; before < alphabet; before++) {
        int32_t state = g_array_index(matcher.firsts, int32_t, before);
        for (guint after = 0; after < alphabet; after++)
            is_found |= g_array_index(matcher.moves, int32_t, state + after) & MATCH_ENDS;
    }
    return is_found;
}

void matcher_clear(Matcher *matcher)
{
    g_clear_pointer(&matcher->inputs, g_array_unref);
    g_clear_pointer(&matcher->moves, g_array_unref);
    g_clear_pointer(&matcher->firsts, g_array_unref);
}
