#include "harness/scenario/search/fuzz.h"

#include "harness/base/clock.h"
#include "harness/base/memory.h"

#include <math.h>
#include <string.h>

/* Shrinking one finding may take a share of the time, and always enough to be of use. */
#define SHRINK_SHARE 0.1
#define SHRINK_SECONDS_MIN 15.0
#define SHRINK_SECONDS_MAX 60.0
#define RESAMPLING_SHARE 0.3

/* For each processor, between two moments at which all of them are idle. */
enum { RUNS_PER_WAVE = 24 };

struct generation fuzz_generation(const struct subject *subject, uint64_t seed, uint64_t number)
{
    struct generation generation = { .seed = seed,
                                     .setting = number / FUZZ_RUN_LENGTH % SETTING_COUNT,
                                     .level = subject->level };

    memcpy(generation.has, subject->has, sizeof generation.has);
    return generation;
}

struct fuzz_state {
    struct fuzz *fuzz;
    double start;
    double deadline;
    double resampling_seconds;
    uint64_t next_run;
};

/* One job's share of a run. */
struct fuzz_job {
    struct fuzz_state *state;
    struct generation generation;
    uint64_t first;
    uint64_t end;
};

static struct scenario rebuild(uint64_t number, const void *context)
{
    const struct fuzz_job *job = context;

    return scenario_generate(&job->generation, number);
}

static bool is_over(const struct fuzz_state *state)
{
    const struct fuzz *fuzz = state->fuzz;

    return clock_seconds() >= state->deadline || runner_interrupted() ||
           (fuzz->stops_at_first && triage_has_failure(fuzz->triage));
}

static void keep_first(char **kept, char *message)
{
    if (*kept == NULL)
        *kept = message;
    else
        free(message);
}

static void submit(struct fuzz_job *job);

static void job_finished(const struct job_end *end, void *context)
{
    struct fuzz_job *job = context;
    struct fuzz *fuzz = job->state->fuzz;
    struct fuzz_tally *tally = &fuzz->tallies[job->generation.setting];
    const struct fuzz_area *area = end->area;
    const struct batch batch = { fuzz->name, 0, job->generation.setting, job->first, rebuild, job };
    const struct batch_end ending = triage_collect(fuzz->triage, &batch, end, &area->report);

    tally->violated |= ending.violated;
    tally->met_sanitizer_outside |= ending.met_sanitizer_outside;
    keep_first(&tally->broken, ending.broken);
    if (end->how == JOB_UNAVAILABLE)
        keep_first(&tally->unavailable, ending.unjudged);
    else
        free(ending.unjudged);
    if (!job_began(end)) {
        job->first = job->end;
        return;
    }

    const uint64_t reached = area->next + (ending.cut_short && area->next == area->report.number);
    const uint64_t next = reached <= job->first ? job->first + 1
                          : reached < job->end  ? reached
                                                : job->end;

    tally->scenarios += next - job->first;
    tally->calls += area->report.calls;
    job->first = next;
    if (next < job->end && !is_over(job->state) &&
        !(fuzz->stops_at_first && triage_has_news(fuzz->triage)))
        submit(job);
}

static void submit(struct fuzz_job *job)
{
    const struct triage *triage = job->state->fuzz->triage;
    const struct fuzz_area area = {
        .generation = job->generation,
        .next = job->first,
        .end = job->end,
        .deadline = job->state->deadline,
        .report = { .leak_is_suspected = triage->leak_is_suspected, .number = job->first },
    };

    runner_submit(triage->target.runner,
                  &(struct job){ .subject = triage->target.subject,
                                 .setting = job->generation.setting,
                                 .task = "fuzz",
                                 .input = &area,
                                 .input_size = offsetof(struct fuzz_area, report.violations),
                                 .area_size = sizeof area,
                                 .timeout = triage->target.brief_timeout,
                                 .finished = job_finished,
                                 .context = job });
}

static bool can_go_on(const struct fuzz_state *state)
{
    const struct fuzz *fuzz = state->fuzz;
    bool has_setting = false;

    for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
        has_setting |= !fuzz->tallies[setting].unavailable && !fuzz->tallies[setting].broken;
    return has_setting && state->next_run < (fuzz->scenario_limit - 1) / FUZZ_RUN_LENGTH + 1 &&
           !is_over(state);
}

/* Keeps every processor busy for a moment, and stops early when there is something to examine. */
static void play_wave(struct fuzz_state *state)
{
    struct fuzz *fuzz = state->fuzz;
    const struct target *target = &fuzz->triage->target;
    const size_t most = (size_t)RUNS_PER_WAVE * runner_width(target->runner);
    struct fuzz_job *jobs = xcalloc(most, sizeof *jobs);

    for (size_t i = 0; i < most && can_go_on(state) && !triage_has_news(fuzz->triage);) {
        const uint64_t run = state->next_run++;
        const uint64_t first = run * FUZZ_RUN_LENGTH;
        const uint64_t left = fuzz->scenario_limit - first;
        struct generation generation = fuzz_generation(target->subject, fuzz->seed, first);
        const struct fuzz_tally *tally = &fuzz->tallies[generation.setting];

        generation.may_be_heavy = fuzz->scenario_limit == UINT64_MAX;

        /* Each shard gets all the settings. */
        if (tally->unavailable || tally->broken ||
            !shard_includes(fuzz->shard, run / SETTING_COUNT))
            continue;
        jobs[i] = (struct fuzz_job){ state, generation, first,
                                     first + (left < FUZZ_RUN_LENGTH ? left : FUZZ_RUN_LENGTH) };
        submit(&jobs[i++]);
        fuzz->show_progress(fuzz, state->deadline - clock_seconds());
    }
    runner_drain(target->runner);
    free(jobs);
}

/* What is new is always examined. Second samples may take only their share of the time. */
static bool should_examine(const struct fuzz_state *state)
{
    const struct fuzz *fuzz = state->fuzz;

    if (fuzz->stops_at_first && triage_has_failure(fuzz->triage))
        return false;
    return triage_has_news(fuzz->triage) ||
           (triage_has_work(fuzz->triage) && !is_over(state) &&
            state->resampling_seconds < RESAMPLING_SHARE * (clock_seconds() - state->start));
}

void fuzz_run(struct fuzz *fuzz)
{
    const double start = clock_seconds();
    struct fuzz_state state = { .fuzz = fuzz, .start = start, .deadline = start + fuzz->seconds };

    while (can_go_on(&state)) {
        play_wave(&state);
        while (should_examine(&state)) {
            const bool is_news = triage_has_news(fuzz->triage);
            const double began = clock_seconds();
            const double share = fmin(SHRINK_SHARE * fuzz->seconds, SHRINK_SECONDS_MAX);

            fuzz->show_progress(fuzz, state.deadline - began);
            triage_examine_next(fuzz->triage, fmax(share, SHRINK_SECONDS_MIN));
            state.resampling_seconds += is_news ? 0 : clock_seconds() - began;
        }
    }
}
