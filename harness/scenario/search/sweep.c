#include "harness/scenario/search/sweep.h"

#include "harness/base/memory.h"

/* Should a subject die with or without a fault, the sweep would never see the last call. */
enum { DEATHS_IN_A_ROW_MAX = 32 };

/* Each costs a whole time limit, and a lock that is left held would hang every workload. */
enum { HANGS_MAX = 6 };

static struct scenario rebuild(uint64_t number, const void *context)
{
    const struct sweep *sweep = context;

    return sweep_point(&sweep->workload->scenario, number);
}

static void submit_from(struct sweep *sweep, uint64_t first);

static void sweep_finished(const struct job_end *end, void *context)
{
    struct sweep *sweep = context;
    const struct scenario_area *area = end->area;
    const struct batch batch = { sweep->name,  sweep->order, sweep->setting,
                                 sweep->first, rebuild,      sweep };
    const struct batch_end ending = triage_collect(sweep->triage, &batch, end, &area->report);

    sweep->violated |= ending.violated;
    sweep->unjudged = ending.unjudged;
    sweep->broken = ending.broken;
    if (sweep->unjudged != NULL || sweep->broken != NULL) {
        sweep->finished = true;
        return;
    }

    const uint64_t next = area->next > sweep->first ? area->next : sweep->first;
    const bool in_mid_point = ending.cut_short && next == area->report.number;

    sweep->points += area->points + (in_mid_point && next > 0);
    sweep->refused |= area->refused;
    sweep->deaths_in_a_row =
        area->points > 0 ? in_mid_point : sweep->deaths_in_a_row + in_mid_point;
    sweep->triage->hangs += end->how == JOB_TIMED_OUT;
    sweep->finished = area->exhausted || (in_mid_point && next == 0) || end->how == JOB_TIMED_OUT ||
                      sweep->deaths_in_a_row == DEATHS_IN_A_ROW_MAX;

    /* What one failure of a call has killed, more failures would kill again. */
    if (!sweep->finished)
        submit_from(sweep, !in_mid_point                      ? next
                           : point_manner(next) == POINT_ONCE ? point_of_next_call(next)
                                                              : next + 1);
}

static void submit_from(struct sweep *sweep, uint64_t first)
{
    const struct target *target = &sweep->triage->target;
    AUTO_SCENARIO struct scenario scenario = sweep_point(&sweep->workload->scenario, 0);

    sweep->first = first;
    playback_submit(target->runner, &scenario, first, sweep->triage->leak_is_suspected,
                    (struct job){ .subject = target->subject,
                                  .setting = sweep->setting,
                                  .task = "sweep",
                                  .timeout = target->brief_timeout,
                                  .finished = sweep_finished,
                                  .context = sweep });
}

void sweep_submit(struct sweep *sweep)
{
    if (sweep->triage->hangs >= HANGS_MAX) {
        sweep->unjudged = xstrdup("left out, because several earlier workloads have hung");
        sweep->finished = true;
        return;
    }
    submit_from(sweep, 0);
}
