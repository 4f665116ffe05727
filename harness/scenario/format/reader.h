/* What the two halves of the parser share: one takes lines apart, the other reads arguments. */
#ifndef HARNESS_SCENARIO_FORMAT_READER_H
#define HARNESS_SCENARIO_FORMAT_READER_H

#include "harness/scenario/format/words.h"
#include "harness/scenario/legality.h"

enum { LINE_WORDS_MAX = 64 };

struct reader {
    struct scenario *scenario;
    struct legality legality;
    const char *words[LINE_WORDS_MAX];
    size_t word_count;
    size_t next_word;
    char *problem; /* Set whenever a function returns false. */
};

/* NULL at the end of the line. */
const char *reader_peek(const struct reader *reader);

/* Moves past the next word if it is this one, in any letter case. */
bool reader_accept(struct reader *reader, const char *word);

/* `what` names the missing word in the message. */
bool reader_take(struct reader *reader, const char *what, const char **word);
bool reader_take_amount(struct reader *reader, const char *what, size_t *amount);

/* Refuses a word, and suggests the likeliest of the known ones. */
bool reader_unknown(struct reader *reader, const char *what, const char *word,
                    const struct strings *known);

/* Reads all that follows the word of the step's action. */
bool reader_take_arguments(struct reader *reader, struct scenario_step *step);

/* Gives the slot for the name that a step assigns to. */
bool reader_assign(struct reader *reader, const char *name, struct scenario_step *step);

#endif
