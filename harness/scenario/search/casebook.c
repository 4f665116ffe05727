#include "harness/scenario/search/casebook.h"

#include "harness/base/clock.h"
#include "harness/base/memory.h"
#include "harness/scenario/legality.h"

#include <stdlib.h>
#include <string.h>

/* A lead is examined at its first sighting, and each time the count has grown by this factor. */
enum { RESAMPLING_FACTOR = 8, LEADS_MAX = 512 };

/* Objections that look alike before shrinking. */
struct lead {
    struct objection objection;
    enum action action;
    uint64_t sightings; /* Not yet credited to a cause. */
    uint64_t all_sightings;
    uint64_t next_sample;
    size_t cause; /* That of its latest sample, plus 1; or 0. */

    bool waiting;
    struct finding sample;
    struct scenario prelude; /* What the process had played before the sample. */
    char *batch_name;
    size_t order;
};

static struct lead *lead_for(struct casebook *casebook, const struct objection *objection,
                             enum action action)
{
    for (size_t i = 0; i < casebook->lead_count; i++) {
        struct lead *lead = &casebook->leads[i];

        if (objections_alike(&lead->objection, objection) &&
            (lead->action == action || casebook->lead_count == LEADS_MAX))
            return lead;
    }
    if (casebook->lead_count == LEADS_MAX)
        return NULL;

    struct lead *lead = APPEND(casebook->leads, casebook->lead_count);
    *lead = (struct lead){ .objection = *objection, .action = action, .next_sample = 1 };
    return lead;
}

static void drop_sample(struct lead *lead)
{
    finding_free(&lead->sample);
    scenario_free(&lead->prelude);
    free(lead->batch_name);
    lead->batch_name = NULL;
    lead->waiting = false;
}

static void append_steps(struct scenario *scenario, const struct scenario *more)
{
    for (size_t i = 0; i < more->count; i++)
        scenario_add(scenario, &more->steps[i]);
}

/* The latest scenarios before that number, as many as fit comfortably into one. */
static struct scenario prelude_of(const struct batch *batch, uint64_t number)
{
    struct scenario prelude = { 0 };
    uint64_t first = number;

    for (size_t steps = 0; first > batch->first && steps < SCENARIO_STEPS_MAX / 8;) {
        struct scenario earlier = batch->rebuild(--first, batch->context);

        steps += earlier.count + 1;
        scenario_free(&earlier);
    }
    for (; first < number; first++) {
        struct scenario earlier = batch->rebuild(first, batch->context);

        append_steps(&prelude, &earlier);
        scenario_free(&earlier);
    }
    return prelude;
}

static void note(struct casebook *casebook, const struct batch *batch, uint64_t number,
                 const struct objection *objection, const char *output)
{
    struct scenario scenario = batch->rebuild(number, batch->context);
    struct lead *lead = lead_for(
        casebook, objection,
        objection->step < scenario.count ? scenario.steps[objection->step].action : ACTION_COUNT);

    casebook->leak_is_known |= objection->symptom == SYMPTOM_LEAK;
    if (lead != NULL) {
        lead->sightings++;
        lead->all_sightings++;
    }
    if (lead == NULL ||
        (lead->waiting ? batch->order >= lead->order : lead->all_sightings < lead->next_sample)) {
        scenario_free(&scenario);
        return;
    }
    drop_sample(lead);
    lead->waiting = true;
    lead->sample = (struct finding){ scenario, batch->setting, *objection, xstrdup(output), 0, 0 };
    lead->prelude = prelude_of(batch, number);
    lead->batch_name = xstrdup(batch->name);
    lead->order = batch->order;
}

struct batch_end casebook_collect(struct casebook *casebook, const struct batch *batch,
                                  const struct job_end *end, const struct stage_report *report)
{
    const bool began = end->how != JOB_UNAVAILABLE && end->how != JOB_BROKEN;
    const uint64_t number = began && report->number > batch->first ? report->number : batch->first;
    struct scenario latest = batch->rebuild(number, batch->context);
    struct playback playback = playback_from_job(end, report, &latest);
    struct batch_end result = {
        .cut_short = end->how != JOB_RETURNED || playback.unjudged != NULL ||
                     objections_are_fatal(&playback.objections),
        .unjudged = xstrdup(playback.unjudged),
        .broken = xstrdup(playback.broken),
    };

    for (size_t i = 0; began && i < report->sighting_count && i < SIGHTINGS_MAX; i++) {
        struct sighting sighting = report->sightings[i];

        if (objection_sanitize(&sighting.objection) && sighting.number >= batch->first &&
            sighting.number <= number) {
            note(casebook, batch, sighting.number, &sighting.objection, NULL);
            result.objected = true;
        }
    }
    for (size_t i = 0; result.cut_short && i < playback.objections.count; i++) {
        note(casebook, batch, number, &playback.objections.items[i], playback.output);
        result.objected = true;
    }
    playback_free(&playback);
    scenario_free(&latest);
    return result;
}

/* New kinds of objection come before second samples. */
static struct lead *next_waiting(const struct casebook *casebook)
{
    struct lead *next = NULL;

    for (struct lead *lead = casebook->leads; lead < casebook->leads + casebook->lead_count; lead++)
        if (lead->waiting &&
            (next == NULL || lead->next_sample < next->next_sample ||
             (lead->next_sample == next->next_sample && lead->order < next->order)))
            next = lead;
    return next;
}

bool casebook_has_work(const struct casebook *casebook)
{
    return next_waiting(casebook) != NULL;
}

static bool is_corruption(const struct objection *objection)
{
    const char *rule = objection->rule;

    return objection->symptom == SYMPTOM_OVERLAP || objection->symptom == SYMPTOM_DAMAGED ||
           objection->symptom == SYMPTOM_BAD_RELEASE || strcmp(rule, "alloc.lifetime") == 0 ||
           strcmp(rule, "alloc.usable") == 0 || strcmp(rule, "realloc.contents") == 0 ||
           (objection->symptom == SYMPTOM_DIED && starts_with(rule, "free."));
}

/*
 * What a minimal scenario still holds is what the failure needs. Corrupt memory shows in many
 * ways, so there the traits that it needs say more about the cause than the rule does.
 */
static char *key_of(const struct finding *finding)
{
    const struct scenario *scenario = &finding->scenario;
    const bool needs_fault = scenario->limits_hbw || scenario_uses(scenario, ACTION_FAIL);
    uint64_t traits = 0;

    for (const struct step *step = scenario->steps; step < scenario->steps + scenario->count;
         step++)
        for (unsigned i = 0; step->action == ACTION_CREATE && i < step->recipe.trait_count; i++)
            if (step->recipe.traits[i].key >= KEY_PINNED)
                traits |= (uint64_t)1 << step->recipe.traits[i].key;

    if (strcmp(finding->objection.rule, "alloc.lifetime") == 0)
        return xstrdup(finding->objection.rule);
    if (is_corruption(&finding->objection) && traits != 0)
        return format_string("corruption %d %llx", needs_fault, (unsigned long long)traits);
    return format_string("%s %d %d", finding->objection.rule, finding->objection.symptom,
                         needs_fault);
}

/* Steady before racy, then what a plain program can show, then the shorter. */
static bool is_better(const struct finding *one, const struct finding *other)
{
    const struct finding *both[] = { one, other };
    size_t ranks[2];

    for (size_t i = 0; i < 2; i++)
        ranks[i] = both[i]->scenario.count +
                   (both[i]->objection.symptom == SYMPTOM_BAD_RELEASE ? 10 : 0) +
                   (both[i]->recurrences < both[i]->runs ? 20 : 0) +
                   (both[i]->recurrences == 0 ? SCENARIO_STEPS_MAX : 0);
    return ranks[0] < ranks[1];
}

static void file_sample(struct casebook *casebook, struct lead *lead)
{
    char *key = key_of(&lead->sample);
    size_t index = 0;

    while (index < casebook->cause_count && strcmp(casebook->causes[index].key, key) != 0)
        index++;

    const bool is_new = index == casebook->cause_count;
    if (is_new)
        *APPEND(casebook->causes, casebook->cause_count) = (struct cause){
            .key = xstrdup(key), .batch_name = xstrdup(lead->batch_name), .order = lead->order
        };

    struct cause *cause = &casebook->causes[index];
    if (is_new || is_better(&lead->sample, &cause->finding)) {
        finding_free(&cause->finding);
        cause->finding = lead->sample;
        lead->sample = (struct finding){ 0 };
    }
    cause->sightings += lead->sightings;
    lead->sightings = 0;
    lead->cause = index + 1;
    free(key);
}

/* The subject may have been brought to it by what the same process had done before. */
static void examine_after_prelude(struct lead *lead, const struct laboratory *laboratory,
                                  double deadline)
{
    struct finding longer = lead->sample;

    longer.output = xstrdup(longer.output);
    longer.scenario = scenario_copy_setup(&lead->sample.scenario);
    append_steps(&longer.scenario, &lead->prelude);
    append_steps(&longer.scenario, &lead->sample.scenario);
    longer.objection.step += lead->prelude.count;
    finding_examine(&longer, laboratory, deadline);
    if (longer.recurrences > 0) {
        finding_free(&lead->sample);
        lead->sample = longer;
    } else {
        finding_free(&longer);
    }
}

void casebook_examine_next(struct casebook *casebook, double seconds)
{
    struct lead *lead = next_waiting(casebook);
    const enum symptom symptom = lead->objection.symptom;
    const double deadline = clock_seconds() + seconds;

    finding_examine(&lead->sample, &casebook->laboratory, deadline);
    if (lead->sample.recurrences == 0 && lead->prelude.count > 0)
        examine_after_prelude(lead, &casebook->laboratory, deadline);

    /* A wrong result was seen, whether it recurs or not. A leak or a hang was only inferred. */
    const bool is_proven = lead->sample.recurrences > 0 ||
                           (symptom != SYMPTOM_LEAK && symptom != SYMPTOM_HUNG && lead->cause == 0);
    if (is_proven)
        file_sample(casebook, lead);
    lead->next_sample =
        !casebook->samples_again ? UINT64_MAX
        : lead->cause == 0 ||
                (is_proven && casebook->causes[lead->cause - 1].finding.recurrences == 0)
            ? 2 * lead->all_sightings
            : RESAMPLING_FACTOR * lead->all_sightings;
    drop_sample(lead);
}

void casebook_free(struct casebook *casebook)
{
    for (size_t i = 0; i < casebook->lead_count; i++)
        drop_sample(&casebook->leads[i]);
    for (size_t i = 0; i < casebook->cause_count; i++) {
        finding_free(&casebook->causes[i].finding);
        free(casebook->causes[i].key);
        free(casebook->causes[i].batch_name);
    }
    free(casebook->leads);
    free(casebook->causes);
    *casebook = (struct casebook){ 0 };
}
