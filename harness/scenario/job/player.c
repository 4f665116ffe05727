#include "harness/base/number.h"
#include "harness/scenario/job/contents.h"
#include "harness/scenario/job/inside.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

/* A cache may be large, but it stops growing. Growth that goes on this far is a leak. */
enum { LEAK_ROUNDS = 4096, LEAK_ROUNDS_MIN = 16, LEAK_BLOCKS = 8192 };
#define LEAK_BYTES (512 * MIB)

/* After this much processor time the question stays open, rather than have the job look hung. */
#define LEAK_HUNT_CLOCKS (CLOCKS_PER_SEC * 3 / 2)

struct player *player_open(const struct job_context *job, struct player_report *report)
{
    static struct player player = { .lock = PTHREAD_MUTEX_INITIALIZER };

    player.api = job->api;
    player.shim = job->shim;
    player.report = report;
    for (unsigned slot = SLOT_NULL; slot < SLOT_FIRST_CREATED; slot++)
        player.handles[slot] = job->api->profile.value[ALLOCATOR_NULL + slot];
    for (unsigned task = 0; task < TASK_COUNT; task++) {
        struct player_thread *thread = &player.threads[task];

        *thread = (struct player_thread){ .player = &player, .task = task };
        sem_init(&thread->turn, 0, 0);
        sem_init(&thread->done, 0, 0);
    }
    contents_prepare();
    thread_arrive(&player.threads[0]);
    if (job->under_valgrind) {
        thread_warm_up(&player.threads[0]);
        player.warmed_up = true;
    }
    job_start_memcheck();
    return &player;
}

void player_give_up(struct player *player, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(player->report->unjudged, sizeof player->report->unjudged, format, arguments);
    va_end(arguments);
    job_finish();
}

static struct holdings all_holdings(const struct shim_control *shim)
{
    struct holdings all = { 0 };

    for (enum backend backend = 0; backend < BACKEND_COUNT; backend++) {
        const struct holdings some = shim->holdings(backend);

        all.blocks += some.blocks;
        all.bytes += some.bytes;
    }
    return all;
}

static size_t excess(size_t now, size_t before)
{
    return now > before ? now - before : 0;
}

static void report_leak(struct player *player, size_t bytes, size_t rounds)
{
    const struct scenario *scenario = player->scenario;
    bool requests = false;

    for (size_t i = 0; i < scenario->count; i++)
        requests |= scenario->steps[i].action == ACTION_REQUEST;

    struct violation *violation = violations_add(
        &player->report->violations, SYMPTOM_LEAK,
        requests ? RULE_FREE_RETURNS_STORAGE : RULE_DESTROY_RELEASES, scenario->count);
    violation_expected(violation, "what the subject holds stops growing when all is released");
    violation_observed(violation, "it grew by about %s a round, through %zu rounds",
                       size_text(bytes / rounds).text, rounds);
}

/* Doubles the rounds for as long as each doubling adds its share of the growth. */
static void hunt_leak(struct player *player)
{
    const struct holdings start = all_holdings(player->shim);
    const clock_t deadline = clock() + LEAK_HUNT_CLOCKS;
    size_t earlier_growth = 0;

    for (size_t round = 1; clock() < deadline; round++) {
        const size_t violations = player->report->violations.count;

        /* A lesser violation that takes several rounds is left for another scenario to draw. */
        player->report->round = round;
        player_play_once(player);
        player->report->violations.count = violations;
        if ((round & (round - 1)) != 0)
            continue;

        const struct holdings now = all_holdings(player->shim);
        const size_t growth = excess(now.bytes, start.bytes);

        if (growth <= earlier_growth + earlier_growth / 2)
            return;
        if (round >= LEAK_ROUNDS_MIN &&
            (player->report->leak_is_known || round >= LEAK_ROUNDS || growth >= LEAK_BYTES ||
             excess(now.blocks, start.blocks) >= LEAK_BLOCKS)) {
            report_leak(player, growth, round);
            return;
        }
        earlier_growth = growth;
    }
}

static void start_report(struct player_report *report, size_t steps)
{
    report->round = 0;
    report->violations.count = 0;
    report->faults_fired = 0;
    report->refusals = 0;
    for (unsigned task = 0; task < TASK_COUNT; task++)
        report->activities[task].state = IDLE;
    memset(report->outcomes, 0, steps < sizeof report->outcomes ? steps : sizeof report->outcomes);
}

static void record_occurrence(struct player_report *report, const struct violation *violation)
{
    report->leak_is_known |= violation->symptom == SYMPTOM_LEAK;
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
    if (!player->warmed_up && (scenario->limits_hbw || scenario_uses(scenario, ACTION_FAIL))) {
        thread_warm_up(&player->threads[0]);
        player->warmed_up = true;
    }
    player->faults_armed = scenario->limits_hbw;
    player->shim->limit_hbw(scenario->limits_hbw ? scenario->hbw_capacity : SIZE_MAX);

    const size_t held_before = all_holdings(player->shim).bytes;
    player_play_once(player);

    /* What a runtime keeps for each new thread is no allocator's leak. */
    const uint64_t faults_fired = player->report->faults_fired;
    if (all_holdings(player->shim).bytes > held_before && !scenario_uses(scenario, ACTION_EXIT))
        hunt_leak(player);
    player->report->faults_fired = faults_fired;
    for (size_t i = 0; i < player->report->violations.count; i++)
        record_occurrence(player->report, &player->report->violations.items[i]);
}
