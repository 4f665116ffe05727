/* The steps of a journal as text, for results and for programs. */
#ifndef HARNESS_CASE_VERDICT_DESCRIBE_H
#define HARNESS_CASE_VERDICT_DESCRIBE_H

#include "harness/case/journal.h"
#include "harness/repro/calls.h"

/* A block's index in b. `stride` is how much that grows with the variable i of a loop. */
struct c_expression describe_index(unsigned id, unsigned stride);

/* For a creation, without its traits. */
struct c_expression describe_call(const struct journal_step *step, unsigned stride);

/* Those of the creation at `index`, with any that lie past ntraits. */
struct omp_traits traits_before(const struct journal_step *steps, size_t index);

/* The allocators that the trial had, its default one, and its thread. */
void describe_set_up(struct text *text, const struct journal *journal);

/* The latest calls before the failure, with what they gave. */
struct strings describe_earlier_calls(const struct journal *journal);

#endif
