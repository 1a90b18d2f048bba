#include "frontend/spelling.h"

#include "graph/error.h"

enum { MAX_LENGTH = 64 };

static bool same_letter(char a, char b)
{
    return g_ascii_tolower(a) == g_ascii_tolower(b);
}

/* The fewest insertions, deletions, replacements and swaps of neighbours, ignoring case. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length)
{
    int cost[MAX_LENGTH + 1][MAX_LENGTH + 1];
    for (int i = 0; i <= a_length; i++) {
        for (int j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            int best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = MIN(best, cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a_length][b_length];
}

const char *spelling_hint(const char *word, const char *const *known, const char *otherwise)
{
    int length = (int)strnlen(word, MAX_LENGTH);
    int least = 2 * ((length + 1) / 3 + 1);
    const char *nearest = NULL;
    for (; *known; known++) {
        int known_length = (int)strnlen(*known, MAX_LENGTH);
        /* Ties go by length and then the alphabet, so that the order of `known` does not matter. */
        int distance =
            2 * edit_distance(word, length, *known, known_length) + (known_length != length);
        if (distance < least || (nearest && distance == least && strcmp(*known, nearest) < 0)) {
            least = distance;
            nearest = *known;
        }
    }
    if (!nearest)
        return intern_text(otherwise);
    g_autofree char *hint = g_strdup_printf("did you mean \"%s\"?", escaped_name(nearest));
    return intern_text(hint);
}
