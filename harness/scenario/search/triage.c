#include "harness/scenario/search/triage.h"

#include "harness/base/memory.h"

#include <string.h>

/* A bucket is examined when it is new, and each time its count has grown by this factor. */
enum { RESAMPLING_FACTOR = 4 };

/* Violations that look alike before shrinking. */
struct bucket {
    struct violation violation;
    uint64_t occurrences; /* Not yet credited to a cause. */
    uint64_t all_occurrences;
    uint64_t next_sample;
    size_t cause; /* That of its latest sample, plus 1; or 0. */

    bool waiting;
    struct finding sample;
    struct scenario prelude; /* What the process had played before the sample. */
    char *batch_name;
    size_t order;
};

static struct bucket *bucket_for(struct triage *triage, const struct violation *violation)
{
    for (size_t i = 0; i < triage->bucket_count; i++)
        if (violations_alike(&triage->buckets[i].violation, violation))
            return &triage->buckets[i];

    struct bucket *bucket = APPEND(triage->buckets, triage->bucket_count);
    *bucket = (struct bucket){ .violation = *violation, .next_sample = 1 };
    return bucket;
}

static void drop_sample(struct bucket *bucket)
{
    finding_free(&bucket->sample);
    scenario_free(&bucket->prelude);
    free(bucket->batch_name);
    bucket->batch_name = NULL;
    bucket->waiting = false;
}

/* The latest scenarios before that number, as many as fit comfortably into one. */
static struct scenario prelude_of(const struct batch *batch, uint64_t number)
{
    struct scenario prelude = { 0 };
    uint64_t first = number;

    for (size_t steps = 0; first > batch->first && steps < SCENARIO_STEPS_MAX / 8;) {
        AUTO_SCENARIO struct scenario earlier = batch->rebuild(--first, batch->context);

        steps += earlier.count + 1;
    }
    for (; first < number; first++) {
        AUTO_SCENARIO struct scenario earlier = batch->rebuild(first, batch->context);

        scenario_append(&prelude, &earlier);
    }
    return prelude;
}

static void note(struct triage *triage, const struct batch *batch, uint64_t number,
                 const struct violation *violation, const char *output)
{
    struct bucket *bucket = bucket_for(triage, violation);

    triage->leak_is_suspected |= violation->symptom == SYMPTOM_LEAK;
    bucket->occurrences++;
    bucket->all_occurrences++;
    if (bucket->waiting ? batch->order >= bucket->order
                        : bucket->all_occurrences < bucket->next_sample)
        return;
    drop_sample(bucket);
    bucket->waiting = true;
    bucket->sample = (struct finding){ .scenario = batch->rebuild(number, batch->context),
                                       .setting = batch->setting,
                                       .violation = *violation,
                                       .output = xstrdup(output) };
    bucket->prelude = prelude_of(batch, number);
    bucket->batch_name = xstrdup(batch->name);
    bucket->order = batch->order;
}

struct batch_end triage_collect(struct triage *triage, const struct batch *batch,
                                const struct job_end *end, const struct player_report *report)
{
    const bool began = job_began(end);
    const uint64_t number = began && report->number > batch->first ? report->number : batch->first;
    AUTO_SCENARIO struct scenario latest = batch->rebuild(number, batch->context);
    struct playback playback = playback_from_job(end, report, &latest);
    struct batch_end result = {
        .cut_short = end->how != JOB_RETURNED || playback.unjudged != NULL ||
                     violations_are_fatal(&playback.violations),
        .met_sanitizer_outside = playback.met_sanitizer_outside,
        .unjudged = xstrdup(playback.unjudged),
        .broken = xstrdup(playback.broken),
    };

    for (size_t i = 0; began && i < report->occurrence_count && i < OCCURRENCES_MAX; i++) {
        struct occurrence occurrence = report->occurrences[i];

        if (violation_sanitize(&occurrence.violation) && occurrence.number >= batch->first &&
            occurrence.number <= number) {
            note(triage, batch, occurrence.number, &occurrence.violation, NULL);
            result.violated = true;
        }
    }
    for (size_t i = 0; result.cut_short && i < playback.violations.count; i++) {
        note(triage, batch, number, &playback.violations.items[i], playback.output);
        result.violated = true;
    }
    playback_free(&playback);
    return result;
}

/* New kinds of violation come before second samples, and quick ones before hangs. */
static bool goes_before(const struct bucket *one, const struct bucket *other)
{
    if (one->next_sample != other->next_sample)
        return one->next_sample < other->next_sample;
    if ((one->violation.symptom == SYMPTOM_HUNG) != (other->violation.symptom == SYMPTOM_HUNG))
        return other->violation.symptom == SYMPTOM_HUNG;
    return one->order < other->order;
}

static struct bucket *next_waiting(const struct triage *triage)
{
    struct bucket *next = NULL;

    for (struct bucket *bucket = triage->buckets; bucket < triage->buckets + triage->bucket_count;
         bucket++)
        if (bucket->waiting && (next == NULL || goes_before(bucket, next)))
            next = bucket;
    return next;
}

bool triage_has_work(const struct triage *triage)
{
    return next_waiting(triage) != NULL;
}

bool triage_has_news(const struct triage *triage)
{
    const struct bucket *next = next_waiting(triage);

    return next != NULL && next->next_sample == 1;
}

bool triage_has_failure(const struct triage *triage)
{
    for (size_t i = 0; i < triage->failure_count; i++)
        if (!triage->failures[i].finding.violation.undecided)
            return true;
    return false;
}

/* Rules that are named when memory has been written over, whatever did that. */
static bool suggests_corruption(enum rule_id rule)
{
    static const enum rule_id rules[] = {
        RULE_ALLOC_USABLE,        RULE_ALLOC_DISJOINT, RULE_REALLOC_CONTENTS,
        RULE_DESTROY_ISOLATED,    RULE_FREE_NULL,      RULE_FREE_NULL_ALLOCATOR,
        RULE_FREE_AFTER_FALLBACK, RULE_FREE_SAME_KIND, RULE_FREE_RETURNS_STORAGE,
    };

    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (rules[i] == rule)
            return true;
    return false;
}

/* Those of the traits that choose a back end. */
static unsigned placement_traits(const struct scenario *scenario)
{
    unsigned traits = 0;

    for (const struct scenario_step *step = scenario->steps;
         step < scenario->steps + scenario->count; step++)
        for (unsigned i = 0;
             step->action == ACTION_CREATE && i < traits_count(&step->recipe.traits); i++)
            if (step->recipe.traits.at[i].key >= KEY_PINNED)
                traits |= 1U << (step->recipe.traits.at[i].key - KEY_PINNED);
    return traits;
}

/* Symptoms that one defect tends to show in turn count as one. */
static enum symptom family_of(const struct violation *violation)
{
    if (violation->rule == RULE_ALLOC_SIZE_OVERFLOW || violation->rule == RULE_CALLOC_OVERFLOW ||
        violation->rule == RULE_ALLOC_LIFETIME)
        return SYMPTOM_UNUSABLE;
    switch (violation->symptom) {
    case SYMPTOM_MISALIGNED:
    case SYMPTOM_SERVED:
        return SYMPTOM_REFUSED;
    case SYMPTOM_DAMAGED:
        return SYMPTOM_OVERLAP;
    case SYMPTOM_HUNG:
        return SYMPTOM_DIED;
    default:
        return violation->symptom;
    }
}

/* What a minimal scenario still holds is what its failure needs. */
static char *key_of(const struct finding *finding)
{
    const struct scenario *scenario = &finding->scenario;
    const struct violation *violation = &finding->violation;
    const bool needs_fault = scenario->limits_hbw || scenario_uses(scenario, ACTION_FAIL);
    const unsigned traits = placement_traits(scenario);
    const bool is_corruption =
        traits != 0 && symptom_is_fatal(violation->symptom) && suggests_corruption(violation->rule);

    return format_string("%d %d %d %u", (int)(is_corruption ? RULE_NONE : violation->rule),
                         (int)family_of(violation), needs_fault, traits);
}

/* Lower is better: proven, then steady, then what a plain program can show, then the shorter. */
static size_t rank_of(const struct finding *finding)
{
    return finding->scenario.count + (finding->violation.symptom == SYMPTOM_BAD_RELEASE ? 10 : 0) +
           (finding->recurrences < finding->runs ? 20 : 0) +
           (finding->recurrences == 0 ? SCENARIO_STEPS_MAX : 0) +
           (finding->violation.undecided ? 2 * SCENARIO_STEPS_MAX : 0);
}

/* A wrong result was seen, whether it recurs or not. But it may be a known defect's doing. */
static void file_sample(struct triage *triage, struct bucket *bucket)
{
    AUTO_FREE char *key = key_of(&bucket->sample);
    size_t index = 0;

    while (index < triage->failure_count && strcmp(triage->failures[index].key, key) != 0)
        index++;

    const bool is_new = index == triage->failure_count;
    const bool is_wanted =
        is_new ? bucket->sample.is_minimal || bucket->cause == 0
               : rank_of(&bucket->sample) < rank_of(&triage->failures[index].finding);
    const bool is_taken = is_wanted && finding_prove(&bucket->sample, &triage->target) &&
                          (is_new || !bucket->sample.violation.undecided);

    if (is_new && !is_taken)
        return;
    if (is_new)
        *APPEND(triage->failures, triage->failure_count) = (struct unique_failure){
            .key = xstrdup(key), .batch_name = xstrdup(bucket->batch_name), .order = bucket->order
        };

    struct unique_failure *cause = &triage->failures[index];
    if (is_taken) {
        finding_free(&cause->finding);
        cause->finding = bucket->sample;
        bucket->sample = (struct finding){ 0 };
    }
    cause->occurrences += bucket->occurrences;
    bucket->occurrences = 0;
    bucket->cause = index + 1;
}

/* The subject may have been brought to it by what the same process had done before. */
static void examine_after_prelude(struct bucket *bucket, const struct target *target,
                                  double seconds)
{
    struct finding longer = bucket->sample;

    longer.output = xstrdup(longer.output);
    longer.stack = xstrdup(longer.stack);
    longer.scenario = scenario_copy_setup(&bucket->sample.scenario);
    scenario_append(&longer.scenario, &bucket->prelude);
    scenario_append(&longer.scenario, &bucket->sample.scenario);
    longer.violation.step += bucket->prelude.count;
    finding_examine(&longer, target, seconds);
    if (longer.recurrences > 0) {
        finding_free(&bucket->sample);
        bucket->sample = longer;
    } else {
        finding_free(&longer);
    }
}

/* Hangs are slow to shrink, and under a rule that already has a crash they add nothing. */
static bool credit_to_crash(struct triage *triage, struct bucket *bucket)
{
    for (size_t i = 0; bucket->violation.symptom == SYMPTOM_HUNG && i < triage->failure_count;
         i++) {
        const struct violation *known = &triage->failures[i].finding.violation;

        if (family_of(known) == SYMPTOM_DIED && known->rule == bucket->violation.rule) {
            bucket->cause = i + 1;
            return true;
        }
    }
    return false;
}

void triage_examine_next(struct triage *triage, double seconds)
{
    struct bucket *bucket = next_waiting(triage);

    if (!credit_to_crash(triage, bucket)) {
        finding_examine(&bucket->sample, &triage->target, seconds);
        if (bucket->sample.recurrences == 0 && bucket->prelude.count > 0)
            examine_after_prelude(bucket, &triage->target, seconds);
        file_sample(triage, bucket);
    }

    const bool is_settled =
        bucket->cause != 0 && triage->failures[bucket->cause - 1].finding.recurrences > 0;
    bucket->next_sample = (is_settled ? RESAMPLING_FACTOR : 2) * bucket->all_occurrences;
    drop_sample(bucket);
}

uint64_t triage_occurrences(const struct triage *triage, size_t cause)
{
    uint64_t occurrences = triage->failures[cause].occurrences;

    for (size_t i = 0; i < triage->bucket_count; i++)
        occurrences += triage->buckets[i].cause == cause + 1 ? triage->buckets[i].occurrences : 0;
    return occurrences;
}

void triage_free(struct triage *triage)
{
    for (size_t i = 0; i < triage->bucket_count; i++)
        drop_sample(&triage->buckets[i]);
    for (size_t i = 0; i < triage->failure_count; i++) {
        finding_free(&triage->failures[i].finding);
        free(triage->failures[i].key);
        free(triage->failures[i].batch_name);
    }
    free(triage->buckets);
    free(triage->failures);
    *triage = (struct triage){ 0 };
}
