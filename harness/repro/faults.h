/* Statements by which a program injects a fault itself, with no shim under it. */
#ifndef HARNESS_REPRO_FAULTS_H
#define HARNESS_REPRO_FAULTS_H

#include "harness/repro/writer.h"

/* Whether a program can stand in for the points of this pattern. */
bool c_can_fail(const char *pattern);

/* The calling thread's uses of those points fail, from `first` to `last`, which may be UINT_MAX. */
void c_fail(struct c_writer *writer, const char *pattern, unsigned first, unsigned last);
void c_heal(struct c_writer *writer);

#endif
