/* The blocks that the program never freed. Call this quietly. */
#ifndef HARNESS_SHIM_TRACER_LEAKS_H
#define HARNESS_SHIM_TRACER_LEAKS_H

/* At exit: adds them to their sites. */
void leaks_record(void);

#endif
