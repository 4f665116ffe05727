/*
 * The threads of a process, each with its policy and its place. The page map does not say which
 * of them wrote a page, so pages are dealt out by the number of faults that each has had.
 * Hold the record's lock.
 */
#ifndef HARNESS_SHARED_RECORD_WRITERS_H
#define HARNESS_SHARED_RECORD_WRITERS_H

#include "harness/shared/record/account.h"

/* Adds a thread that inherits from `model`. NULL if the record is full. */
struct record_thread *writer_add(const struct holder *holder, const struct record_thread *model);
void writer_remove(const struct holder *holder, struct record_thread *thread);

/* NULL if the process has no such thread. */
struct record_thread *writer_find(const struct holder *holder, pid_t id);

/* Before the look that precedes a change of policy or place, while the other threads write on. */
void writers_expect_change(const struct holder *holder);

/* After a thread's policy or place has changed. */
void writers_compare(const struct holder *holder);

/* For a thread whose pages have all been placed: its faults since then were the model's own. */
void writer_start_afresh(const struct holder *holder, struct record_thread *thread);

/* Before pages are placed: asks the kernel for each thread's faults, if they differ at all. */
void writers_count_faults(const struct holder *holder);

/* The thread that the next page is put down to. `latest` had the last one, or is NULL. */
struct record_thread *writer_next(const struct holder *holder, struct record_thread *latest);

#endif
