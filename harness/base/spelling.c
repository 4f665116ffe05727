#include "harness/base/spelling.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

enum { WORD_MAX = 64, PREFIX_MIN = 3 };

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, replacements and swaps of neighbours. */
static size_t edits_between(const char *a, const char *b)
{
    const size_t a_length = strnlen(a, WORD_MAX);
    const size_t b_length = strnlen(b, WORD_MAX);
    size_t edits[WORD_MAX + 1][WORD_MAX + 1] = { { 0 } };

    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                edits[i][j] = i + j;
                continue;
            }
            edits[i][j] = MIN(MIN(edits[i - 1][j], edits[i][j - 1]) + 1,
                              edits[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                edits[i][j] = MIN(edits[i][j], edits[i - 2][j - 2] + 1);
        }
    }
    return edits[a_length][b_length];
}

const char *closest_word(const char *word, const struct strings *candidates)
{
    const size_t length = strlen(word);
    const size_t tolerated = length < 5 ? 1 : 2 + length / 16;
    const char *closest = NULL;
    size_t fewest = tolerated + 1;

    for (size_t i = 0; i < candidates->count; i++) {
        size_t edits = edits_between(word, candidates->items[i]);

        if (length >= PREFIX_MIN && starts_with(candidates->items[i], word))
            edits = MIN(edits, tolerated);
        if (edits < fewest) {
            fewest = edits;
            closest = candidates->items[i];
        }
    }
    return closest;
}
