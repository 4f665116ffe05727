/* This process's part in an `ompact run`. Outside one, the whole tracer only passes calls on. */
#ifndef HARNESS_SHIM_TRACER_SESSION_H
#define HARNESS_SHIM_TRACER_SESSION_H

#include "harness/shared/record/record.h"

struct session {
    struct record *record;
    struct record_run *run;
    struct record_process *process; /* NULL outside a run. */
};

extern struct session session;

/* Counts the last writes, since the memory is about to go. */
void session_before_exec(void);

#endif
