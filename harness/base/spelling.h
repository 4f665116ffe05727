/* Suggestions for mistyped words. */
#ifndef HARNESS_BASE_SPELLING_H
#define HARNESS_BASE_SPELLING_H

#include "harness/base/text.h"

/* The candidate that `word` could be a slip for, or NULL. */
const char *closest_word(const char *word, const struct strings *candidates);

#endif
