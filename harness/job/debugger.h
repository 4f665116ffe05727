/* A job's side of --gdb. Without its variables, these do nothing. */
#ifndef HARNESS_JOB_DEBUGGER_H
#define HARNESS_JOB_DEBUGGER_H

#include <stddef.h>

#define DEBUGGER_FILE_VARIABLE "OMPACT_DEBUGGER_FILE" /* Gets the number of the job's process. */
#define DEBUGGER_CALL_VARIABLE "OMPACT_DEBUGGER_CALL" /* The call to stop at, if any. */

/* Waits until a debugger has attached. */
void job_await_debugger(void);

/* Before each call of the subject. Cases count their calls; a scenario gives the step's index. */
void job_before_call(size_t number);

#endif
