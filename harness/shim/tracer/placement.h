/* The system calls on memory policy and processors, sent to the model of the machine. */
#ifndef HARNESS_SHIM_TRACER_PLACEMENT_H
#define HARNESS_SHIM_TRACER_PLACEMENT_H

/* In a new image, which may have inherited a policy. */
void placement_start(void);

#endif
