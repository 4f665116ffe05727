/* The unfreed blocks that an exit on an error does not excuse. Call these quietly. */
#ifndef HARNESS_SHIM_TRACER_LOST_H
#define HARNESS_SHIM_TRACER_LOST_H

/* In the wrapper of exit. `frame` lies below all that its callers keep. */
void lost_note_exit(const void *caller, const void *frame);

/* At exit: counts them at their sites. */
void lost_record(void);

#endif
