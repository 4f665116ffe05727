/*
 * A program that calls exit on an error need not free what it holds. But it may have lost blocks
 * on the way there. A block is lost if the function that both allocated it and met the injected
 * failure has returned, and nothing points to it. Either sign alone would accuse sound programs:
 * a compiler drops pointers that are of no use after exit. Call these quietly.
 */
#ifndef HARNESS_SHIM_TRACER_LOST_H
#define HARNESS_SHIM_TRACER_LOST_H

/* In the wrapper of exit. `frame` lies below all that its callers keep. */
void lost_note_exit(const void *caller, const void *frame);

/* At exit, if that was noted: adds the lost blocks to their sites. */
void lost_record(void);

#endif
