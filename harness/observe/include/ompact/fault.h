/* Fault points, armed from inside the program. Safe from any thread. */
#ifndef OMPACT_FAULT_H
#define OMPACT_FAULT_H

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Arms POINT[:WHEN], as `ompact run --fail` does; calls are counted from now. Returns 0, or -1 with
 * errno set: EINVAL for an unknown point or a bad WHEN, and ENOTSUP if libfiu is not installed or
 * 64 faults are armed.
 */
int ompact_fail(const char *fault);

/* Disarms every fault. */
void ompact_heal(void);

/* How many calls of this process have been made to fail. */
unsigned long ompact_faults_fired(void);

#ifdef __cplusplus
}
#endif

#endif
