/*
 * All that the shim has to do with libfiu. A point with an armed fault is enabled there under its
 * name, and libfiu is asked at each of its calls. libfiu then calls fault_decide for the answer.
 */
#ifndef HARNESS_SHIM_CORE_LIBFIU_H
#define HARNESS_SHIM_CORE_LIBFIU_H

#include "harness/shared/points.h"

/* Only programs that inject faults need libfiu, so the library is not linked with it. */
void libfiu_load(void);

/* Sets it up. False if it is not loaded. Call this and the next two quietly. */
bool libfiu_prepare(void);
bool libfiu_enable(enum point point);
void libfiu_disable(enum point point);

bool libfiu_fails(enum point point);

#endif
