/*
 * Where a job was when it crashed, exited or hung: a line "OFFSET MODULE" for each frame, from the
 * innermost to the call that the harness made. launch/stack_text.h makes names of them.
 */
#ifndef HARNESS_JOB_STACK_H
#define HARNESS_JOB_STACK_H

#include "harness/base/child.h"

enum { STACK_TEXT_MAX = 4096 };

/* In the worker, before each fork. */
void job_stack_reset(void);

/* In the job, before the subject is loaded. The host may be NULL. */
void job_stack_watch(const char *path, const char *host_path);

/* In the worker, before it kills a job that has hung. The job's threads never go on after this. */
void job_stack_ask(pid_t process);

/*
 * In the worker, once the job is gone. Tracing a crash takes time, in which the job can meet
 * another end; this puts the crash back as its ending.
 */
void job_stack_take(char text[STACK_TEXT_MAX], struct child_ending *ending);

#endif
