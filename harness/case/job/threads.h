#ifndef HARNESS_CASE_JOB_THREADS_H
#define HARNESS_CASE_JOB_THREADS_H

#include "harness/case/job/trial.h"

enum { THREADS_MAX = 17 };

typedef void thread_body(unsigned thread, void *argument);

/* Runs body on exactly that many threads, the caller being thread 0, or ends the trial. */
void threads_run(unsigned threads, thread_body *body, void *argument);

/* The same, but with POSIX threads where the subject's teams are too small. */
void threads_run_any(unsigned threads, thread_body *body, void *argument);

#endif
