#ifndef HARNESS_PROGRAM_PROFILE_GATHER_H
#define HARNESS_PROGRAM_PROFILE_GATHER_H

#include "harness/program/execution.h"
#include "harness/program/profile/model.h"

/* Reads the record, once the program has ended. */
struct run_report run_report_gather(const struct execution *execution);

#endif
