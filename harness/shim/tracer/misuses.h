#ifndef HARNESS_SHIM_TRACER_MISUSES_H
#define HARNESS_SHIM_TRACER_MISUSES_H

#include "harness/shared/control.h"

/* Puts a bad release, which this thread is making, in the record. Call it quietly. */
void misuses_note(const struct misuse *misuse);

#endif
