/* The blocks that the program never freed. Call these quietly. */
#ifndef HARNESS_SHIM_TRACER_LEAKS_H
#define HARNESS_SHIM_TRACER_LEAKS_H

/* In the wrapper of exit. `frame` lies below all that its callers keep. */
void leaks_note_exit(const void *caller, const void *frame);

/* At exit: adds them to their sites, and tells which of them are lost. */
void leaks_record(void);

#endif
