#include "harness/base/number.h"
#include "harness/scenario/stage/contents.h"
#include "harness/scenario/stage/inside.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

/* A cache may be large, but it stops growing. Growth that goes on this far is a leak. */
enum { LEAK_ROUNDS = 4096, LEAK_ROUNDS_MIN = 16, LEAK_BLOCKS = 8192 };
#define LEAK_BYTES (512 * MIB)

/* After this much processor time the question stays open, rather than have the job look hung. */
#define LEAK_HUNT_CLOCKS (CLOCKS_PER_SEC * 3 / 2)

struct stage *stage_open(const struct worker *worker, struct stage_report *report)
{
    static struct stage stage = { .lock = PTHREAD_MUTEX_INITIALIZER };

    stage.api = worker->api;
    stage.shim = worker->shim;
    stage.report = report;
    for (unsigned slot = SLOT_NULL; slot < SLOT_FIRST_CREATED; slot++)
        stage.handles[slot] = worker->api->profile.value[ALLOCATOR_NULL + slot];
    for (unsigned place = 0; place < PLACE_COUNT; place++) {
        struct actor *actor = &stage.actors[place];

        *actor = (struct actor){ .stage = &stage, .place = place };
        sem_init(&actor->turn, 0, 0);
        sem_init(&actor->done, 0, 0);
    }
    contents_prepare();
    actor_arrive(&stage.actors[0]);
    if (worker->under_valgrind) {
        actor_warm_up(&stage.actors[0]);
        stage.warmed_up = true;
    }
    worker_start_memcheck();
    return &stage;
}

void stage_give_up(struct stage *stage, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(stage->report->unjudged, sizeof stage->report->unjudged, format, arguments);
    va_end(arguments);
    worker_finish();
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

static void object_to_leak(struct stage *stage, size_t bytes, size_t rounds)
{
    const struct scenario *scenario = stage->scenario;
    bool requests = false;

    for (size_t i = 0; i < scenario->count; i++)
        requests |= action_is_request(scenario->steps[i].action);

    struct objection *objection =
        objections_add(&stage->report->objections, SYMPTOM_LEAK,
                       requests ? "free.returns-storage" : "destroy.releases", scenario->count);
    objection_expected(objection, "what the subject holds stops growing when all is released");
    objection_observed(objection, "it grew by about %s a round, through %zu rounds",
                       size_text(bytes / rounds).text, rounds);
}

/* Doubles the rounds for as long as each doubling adds its share of the growth. */
static void hunt_leak(struct stage *stage)
{
    const struct holdings start = all_holdings(stage->shim);
    const clock_t deadline = clock() + LEAK_HUNT_CLOCKS;
    size_t earlier_growth = 0;

    for (size_t round = 1; clock() < deadline; round++) {
        const size_t objections = stage->report->objections.count;

        /* A lesser objection that takes several rounds is left for another scenario to draw. */
        stage->report->round = round;
        stage_play_once(stage);
        stage->report->objections.count = objections;
        if ((round & (round - 1)) != 0)
            continue;

        const struct holdings now = all_holdings(stage->shim);
        const size_t growth = excess(now.bytes, start.bytes);

        if (growth <= earlier_growth + earlier_growth / 2)
            return;
        if (round >= LEAK_ROUNDS_MIN &&
            (stage->report->leak_is_known || round >= LEAK_ROUNDS || growth >= LEAK_BYTES ||
             excess(now.blocks, start.blocks) >= LEAK_BLOCKS)) {
            object_to_leak(stage, growth, round);
            return;
        }
        earlier_growth = growth;
    }
}

static void start_report(struct stage_report *report, size_t steps)
{
    report->round = 0;
    report->objections.count = 0;
    report->faults_fired = 0;
    report->refusals = 0;
    for (unsigned place = 0; place < PLACE_COUNT; place++)
        report->activities[place].state = IDLE;
    memset(report->outcomes, 0, steps < sizeof report->outcomes ? steps : sizeof report->outcomes);
}

static void record_sighting(struct stage_report *report, const struct objection *objection)
{
    report->leak_is_known |= objection->symptom == SYMPTOM_LEAK;
    for (size_t i = 0; i < report->sighting_count; i++)
        if (objections_alike(&report->sightings[i].objection, objection))
            return;
    if (report->sighting_count < SIGHTINGS_MAX)
        report->sightings[report->sighting_count++] =
            (struct sighting){ report->number, *objection };
}

void stage_play(struct stage *stage, const struct scenario *scenario, uint64_t number)
{
    stage->report->number = number;
    start_report(stage->report, scenario->count);
    stage->scenario = scenario;
    if (!stage->warmed_up && (scenario->limits_hbw || scenario_uses(scenario, ACTION_FAIL))) {
        actor_warm_up(&stage->actors[0]);
        stage->warmed_up = true;
    }
    stage->faults_armed = scenario->limits_hbw;
    stage->shim->limit_hbw(scenario->limits_hbw ? scenario->hbw_capacity : SIZE_MAX);

    const size_t held_before = all_holdings(stage->shim).bytes;
    stage_play_once(stage);

    /* What a runtime keeps for each new thread is no allocator's leak. */
    const uint64_t faults_fired = stage->report->faults_fired;
    if (all_holdings(stage->shim).bytes > held_before && !scenario_uses(scenario, ACTION_EXIT))
        hunt_leak(stage);
    stage->report->faults_fired = faults_fired;
    for (size_t i = 0; i < stage->report->objections.count; i++)
        record_sighting(stage->report, &stage->report->objections.items[i]);
}
