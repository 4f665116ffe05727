/*
 * What checking costs: generated scenarios on the reference, with the model and without. Also the
 * sweep beside a fresh process for each fault point, and how both grow with the work.
 *
 * Calls are timed in processor time, points by the clock with one job at a time.
 */
#include "harness/base/clock.h"
#include "harness/base/memory.h"
#include "harness/runner/probe.h"
#include "harness/runner/worker/worker.h"
#include "harness/scenario/legality.h"
#include "harness/scenario/search/fuzz.h"
#include "harness/scenario/search/sweep.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SCENARIOS = 4000, USUAL_STEPS = 1000, USUAL_LIVE = 48, WORKLOADS = 10, FRESH_POINTS = 40 };

struct measurements {
    struct generation generation;
    double generated, checked, unchecked;
    uint64_t calls;
    double longer, fuller; /* Time per call at ten times the size, as a multiple. */
    struct player_report report;
};

static double processor_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

/* Calls that one thread can make unchecked, with no fault and no abort_fb. */
static bool is_plain(const struct scenario *scenario)
{
    for (const struct scenario_step *step = scenario->steps;
         step < scenario->steps + scenario->count; step++)
        if (!action_is_call(step->action) || step->thread != 0 ||
            (step->action == ACTION_CREATE &&
             traits_value(&step->recipe.traits, KEY_FALLBACK, 0) == VALUE_ABORT_FB))
            return false;
    return !scenario->limits_hbw;
}

static uintptr_t create(const struct omp_api *api, const struct recipe *recipe,
                        const uintptr_t *handles)
{
    const uintptr_t *numbers = api->profile.value;
    struct raw_trait traits[TRAITS_MAX];

    for (unsigned i = 0; i < traits_count(&recipe->traits); i++) {
        const struct omp_trait *trait = &recipe->traits.at[i];

        traits[i].key = (int)numbers[trait->key];
        traits[i].value = trait->form == TRAIT_NAMED  ? numbers[trait->value]
                          : trait->key == KEY_FB_DATA ? handles[trait->value]
                                                      : trait->value;
    }

    const uintptr_t handle =
        api->omp_init_allocator(numbers[recipe->space], (int)traits_count(&recipe->traits), traits);
    return handle != 0 ? handle : handles[SLOT_DEFAULT_MEM];
}

static void call_unchecked(const struct omp_api *api, const struct scenario_step *step,
                           uintptr_t *handles, void **blocks)
{
    const uintptr_t handle = handles[step->allocator];
    void **block = &blocks[step->block];

    if (step->action == ACTION_REQUEST && (step->source == BLOCK_NULL || *block != NULL)) {
        void *given = omp_request_make(api, &step->args, handle, *block, 0);

        *block = given != NULL || step->args.size == 0 ? given : *block;
    } else if (step->action == ACTION_FREE && (step->block == BLOCK_NULL || *block != NULL)) {
        api->omp_free(*block, 0);
        *block = NULL;
    } else if (step->action == ACTION_CREATE) {
        handles[step->allocator] = create(api, &step->recipe, handles);
    } else if (step->action == ACTION_DESTROY && handle != handles[SLOT_DEFAULT_MEM]) {
        api->omp_destroy_allocator(handle);
    } else if (step->action == ACTION_SET_DEFAULT) {
        api->omp_set_default_allocator(handle);
    } else if (step->action == ACTION_GET_DEFAULT) {
        api->omp_get_default_allocator();
    }
}

static void play_unchecked(const struct omp_api *api, const struct scenario *scenario)
{
    static void *blocks[BLOCK_SLOTS];
    uintptr_t handles[ALLOCATOR_SLOTS] = { 0 };

    for (unsigned slot = 0; slot < SLOT_FIRST_CREATED; slot++)
        handles[slot] = api->profile.value[ALLOCATOR_NULL + slot];
    for (size_t i = 0; i < scenario->count; i++)
        call_unchecked(api, &scenario->steps[i], handles, blocks);
}

/* Of a scenario that keeps `live` blocks in a pool, and replaces them in turn. */
static double seconds_per_call(struct player *player, const struct player_report *report,
                               unsigned steps, unsigned live)
{
    struct scenario_step step = { .action = ACTION_CREATE, .allocator = SLOT_FIRST_CREATED };
    struct scenario draft = { 0 };

    traits_add(&step.recipe.traits, trait_of(KEY_POOL_SIZE, (size_t)1 << 20));
    scenario_add(&draft, &step);
    for (unsigned i = 0; i < steps / 2; i++) {
        scenario_add(&draft,
                     &(struct scenario_step){ .action = ACTION_FREE, .block = 1 + i % live });
        scenario_add(&draft, &(struct scenario_step){ .args.routine = ROUTINE_ALLOC,
                                                      .allocator = SLOT_FIRST_CREATED,
                                                      .block = 1 + i % live,
                                                      .args.size = 100 });
    }

    struct scenario scenario = scenario_completed(&draft);
    const uint64_t calls_before = report->calls;
    const double start = processor_seconds();

    while (report->calls - calls_before < 200 * USUAL_STEPS)
        player_play(player, &scenario, 0);
    scenario_free(&draft);
    scenario_free(&scenario);
    return (processor_seconds() - start) / (double)(report->calls - calls_before);
}

JOB_TASK(measure)
{
    struct measurements *all = job->area;
    struct player *player = player_open(job, &all->report);

    for (uint64_t number = 0, played = 0; played < SCENARIOS; number++) {
        const double start = processor_seconds();
        struct scenario scenario = scenario_generate(&all->generation, number);

        if (is_plain(&scenario)) {
            const double generated = processor_seconds();
            player_play(player, &scenario, number);
            const double checked = processor_seconds();
            play_unchecked(job->api, &scenario);

            all->unchecked += processor_seconds() - checked;
            all->checked += checked - generated;
            all->generated += generated - start;
            played++;
        }
        scenario_free(&scenario);
    }
    all->calls = all->report.calls;

    const double longer = seconds_per_call(player, &all->report, 10 * USUAL_STEPS, USUAL_LIVE);
    all->longer = longer / seconds_per_call(player, &all->report, USUAL_STEPS, USUAL_LIVE);
    all->fuller =
        seconds_per_call(player, &all->report, 10 * USUAL_STEPS, 10 * USUAL_LIVE) / longer;
}

static void print_measurements(const struct job_end *end, void *context)
{
    const struct measurements *all = end->area;

    (void)context;
    if (end->how != JOB_RETURNED || all->report.violations.count > 0)
        give_up(EXIT_HARNESS_BROKE, "the scenarios did not run through: %s", end->output);
    printf("checked calls on the reference  %9.0f a second per core\n",
           (double)all->calls / all->checked);
    printf("  with generating them          %9.0f\n",
           (double)all->calls / (all->checked + all->generated));
    printf("  the same calls unchecked      %9.0f, %.1f times as many\n",
           (double)all->calls / all->unchecked, all->checked / all->unchecked);
    printf("time per call: %.2f times at ten times the steps, %.2f at ten times the live blocks\n",
           all->longer, all->fuller);
}

/* Returns the points a second. */
static double sweep_rate(const struct target *target, const struct workload *workloads,
                         size_t count, uint64_t *points)
{
    struct triage triage = { .target = *target };
    struct sweep *sweeps = xcalloc(count, sizeof *sweeps);
    const double start = clock_seconds();

    for (size_t i = 0; i < count; i++) {
        sweeps[i] = (struct sweep){
            .triage = &triage, .workload = &workloads[i], .setting = SETTING_HBW, .name = ""
        };
        sweep_submit(&sweeps[i]);
    }
    runner_drain(target->runner);

    const double seconds = clock_seconds() - start;
    *points = 0;
    for (size_t i = 0; i < count; i++)
        *points += sweeps[i].points;
    if (*points == 0)
        give_up(EXIT_HARNESS_BROKE, "the sweep failed no call: %s",
                sweeps[0].broken ? sweeps[0].broken : "no fault fired");
    free(sweeps);
    triage_free(&triage);
    return (double)*points / seconds;
}

/* A new runner starts a new worker, which loads the shim and the subject from nothing. */
static double fresh_rate(const struct subject *subject, const struct workload *workloads)
{
    const double start = clock_seconds();

    for (unsigned i = 0; i < FRESH_POINTS; i++) {
        struct runner *runner = runner_create(&(struct runner_options){ .jobs = 1 });
        struct scenario point = sweep_point(&workloads[i % WORKLOADS].scenario, 1 + i / WORKLOADS);
        struct playback playback = playback_run(runner, subject, &point, SETTING_HBW, 0);

        playback_free(&playback);
        scenario_free(&point);
        runner_destroy(runner);
    }
    return FRESH_POINTS / (clock_seconds() - start);
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "worker") == 0)
        return worker_main(argc - 1, argv + 1);

    struct runner *runner = runner_create(&(struct runner_options){ .jobs = 1, .timeout = 120 });
    struct subject subject;
    char *error = NULL;

    if (probe_subject(runner, "reference", &(struct probe_options){ 0 }, &subject, &error) != 0)
        give_up(EXIT_HARNESS_BROKE, "%s", error);

    struct generation generation = fuzz_generation(&subject, 1, 0);
    generation.setting = SETTING_HBW;
    runner_submit(runner, &(struct job){ .subject = &subject,
                                         .setting = SETTING_HBW,
                                         .task = "measure",
                                         .input = &generation,
                                         .input_size = sizeof generation,
                                         .area_size = sizeof(struct measurements),
                                         .finished = print_measurements });
    runner_drain(runner);

    const struct target target = { runner, &subject, 10 };
    struct workloads workloads = workloads_built_in();
    uint64_t few_points = 0;
    uint64_t points = 0;
    const double few = sweep_rate(&target, workloads.items, workloads.count / 10, &few_points);
    const double all = sweep_rate(&target, workloads.items, workloads.count, &points);

    runner_destroy(runner);
    const double fresh = fresh_rate(&subject, workloads.items);
    printf("sweep of the reference          %9.0f points a second\n", all);
    printf("  a fresh process per point     %9.0f; the sweep does %.0f times as many\n", fresh,
           all / fresh);
    printf("time per point: %.2f times at %.0f times the points\n", few / all,
           (double)points / (double)few_points);
    workloads_free(&workloads);
    subject_free(&subject);
    return EXIT_AS_EXPECTED;
}
