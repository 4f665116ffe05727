#include "harness/base/number.h"
#include "harness/job/backend.h"
#include "harness/job/growth.h"
#include "harness/scenario/job/inside.h"

#include <string.h>

/* Has the subject do its lazy set-up, which is no allocator's business, before any fault. */
static void warm_up(struct player *player)
{
    static const enum constant allocators[] = { ALLOCATOR_DEFAULT, ALLOCATOR_HIGH_BW,
                                                ALLOCATOR_LARGE_CAP };

    thread_note_call(&player->threads[0], 0, RULE_PREDEFINED_USABLE);
    for (size_t i = 0; i < COUNT_OF(allocators); i++)
        omp_request_try(player->api, alloc_request(64), player->handles[SLOT_OF(allocators[i])]);
    thread_note_return(&player->threads[0]);
    player->warmed_up = true;
}

struct player *player_open(const struct job_context *job, struct player_report *report)
{
    static struct player player = { .lock = PTHREAD_MUTEX_INITIALIZER };

    player.api = job->api;
    player.shim = job->shim;
    player.report = report;
    player.job = job;
    for (unsigned slot = SLOT_NULL; slot < SLOT_FIRST_CREATED; slot++)
        player.handles[slot] = job->api->profile.value[ALLOCATOR_NULL + slot];
    for (unsigned task = 0; task < TASK_COUNT; task++) {
        struct player_thread *thread = &player.threads[task];

        *thread = (struct player_thread){ .player = &player, .task = task };
        sem_init(&thread->turn, 0, 0);
        sem_init(&thread->done, 0, 0);
    }
    thread_arrive(&player.threads[0]);
    if (job->under_valgrind)
        warm_up(&player);
    job_start_memcheck();
    return &player;
}

static bool play_again(size_t index, void *context)
{
    struct player *player = context;
    const size_t violations = player->report->violations.count;

    (void)index;
    /* A lesser violation that takes several rounds is left for another scenario to find. */
    player->report->round++;
    player_play_once(player);
    player->report->violations.count = violations;
    return true;
}

static void hunt_leak(struct player *player)
{
    const struct scenario *scenario = player->scenario;
    const struct cache cache = player->report->leak_is_suspected
                                   ? NO_CACHE
                                   : cache_allowed(player->api, CACHE_IN_A_SCENARIO);
    const struct growth growth =
        growth_measure(player->job, &(struct growth_rounds){ play_again, player, 1, cache });
    const enum rule_id rule =
        scenario_uses(scenario, ACTION_REQUEST) ? RULE_FREE_RETURNS_STORAGE : RULE_DESTROY_RELEASES;
    const char *expected = "what the subject holds stops growing when all is released";
    struct violations *violations = &player->report->violations;

    if (growth.kind == GROWTH_LEAKING)
        violations_add(violations, SYMPTOM_LEAK, rule, scenario->count, expected,
                       "it grew by about %s a round, through %zu rounds",
                       size_text(growth.bytes_per_round).text, growth.rounds);
    else if (growth.kind == GROWTH_UNDECIDED)
        violations_add(violations, SYMPTOM_LEAK, rule, scenario->count, expected,
                       GROWTH_UNDECIDED_TEXT, growth.rounds)
            ->undecided = true;
}

static void start_report(struct player_report *report, size_t steps)
{
    report->round = 0;
    report->violations.count = 0;
    report->faults_fired = 0;
    report->refusals = 0;
    memset(report->activities, 0, sizeof report->activities);
    memset(report->outcomes, 0, steps < sizeof report->outcomes ? steps : sizeof report->outcomes);
}

static void record_occurrence(struct player_report *report, const struct violation *violation)
{
    report->leak_is_suspected |= violation->symptom == SYMPTOM_LEAK;
    for (size_t i = 0; i < report->occurrence_count; i++)
        if (violations_alike(&report->occurrences[i].violation, violation))
            return;
    if (report->occurrence_count < OCCURRENCES_MAX)
        report->occurrences[report->occurrence_count++] =
            (struct occurrence){ report->number, *violation };
}

void player_play(struct player *player, const struct scenario *scenario, uint64_t number)
{
    player->report->number = number;
    start_report(player->report, scenario->count);
    player->scenario = scenario;
    if (!player->warmed_up && (scenario->limits_hbw || scenario_uses(scenario, ACTION_FAIL)))
        warm_up(player);
    player->faults_armed = scenario->limits_hbw;
    player->shim->limit_hbw(scenario->limits_hbw ? scenario->hbw_capacity : SIZE_MAX);

    const size_t held_before = backend_holdings(player->shim).bytes;
    player_play_once(player);

    /* What a runtime keeps for each new thread is no allocator's leak. */
    const uint64_t faults_fired = player->report->faults_fired;
    if (backend_holdings(player->shim).bytes > held_before && !scenario_uses(scenario, ACTION_EXIT))
        hunt_leak(player);
    player->report->faults_fired = faults_fired;
    for (size_t i = 0; i < player->report->violations.count; i++)
        record_occurrence(player->report, &player->report->violations.items[i]);
}
