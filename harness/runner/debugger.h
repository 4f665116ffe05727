/* --gdb: runs the job that showed a failure once more, with a debugger attached. */
#ifndef HARNESS_RUNNER_DEBUGGER_H
#define HARNESS_RUNNER_DEBUGGER_H

#include "harness/runner/runner.h"

#define DEBUGGER_NO_CALL SIZE_MAX

/* Exits if there is no gdb. From then on, debugger_note keeps what it is given. */
void debugger_prepare(void);

/*
 * Tells of a job that has shown a failure. The latest counts. `call` is as for job_before_call,
 * or DEBUGGER_NO_CALL to let it run into its crash or hang.
 */
void debugger_note(const struct job *job, size_t call);

/* Once the runner that ran it is gone, but not yet the subject. Complains if it cannot. */
void debugger_run(const struct runner_options *options);

#endif
