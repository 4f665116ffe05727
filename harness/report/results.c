#include "harness/report/results.h"

#include "harness/base/memory.h"
#include "harness/report/json.h"

#include <stdlib.h>
#include <string.h>

static char *describe_claim(unsigned date)
{
    static const struct {
        unsigned date;
        const char *version;
    } versions[] = {
        { 201307, "4.0" }, { 201511, "4.5" }, { 201611, "5.0 preview" }, { 201811, "5.0" },
        { 202011, "5.1" }, { 202111, "5.2" }, { 202411, "6.0" },
    };

    for (size_t i = 0; i < COUNT_OF(versions); i++)
        if (versions[i].date == date)
            return format_string("%s (%u)", versions[i].version, date);
    return date != 0 ? format_string("%u", date) : NULL;
}

struct subject_results *results_add_subject(struct results *results, const struct subject *subject)
{
    struct subject_results *added = APPEND(results->subjects, results->subject_count);

    added->name = xstrdup(subject->name);
    added->path = xstrdup(subject->path);
    added->version = xstrdup(subject->file.version);
    added->build_id = xstrdup(subject->file.build_id);
    added->host = xstrdup(subject->host_path);
    if (subject->level == 0)
        return added; /* It was never probed, so nothing is known of its routines. */

    added->spec = xstrdup(spec_level_name(subject->level));
    added->claims = describe_claim(subject->claim);
    for (enum routine routine = 0; routine < ROUTINE_COUNT; routine++) {
        const bool asked = subject->max_level == 0 || routine_since(routine) <= subject->max_level;

        if (asked && !subject->has[routine])
            strings_add(&added->missing, routine_name(routine));
    }
    return added;
}

void results_add(struct subject_results *subject, const struct result *result)
{
    *APPEND(subject->results, subject->result_count) = *result;
}

void results_put_in_order(struct subject_results *subject)
{
    for (size_t i = 1; i < subject->result_count; i++) {
        const struct result moving = subject->results[i];
        size_t place = i;

        for (; place > 0 && subject->results[place - 1].order > moving.order; place--)
            subject->results[place] = subject->results[place - 1];
        subject->results[place] = moving;
    }
}

void results_omit(struct results *results, struct subject_results *subject, const char *case_name,
                  const struct rule *rule)
{
    results->filtered = true;
    *APPEND(subject->omitted, subject->omitted_count) = result_for(case_name, rule);
}

enum strength strength_of(const struct rule *rule)
{
    if (rule->class == CLASS_MUST)
        return STRENGTH_MUST;
    return rule->class == CLASS_ROBUST ? STRENGTH_ROBUST : STRENGTH_INFO;
}

struct result result_for(const char *case_name, const struct rule *rule)
{
    return (struct result){
        .case_name = xstrdup(case_name),
        .rule = xstrdup(rule->id),
        .strength = strength_of(rule),
    };
}

bool result_is_unexpected(const struct result *result)
{
    return result->standing == STANDING_FIXED ||
           (result->verdict == VERDICT_FAIL && result->standing != STANDING_KNOWN);
}

bool result_met_limit(const struct result *result, const char *limit)
{
    return result->reason != NULL && strstr(result->reason, limit) != NULL;
}

bool results_are_whole(const struct results *results)
{
    return !results->filtered && results->shard.count <= 1 && !results->interrupted;
}

void results_interrupt(struct results *results, int signal)
{
    results->signal = signal;
    results->interrupted = signal != 0;
}

enum exit_status results_exit_status(const struct results *results)
{
    bool judged = false;
    bool unexpected = results->interrupted;

    if (results->signal != 0)
        return (enum exit_status)(EXIT_SIGNALLED + results->signal);
    if (results->write_failed)
        return EXIT_HARNESS_BROKE;
    for (size_t s = 0; s < results->subject_count; s++) {
        for (size_t i = 0; i < results->subjects[s].result_count; i++) {
            const struct result *result = &results->subjects[s].results[i];

            if (result->verdict == VERDICT_BROKEN)
                return EXIT_HARNESS_BROKE;
            judged |= result->verdict != VERDICT_SKIP;
            unexpected |= result_is_unexpected(result);
        }
    }
    if (unexpected)
        return EXIT_UNEXPECTED;
    return judged ? EXIT_AS_EXPECTED : EXIT_NOTHING_JUDGED;
}

void result_free(struct result *result)
{
    shape_free(&result_shape, result);
}

void results_free(struct results *results)
{
    for (size_t s = 0; s < results->subject_count; s++) {
        struct subject_results *subject = &results->subjects[s];

        for (size_t i = 0; i < subject->omitted_count; i++)
            result_free(&subject->omitted[i]);
        free(subject->omitted);
    }
    shape_free(&results_shape, results);
}
