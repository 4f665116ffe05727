/* The jobs that play scenarios. Processes are slow to start, so one plays many where it can. */
#include "harness/base/clock.h"
#include "harness/base/number.h"
#include "harness/scenario/job/areas.h"
#include "harness/scenario/sweep_points.h"

#include <math.h>

/* A job hands over to a new one after this share of its time limit. */
#define SWEEP_SHARE 0.25
#define FUZZ_SHARE 0.125

/* Or once there is so much to drain, since each draining makes a cache grow. */
#define DRAINED_MAX (8 * MIB)

static struct scenario scenario_in(struct scenario_area *area)
{
    return (struct scenario){ .limits_hbw = area->limits_hbw,
                              .hbw_capacity = area->hbw_capacity,
                              .steps = area->steps,
                              .count = area->count };
}

JOB_TASK(scenario)
{
    struct scenario_area *area = job->area;
    const struct scenario scenario = scenario_in(area);

    player_play(player_open(job, &area->report), &scenario, 0);
}

JOB_TASK(sweep)
{
    struct scenario_area *area = job->area;
    struct scenario scenario = scenario_in(area);
    struct player *player = player_open(job, &area->report);
    const double deadline = clock_seconds() + SWEEP_SHARE * job->time_limit;

    do {
        const uint64_t number = area->next;

        point_aim(&scenario, number);
        player_play(player, &scenario, number);
        area->refused |= area->report.refusals > 0;

        const bool missed = area->report.faults_fired < point_fault_count(number);
        area->points += number > 0 && !missed;
        area->exhausted = missed && point_manner(number) == POINT_ONCE;
        area->next = missed ? point_of_next_call(number) : number + 1;
    } while (!area->exhausted && clock_seconds() < deadline &&
             area->report.drained_bytes < DRAINED_MAX);
}

JOB_TASK(fuzz)
{
    struct fuzz_area *area = job->area;
    struct player *player = player_open(job, &area->report);
    const double deadline = fmin(area->deadline, clock_seconds() + FUZZ_SHARE * job->time_limit);

    do {
        struct scenario scenario = scenario_generate(&area->generation, area->next);

        player_play(player, &scenario, area->next);
        scenario_free(&scenario);
    } while (++area->next < area->end && clock_seconds() < deadline);
}
