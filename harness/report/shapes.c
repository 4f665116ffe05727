/* The members of results, as JSON has them. */
#include "harness/report/json.h"

#define RESULT(name, kind) MEMBER_OF(result, name, kind)
#define SUBJECT(name, kind) MEMBER_OF(subject_results, name, kind)
#define RESULTS(name, kind) MEMBER_OF(results, name, kind)
#define REQUIRED .writing = WRITTEN_FIRST, .is_required = true

/* Many readers round integers above this, and a rounded seed replays nothing. */
#define EXACT_IN_A_DOUBLE (UINT64_C(1) << 53)

const char *const verdict_names[] = { "pass", "fail", "note", "skip", "broken", NULL };
const char *const failure_names[] = { "none", "wrong result", "crash", "hang", "leak", NULL };
const char *const strength_names[] = { "must", "robust", "info", NULL };
const char *const standing_names[] = { "unlisted", "known", "fixed", NULL };

#define TRIAL(fact) \
    "trial_" #fact, MEMBER_COUNT, WRITTEN_BY_HAND, .offset = offsetof(struct result, trial.fact)

static const struct shape_member result_members[] = {
    { "case", MEMBER_TEXT, REQUIRED, .offset = offsetof(struct result, case_name) },
    { RESULT(rule, TEXT), REQUIRED },
    { RESULT(strength, WORD), REQUIRED, .words = strength_names },
    { RESULT(verdict, WORD), REQUIRED, .words = verdict_names },
    { RESULT(failure, WORD), .writing = WRITTEN_IF_SET, .words = failure_names },
    { "baseline", MEMBER_WORD, WRITTEN_IF_SET, .offset = offsetof(struct result, standing),
      .words = standing_names },
    { RESULT(cause, TEXT) },
    { RESULT(setting, TEXT) },
    { RESULT(given, TEXT) },
    { RESULT(earlier, TEXTS), .writing = WRITTEN_IF_SET },
    { RESULT(fault, TEXT) },
    { RESULT(expected, TEXT), .writing = WRITTEN_FIRST },
    { RESULT(observed, TEXT), .writing = WRITTEN_FIRST },
    { RESULT(reason, TEXT) },
    { RESULT(blocked_by, TEXT) },
    { RESULT(where, TEXT) },
    { RESULT(output, TEXT) },
    { RESULT(stack, TEXTS), .writing = WRITTEN_IF_SET },
    { RESULT(replay, TEXT), .writing = WRITTEN_FIRST },
    { RESULT(program, TEXT) },
    { RESULT(scenario, TEXT) },
    { RESULT(baseline_reason, TEXT) },
    { RESULT(was, TEXT) },
    { RESULT(order, COUNT), .writing = WRITTEN_BY_HAND },
    { RESULT(case_rule, TEXT), .writing = WRITTEN_BY_HAND },
    { TRIAL(sign) },
    { TRIAL(involved) },
    { TRIAL(variation) },
    { TRIAL(filing) },
    { TRIAL(steps) },
    { 0 },
};

/* Only a failure can be known, and only a pass can be fixed. */
static void drop_unfitting_standing(void *object, const json_t *json)
{
    struct result *result = object;

    (void)json;
    if (result->verdict != (result->standing == STANDING_KNOWN ? VERDICT_FAIL : VERDICT_PASS))
        result->standing = STANDING_UNLISTED;
}

const struct json_shape result_shape = { "result", sizeof(struct result), result_members,
                                         .empty_is_absent = true,
                                         .complete = drop_unfitting_standing };

static const struct shape_member subject_members[] = {
    { SUBJECT(name, TEXT), REQUIRED },
    { SUBJECT(path, TEXT), .writing = WRITTEN_FIRST },
    { SUBJECT(spec, TEXT), .writing = WRITTEN_FIRST },
    { SUBJECT(claims, TEXT) },
    { SUBJECT(version, TEXT) },
    { SUBJECT(release, TEXT) },
    { SUBJECT(build_id, TEXT) },
    { SUBJECT(host, TEXT) },
    { SUBJECT(compiler, TEXT) },
    { SUBJECT(memkind, TEXT) },
    { SUBJECT(unjudged, TEXT) },
    { SUBJECT(env, TEXTS), .writing = WRITTEN_IF_SET },
    { SUBJECT(missing, TEXTS) },
    { SUBJECT(limits, TEXTS) },
    { SUBJECT(results, OBJECTS), .writing = WRITTEN_BY_HAND, .is_required = true,
      .shape = &result_shape, .count_offset = offsetof(struct subject_results, result_count) },
    { 0 },
};

const struct json_shape subject_shape = { "subject", sizeof(struct subject_results),
                                          subject_members, .empty_is_absent = true };

static const struct shape_member shard_members[] = {
    { MEMBER_OF(shard, index, COUNT) },
    { MEMBER_OF(shard, count, COUNT) },
    { 0 },
};

static bool check_shard(const void *object, char **error)
{
    const struct shard *shard = object;

    return (shard->index >= 1 && shard->index <= shard->count) ||
           refuse(error, "\"shard\" needs an \"index\" from 1 to its \"count\"");
}

static const struct json_shape shard_shape = { "shard", sizeof(struct shard), shard_members,
                                               .empty_is_absent = true, .check = check_shard };

static const struct shape_member results_members[] = {
    { RESULTS(command, TEXT) },
    { RESULTS(seed, SEED), .largest_number = EXACT_IN_A_DOUBLE },
    { RESULTS(shard, PART), .writing = WRITTEN_IF_SET, .shape = &shard_shape },
    { RESULTS(filtered, FLAG) },
    { RESULTS(interrupted, FLAG) },
    { RESULTS(compared_with, TEXT) },
    { RESULTS(baseline, TEXT) },
    { RESULTS(stale, TEXTS), .writing = WRITTEN_BY_HAND },
    { RESULTS(subjects, OBJECTS), .writing = WRITTEN_BY_HAND, .shape = &subject_shape,
      .count_offset = offsetof(struct results, subject_count) },
    { 0 },
};

const struct json_shape results_shape = { "results", sizeof(struct results), results_members,
                                          .empty_is_absent = true };
