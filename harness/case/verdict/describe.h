/* Steps as text. Reports and programs spell them alike: a[N] is an allocator, b[N] a block. */
#ifndef HARNESS_CASE_VERDICT_DESCRIBE_H
#define HARNESS_CASE_VERDICT_DESCRIBE_H

#include "harness/base/text.h"
#include "harness/case/journal.h"

struct word {
    char text[48];
};

struct word describe_size(size_t size);
struct word describe_allocator(unsigned id);
struct word describe_trait_value(struct omp_trait trait);

/* `stride` is how much the id grows with the variable i of a loop. */
struct word describe_block(unsigned id, unsigned stride);

/* A C expression; for a creation, without its traits. */
void describe_call(struct text *text, const struct journal_step *step, unsigned stride);

/* The allocators that the trial had, its default one, and its thread. */
void describe_set_up(struct text *text, const struct journal *journal);

#endif
