#ifndef HARNESS_SHIM_TRACER_CRASH_H
#define HARNESS_SHIM_TRACER_CRASH_H

/* From now on a crash leaves its signal and its stack in the record, then takes its course. */
void crash_watch(void);

#endif
