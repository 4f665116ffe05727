/* The words of the text format. They are the standard's own, with or without their prefixes. */
#ifndef HARNESS_SCENARIO_FORMAT_WORDS_H
#define HARNESS_SCENARIO_FORMAT_WORDS_H

#include "harness/scenario/scenario.h"

/* "null_fb", "high_bw_mem_alloc" */
const char *constant_word(enum constant constant);
const char *routine_word(enum routine routine);
const char *step_word(const struct scenario_step *step);
const char *outcome_word(enum request_outcome outcome);

/* Letter case does not matter. Constants are looked for from `first` to `last`. */
bool word_is_constant(const char *word, enum constant first, enum constant last,
                      enum constant *constant);
bool word_is_step(const char *word, const struct scenario_step *step);

/* A blank step for each word that one can begin with. */
enum { STEP_KINDS = REQUEST_ROUTINE_COUNT + ACTION_COUNT - 1 };
struct scenario_step step_kind(unsigned number);

/* A size as anywhere else, or SIZE_MAX, or 2^N; each may be followed by +SIZE or -SIZE. */
bool word_is_amount(const char *word, size_t *amount);

enum { NAME_LENGTH_MAX = 32 };

struct word {
    char text[NAME_LENGTH_MAX + 1];
};

/* Use them as amount_word(n).text. */
struct word amount_word(size_t amount);
struct word allocator_word(const struct scenario *scenario, unsigned slot);
struct word block_word(const struct scenario *scenario, unsigned slot);

#endif
