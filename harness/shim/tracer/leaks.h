/* The blocks that the program never freed. Call these quietly. */
#ifndef HARNESS_SHIM_TRACER_LEAKS_H
#define HARNESS_SHIM_TRACER_LEAKS_H

/* In a new child: what the parent had allocated is the parent's to free. */
void leaks_disown_inherited(void);

/* At exit: adds them to their sites. */
void leaks_record(void);

#endif
