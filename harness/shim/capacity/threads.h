/* What a thread inherits, and keeps across fork and exec: its policy and its processors. */
#ifndef HARNESS_SHIM_CAPACITY_THREADS_H
#define HARNESS_SHIM_CAPACITY_THREADS_H

#include "harness/shared/record/account.h"

/* A new image inherits from the one before it, or from the parent. False if there is no room. */
bool threads_start(void);

/* Before exec or posix_spawn, whose image inherits from this thread. It is safe after vfork. */
void threads_before_new_image(void);

/* After a transaction that may have begun to follow every page: libc unmaps some of them itself. */
void threads_hear_heap(void);

/* The rest are for use inside a transaction. */

/* Never NULL. */
struct record_thread *thread_own(void);

/* In any process of the record; 0 is the caller. NULL if it is not known. */
struct record_thread *thread_find(pid_t id, struct holder *holder);
struct record_thread *thread_find_by_handle(pthread_t handle);

/* These first count what was written under the old state. */
void thread_set_policy(uint16_t policy);
void thread_set_processors(const struct holder *holder, struct record_thread *thread,
                           const struct processor_set *allowed);

/* From now on, every page of the process is followed. */
void threads_follow_whole(void);

void threads_in_child(void);

#endif
