#include "harness/scenario/search/casebook.h"

#include "harness/base/clock.h"
#include "harness/base/memory.h"
#include "harness/scenario/legality.h"

#include <stdlib.h>
#include <string.h>

/* A lead is examined at its first sighting, and each time the count has grown by this factor. */
enum { RESAMPLING_FACTOR = 4 };

/* Objections that look alike before shrinking. */
struct lead {
    struct objection objection;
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

static struct lead *lead_for(struct casebook *casebook, const struct objection *objection)
{
    for (size_t i = 0; i < casebook->lead_count; i++)
        if (objections_alike(&casebook->leads[i].objection, objection))
            return &casebook->leads[i];

    struct lead *lead = APPEND(casebook->leads, casebook->lead_count);
    *lead = (struct lead){ .objection = *objection, .next_sample = 1 };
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
    struct lead *lead = lead_for(casebook, objection);

    casebook->leak_is_known |= objection->symptom == SYMPTOM_LEAK;
    lead->sightings++;
    lead->all_sightings++;
    if (lead->waiting ? batch->order >= lead->order : lead->all_sightings < lead->next_sample)
        return;
    drop_sample(lead);
    lead->waiting = true;
    lead->sample = (struct finding){ .scenario = batch->rebuild(number, batch->context),
                                     .setting = batch->setting,
                                     .objection = *objection,
                                     .output = xstrdup(output) };
    lead->prelude = prelude_of(batch, number);
    lead->batch_name = xstrdup(batch->name);
    lead->order = batch->order;
}

struct batch_end casebook_collect(struct casebook *casebook, const struct batch *batch,
                                  const struct job_end *end, const struct stage_report *report)
{
    const bool began = job_began(end);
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

/* New kinds of objection come before second samples, and quick ones before hangs. */
static bool goes_before(const struct lead *one, const struct lead *other)
{
    if (one->next_sample != other->next_sample)
        return one->next_sample < other->next_sample;
    if ((one->objection.symptom == SYMPTOM_HUNG) != (other->objection.symptom == SYMPTOM_HUNG))
        return other->objection.symptom == SYMPTOM_HUNG;
    return one->order < other->order;
}

static struct lead *next_waiting(const struct casebook *casebook)
{
    struct lead *next = NULL;

    for (struct lead *lead = casebook->leads; lead < casebook->leads + casebook->lead_count; lead++)
        if (lead->waiting && (next == NULL || goes_before(lead, next)))
            next = lead;
    return next;
}

bool casebook_has_work(const struct casebook *casebook)
{
    return next_waiting(casebook) != NULL;
}

bool casebook_has_news(const struct casebook *casebook)
{
    const struct lead *next = next_waiting(casebook);

    return next != NULL && next->next_sample == 1;
}

/* Rules that are named when memory has been written over, whatever did that. */
static bool suggests_corruption(const char *rule)
{
    return strcmp(rule, "alloc.usable") == 0 || strcmp(rule, "alloc.disjoint") == 0 ||
           strcmp(rule, "realloc.contents") == 0 || strcmp(rule, "destroy.isolated") == 0 ||
           starts_with(rule, "free.");
}

/* Those of the traits that choose a back end. */
static unsigned placement_traits(const struct scenario *scenario)
{
    unsigned traits = 0;

    for (const struct step *step = scenario->steps; step < scenario->steps + scenario->count;
         step++)
        for (unsigned i = 0; step->action == ACTION_CREATE && i < step->recipe.trait_count; i++)
            if (step->recipe.traits[i].key >= KEY_PINNED)
                traits |= 1U << (step->recipe.traits[i].key - KEY_PINNED);
    return traits;
}

/* Symptoms that one defect tends to show in turn count as one. */
static enum symptom family_of(const struct objection *objection)
{
    if (ends_with(objection->rule, "overflow") || strcmp(objection->rule, "alloc.lifetime") == 0)
        return SYMPTOM_UNUSABLE;
    switch (objection->symptom) {
    case SYMPTOM_MISALIGNED:
    case SYMPTOM_SERVED:
        return SYMPTOM_REFUSED;
    case SYMPTOM_DAMAGED:
        return SYMPTOM_OVERLAP;
    case SYMPTOM_HUNG:
        return SYMPTOM_DIED;
    default:
        return objection->symptom;
    }
}

/* What a minimal scenario still holds is what its failure needs. */
static char *key_of(const struct finding *finding)
{
    const struct scenario *scenario = &finding->scenario;
    const struct objection *objection = &finding->objection;
    const bool needs_fault = scenario->limits_hbw || scenario_uses(scenario, ACTION_FAIL);
    const unsigned traits = placement_traits(scenario);
    const bool is_corruption =
        traits != 0 && symptom_is_fatal(objection->symptom) && suggests_corruption(objection->rule);

    return format_string("%s %d %d %u", is_corruption ? "corruption" : objection->rule,
                         (int)family_of(objection), needs_fault, traits);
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

/* A wrong result was seen, whether it recurs or not. But it may be a known defect's doing. */
static void file_sample(struct casebook *casebook, struct lead *lead)
{
    char *key = key_of(&lead->sample);
    size_t index = 0;

    while (index < casebook->cause_count && strcmp(casebook->causes[index].key, key) != 0)
        index++;

    const bool is_new = index == casebook->cause_count;
    const bool is_wanted = is_new ? lead->sample.is_minimal || lead->cause == 0
                                  : is_better(&lead->sample, &casebook->causes[index].finding);
    const bool is_taken = is_wanted && finding_prove(&lead->sample, &casebook->laboratory);

    if (is_new && !is_taken) {
        free(key);
        return;
    }
    if (is_new)
        *APPEND(casebook->causes, casebook->cause_count) = (struct cause){
            .key = xstrdup(key), .batch_name = xstrdup(lead->batch_name), .order = lead->order
        };

    struct cause *cause = &casebook->causes[index];
    if (is_taken) {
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
                                  double seconds)
{
    struct finding longer = lead->sample;

    longer.output = xstrdup(longer.output);
    longer.scenario = scenario_copy_setup(&lead->sample.scenario);
    append_steps(&longer.scenario, &lead->prelude);
    append_steps(&longer.scenario, &lead->sample.scenario);
    longer.objection.step += lead->prelude.count;
    finding_examine(&longer, laboratory, seconds);
    if (longer.recurrences > 0) {
        finding_free(&lead->sample);
        lead->sample = longer;
    } else {
        finding_free(&longer);
    }
}

/* Hangs are slow to shrink, and under a rule that already has a crash they add nothing. */
static bool credit_to_crash(struct casebook *casebook, struct lead *lead)
{
    for (size_t i = 0; lead->objection.symptom == SYMPTOM_HUNG && i < casebook->cause_count; i++) {
        const struct objection *known = &casebook->causes[i].finding.objection;

        if (family_of(known) == SYMPTOM_DIED && strcmp(known->rule, lead->objection.rule) == 0) {
            lead->cause = i + 1;
            return true;
        }
    }
    return false;
}

void casebook_examine_next(struct casebook *casebook, double seconds)
{
    struct lead *lead = next_waiting(casebook);

    if (!credit_to_crash(casebook, lead)) {
        finding_examine(&lead->sample, &casebook->laboratory, seconds);
        if (lead->sample.recurrences == 0 && lead->prelude.count > 0)
            examine_after_prelude(lead, &casebook->laboratory, seconds);
        file_sample(casebook, lead);
    }

    const bool is_settled =
        lead->cause != 0 && casebook->causes[lead->cause - 1].finding.recurrences > 0;
    lead->next_sample = (is_settled ? RESAMPLING_FACTOR : 2) * lead->all_sightings;
    drop_sample(lead);
}

uint64_t casebook_sightings(const struct casebook *casebook, size_t cause)
{
    uint64_t sightings = casebook->causes[cause].sightings;

    for (size_t i = 0; i < casebook->lead_count; i++)
        sightings += casebook->leads[i].cause == cause + 1 ? casebook->leads[i].sightings : 0;
    return sightings;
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
