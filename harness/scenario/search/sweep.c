#include "harness/scenario/search/sweep.h"

#include "harness/base/clock.h"
#include "harness/base/memory.h"
#include "harness/scenario/legality.h"

#include <stdlib.h>

/* The points of one call, in order. After these come pairs with the next call, and the next. */
enum { POINT_ONCE, POINT_ONWARDS };

/* A job hands over to a new one well before its time limit. */
#define JOB_SECONDS 0.5

/* Should a subject die with or without a fault, the sweep would never see the last call. */
enum { DEATHS_IN_A_ROW_MAX = 32 };

/* Each costs a whole time limit, and a lock that is left held would hang every workload. */
enum { HANGS_MAX = 6 };

struct sweep_area {
    uint64_t next; /* The point to play. The worker moves it on. */
    uint64_t points;
    bool refused;
    bool exhausted;
    bool limits_hbw;
    size_t hbw_capacity;
    size_t count;
    struct player_report report;
    struct scenario_step steps[]; /* Point 0. */
};

static uint64_t call_of(uint64_t number)
{
    return (number + POINTS_PER_CALL - 1) / POINTS_PER_CALL;
}

static uint64_t manner_of(uint64_t number)
{
    return (number - 1) % POINTS_PER_CALL;
}

static uint64_t first_of_next_call(uint64_t number)
{
    return call_of(number) * POINTS_PER_CALL + 1;
}

static size_t first_fault(const struct scenario *scenario)
{
    size_t index = 0;

    while (scenario->steps[index].action != ACTION_FAIL)
        index++;
    return index;
}

/* Sets two fail steps in a row. One that has no part in the point waits for a call that never
 * comes. */
static void aim(struct scenario_step *faults, uint64_t number)
{
    const uint64_t manner = manner_of(number);

    faults[0].fault.when = number > 0 && manner == POINT_ONWARDS ? FAULT_FROM_CALL : FAULT_AT_CALL;
    faults[0].fault.call = number > 0 ? call_of(number) : UINT64_MAX;
    faults[1].fault.when = FAULT_AT_CALL;
    faults[1].fault.call = number > 0 && manner > POINT_ONWARDS
                               ? call_of(number) + manner - POINT_ONWARDS
                               : UINT64_MAX;
}

struct scenario sweep_point(const struct scenario *workload, uint64_t number)
{
    const size_t fault = first_fault(workload);
    struct scenario point = scenario_copy_setup(workload);

    for (size_t i = 0; i < workload->count; i++) {
        scenario_add(&point, &workload->steps[i]);
        if (i == fault)
            scenario_add(&point, &workload->steps[i]);
    }
    aim(&point.steps[fault], number);

    struct scenario completed = scenario_completed(&point);
    scenario_free(&point);
    return completed;
}

/* Fresh processes are slow to start, so points follow one another for as long as this one lives. */
JOB_TASK(sweep)
{
    struct sweep_area *area = job->area;
    const struct scenario scenario = { .limits_hbw = area->limits_hbw,
                                       .hbw_capacity = area->hbw_capacity,
                                       .steps = area->steps,
                                       .count = area->count };
    struct scenario_step *faults = &area->steps[first_fault(&scenario)];
    struct player *player = player_open(job, &area->report);
    const double deadline = clock_seconds() + job->slowdown * JOB_SECONDS;

    do {
        const uint64_t number = area->next;

        aim(faults, number);
        player_play(player, &scenario, number);
        area->refused |= area->report.refusals > 0;

        const uint64_t fired = area->report.faults_fired;
        const bool missed = number > 0 && fired < (manner_of(number) > POINT_ONWARDS ? 2 : 1);

        area->points += number > 0 && !missed;
        area->exhausted = missed && manner_of(number) == POINT_ONCE;
        area->next = missed ? first_of_next_call(number) : number + 1;
    } while (!area->exhausted && clock_seconds() < deadline);
}

static struct scenario rebuild(uint64_t number, const void *context)
{
    const struct sweep *sweep = context;

    return sweep_point(&sweep->workload->scenario, number);
}

static void submit_from(struct sweep *sweep, uint64_t first);

static void sweep_finished(const struct job_end *end, void *context)
{
    struct sweep *sweep = context;
    const struct sweep_area *area = end->area;
    const struct batch batch = { sweep->name,  sweep->order, sweep->setting,
                                 sweep->first, rebuild,      sweep };
    const struct batch_end ending =
        triage_collect(sweep->triage, &batch, end, area ? &area->report : NULL);

    sweep->objected |= ending.objected;
    sweep->unjudged = ending.unjudged;
    sweep->broken = ending.broken;
    if (area == NULL || sweep->unjudged != NULL || sweep->broken != NULL) {
        sweep->finished = true;
        return;
    }

    const uint64_t next = area->next > sweep->first ? area->next : sweep->first;
    const bool in_mid_point = ending.cut_short && next == area->report.number;

    sweep->points += area->points + (in_mid_point && next > 0);
    sweep->refused |= area->refused;
    sweep->leak_is_known |= area->report.leak_is_known;
    sweep->deaths_in_a_row =
        area->points > 0 ? in_mid_point : sweep->deaths_in_a_row + in_mid_point;
    sweep->triage->hangs += end->how == JOB_TIMED_OUT;
    sweep->finished = area->exhausted || (in_mid_point && next == 0) || end->how == JOB_TIMED_OUT ||
                      sweep->deaths_in_a_row == DEATHS_IN_A_ROW_MAX;

    /* What one failure of a call has killed, more failures would kill again. */
    if (!sweep->finished)
        submit_from(sweep, !in_mid_point                   ? next
                           : manner_of(next) == POINT_ONCE ? first_of_next_call(next)
                                                           : next + 1);
}

static void submit_from(struct sweep *sweep, uint64_t first)
{
    const struct target *target = &sweep->triage->target;
    struct scenario scenario = sweep_point(&sweep->workload->scenario, 0);
    const size_t size = sizeof(struct sweep_area) + scenario.count * sizeof(struct scenario_step);
    struct sweep_area *area = xcalloc(1, size);

    sweep->first = area->next = area->report.number = first;
    area->limits_hbw = scenario.limits_hbw;
    area->hbw_capacity = scenario.hbw_capacity;
    area->count = scenario.count;
    area->report.leak_is_known = sweep->leak_is_known;
    for (size_t i = 0; i < scenario.count; i++)
        area->steps[i] = scenario.steps[i];
    runner_submit(target->runner, &(struct job){ .subject = target->subject,
                                                 .setting = sweep->setting,
                                                 .task = "sweep",
                                                 .input = area,
                                                 .input_size = size,
                                                 .area_size = size,
                                                 .timeout = target->brief_timeout,
                                                 .finished = sweep_finished,
                                                 .context = sweep });
    free(area);
    scenario_free(&scenario);
}

void sweep_submit(struct sweep *sweep)
{
    if (sweep->triage->hangs >= HANGS_MAX) {
        sweep->unjudged = xstrdup("left out, because several earlier workloads have hung");
        sweep->finished = true;
        return;
    }
    sweep->leak_is_known = sweep->triage->leak_is_known;
    submit_from(sweep, 0);
}
