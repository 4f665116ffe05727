/* What the command and a job share, for each kind of job that plays scenarios. */
#ifndef HARNESS_SCENARIO_JOB_AREAS_H
#define HARNESS_SCENARIO_JOB_AREAS_H

#include "harness/scenario/generator/generate.h"
#include "harness/scenario/job/player.h"

/* For "scenario", which plays it once, and "sweep", which plays it for one point after another. */
struct scenario_area {
    uint64_t next; /* The point to play. The job moves it on. */
    uint64_t points;
    bool refused;
    bool exhausted;

    bool limits_hbw;
    size_t hbw_capacity;
    size_t count;
    struct player_report report;
    struct scenario_step steps[];
};

/* For "fuzz". */
struct fuzz_area {
    struct generation generation;
    uint64_t next; /* The scenario to play. The job moves it on. */
    uint64_t end;
    double deadline;
    struct player_report report;
};

#endif
