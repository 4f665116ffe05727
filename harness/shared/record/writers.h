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

/* After a thread's policy or place has changed. */
void writers_compare(const struct holder *holder);

/* Around each search. They ask the kernel for the threads' faults, if the threads differ at all. */
void writers_before_search(const struct holder *holder);
void writers_after_placing(const struct holder *holder);

/* Zero before the first page of a search. */
struct writer_choice {
    struct record_thread *thread;
    enum credit credit;
};

/* Before a row of pages: turns to a thread that has the faults for all of it, if there is one. */
void writer_choose_for(const struct holder *holder, struct writer_choice *choice, uint64_t pages);

/* The thread that the next page is put down to. */
const struct record_thread *writer_next(const struct holder *holder, struct writer_choice *choice);

#endif
