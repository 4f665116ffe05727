#include "harness/report/blocking.h"

#include "harness/base/memory.h"
#include "harness/output/string_set.h"
#include "harness/report/cause.h"

#include <string.h>
#include <sys/param.h>

/*
 * Unrelated defects can give the same wrong result. It is taken for one defect only if it has
 * spread over more rules than this.
 */
enum { RULES_OF_SEPARATE_DEFECTS = 3 };

struct failure_in_view {
    struct result *result;
    char *place;       /* Of a crash or a hang. */
    char *routine;     /* The case's, if its twin for omp_alloc has passed; or NULL. */
    bool is_pervasive; /* It is unvaried, and most cases of its rule have failed. */
};

static bool is_of_rule(const struct result *result, enum rule_id rule)
{
    return strcmp(result->rule, rule_of(rule)->id) == 0;
}

static bool have_one_rule(const struct result *one, const struct result *other)
{
    return strcmp(one->rule, other->rule) == 0;
}

/* If the system can refuse hardly any request without a hang, no narrower rule is to blame. */
static bool hangs_on_any_refusal(const struct failure_in_view *failure)
{
    return failure->result->trial.sign == SIGN_HANG && failure->is_pervasive &&
           is_of_rule(failure->result, RULE_FALLBACK_SYSTEM_FAILURE);
}

/* The other rules on alignment ask the same of more routines, or of a fallback. */
static bool misplaces_blocks(const struct result *result)
{
    return result->trial.sign == SIGN_ALIGNMENT && result->trial.variation == 0 &&
           (is_of_rule(result, RULE_ALIGNMENT_TRAIT) || is_of_rule(result, RULE_ALIGNED_ARGUMENT));
}

static int by_being_basic(const void *left, const void *right)
{
    const struct failure_in_view *both[] = { left, right };
    size_t keys[2][7];

    for (size_t i = 0; i < 2; i++) {
        const struct trial_facts *trial = &both[i]->result->trial;

        keys[i][0] = hangs_on_any_refusal(both[i]) && trial->filing == FILED_AS_OWN ? FILED_AT_HOME
                                                                                    : trial->filing;
        keys[i][1] = trial->variation != 0 || (trial->involved & INVOLVES_BULK);
        keys[i][2] = !misplaces_blocks(both[i]->result);
        keys[i][3] = !both[i]->is_pervasive;
        keys[i][4] = (size_t)__builtin_popcountll(trial->involved);
        keys[i][5] = trial->steps;
        keys[i][6] = both[i]->result->order;
    }
    for (size_t k = 0; k < COUNT_OF(keys[0]); k++)
        if (keys[0][k] != keys[1][k])
            return keys[0][k] < keys[1][k] ? -1 : 1;
    return 0;
}

static char *routine_that_fails_alone(const struct subject_results *subject,
                                      const struct result *result)
{
    const char *routine = strstr(result->case_name, "/omp_");
    if (routine == NULL)
        return NULL;

    const size_t length = strcspn(routine, "@");
    AUTO_FREE char *twin = format_string("%.*s/omp_alloc%s", (int)(routine - result->case_name),
                                         result->case_name, routine + length);
    for (size_t i = 0; i < subject->result_count; i++)
        if (subject->results[i].verdict == VERDICT_PASS &&
            strcmp(subject->results[i].case_name, twin) == 0)
            return xstrndup(routine, length);
    return NULL;
}

static bool is_pervasive(const struct subject_results *subject, const struct result *result)
{
    size_t failures = 0, passes = 0;

    for (size_t i = 0; i < subject->result_count; i++) {
        const struct result *other = &subject->results[i];

        if (have_one_rule(other, result)) {
            failures += other->verdict == VERDICT_FAIL && other->trial.filing < FILED_ELSEWHERE;
            passes += other->verdict == VERDICT_PASS;
        }
    }
    return result->trial.variation == 0 && failures > passes;
}

/* The skip keeps the kind of failure, so that a baseline can expect it of this case run alone. */
static void block(struct result *result, const struct result *by)
{
    const struct rule *own = rule_find(result->case_rule ? result->case_rule : result->rule);
    const struct result skip = {
        .case_name = xstrdup(result->case_name),
        .rule = xstrdup(own ? own->id : result->rule),
        .strength = result->case_rule && own ? strength_of(own) : result->strength,
        .verdict = VERDICT_SKIP,
        .failure = result->failure,
        .setting = xstrdup(result->setting),
        .reason = by ? format_string("it meets the defect that is reported under %s", by->rule)
                     : xstrdup("it seems to hang or to leak as others did, and was not waited for"),
        .blocked_by = by ? xstrdup(by->rule) : NULL,
        .replay = xstrdup(result->replay),
        .order = result->order,
    };

    result_free(result);
    *result = skip;
}

/* Whether the first, which is the more basic, leaves no doubt about the second. */
static bool explains(const struct failure_in_view *basic, const struct failure_in_view *other)
{
    const struct trial_facts *first = &basic->result->trial, *second = &other->result->trial;

    if (first->filing == FILED_ON_SUSPICION)
        return false;
    if (second->filing == FILED_ELSEWHERE && first->filing != FILED_ELSEWHERE &&
        have_one_rule(basic->result, other->result))
        return true;
    if (first->sign != second->sign || have_one_rule(basic->result, other->result))
        return false;
    switch (first->sign) {
    case SIGN_CRASH:
    case SIGN_HANG:
        return basic->place != NULL && other->place != NULL &&
               strcmp(basic->place, other->place) == 0;
    case SIGN_LEAK:
        if (second->filing == FILED_AT_HOME)
            return is_of_rule(basic->result, RULE_DESTROY_RELEASES) &&
                   (second->involved & INVOLVES_CREATION);
        return first->filing == FILED_AT_HOME;
    default:
        return first->sign == SIGN_BAD_RELEASE;
    }
}

static bool ruins_memory(const struct result *result)
{
    const struct trial_facts *trial = &result->trial;
    const bool crashes_in_simplest_use = trial->sign == SIGN_CRASH && trial->variation == 0 &&
                                         (trial->involved & ~(size_t)INVOLVES_CREATION) == 0;

    return (trial->sign == SIGN_DAMAGE || crashes_in_simplest_use) &&
           !(trial->involved & INVOLVES_RESIZING) &&
           (is_of_rule(result, RULE_ALLOC_USABLE) || is_of_rule(result, RULE_ALLOC_DISJOINT));
}

/* Other cases use pools as their instrument: to run out of room, or to show that it came back. */
static bool spoils_instrument(const struct result *basic, const struct trial_facts *other)
{
    if ((basic->trial.involved | other->involved) & INVOLVES_REFUSAL)
        return false;
    if (is_of_rule(basic, RULE_POOL_RECLAIM))
        return other->sign == SIGN_NULL && (other->involved & INVOLVES_CREATION);
    return (is_of_rule(basic, RULE_POOL_LIMIT) || is_of_rule(basic, RULE_POOL_OVERSIZE)) &&
           (other->involved & INVOLVES_FALLBACK) && other->sign <= SIGN_ALIGNMENT;
}

static bool may_explain(const struct failure_in_view *basic, const struct failure_in_view *other)
{
    const struct trial_facts *first = &basic->result->trial, *second = &other->result->trial;
    const bool about_limits = (first->sign == SIGN_NO_NULL || first->sign == SIGN_SURVIVAL) &&
                              (second->sign == SIGN_NO_NULL || second->sign == SIGN_SURVIVAL);

    if (ruins_memory(basic->result) && (second->sign >= SIGN_DAMAGE || basic->is_pervasive))
        return true;
    if (spoils_instrument(basic->result, second) ||
        (misplaces_blocks(basic->result) && second->sign == SIGN_ALIGNMENT))
        return true;
    if ((first->sign != second->sign && !about_limits) || first->sign == SIGN_CRASH)
        return false;
    return first->sign == SIGN_DAMAGE || first->sign == SIGN_HANG ||
           (first->variation != 0 && first->variation == second->variation) ||
           (basic->routine != NULL && other->routine != NULL) ||
           (basic->is_pervasive && (first->involved & ~second->involved) == 0);
}

static bool still_fails(const struct failure_in_view *failure)
{
    return failure->result->verdict == VERDICT_FAIL;
}

static void block_if_widespread(const struct failure_in_view *basic,
                                const struct failure_in_view *failures, size_t count)
{
    AUTO_NAMES struct names rules = { 0 };
    AUTO_NAMES struct names others = { 0 };

    names_add(&rules, basic->result->rule);
    for (size_t i = 0; i < count; i++)
        if (still_fails(&failures[i]) && may_explain(basic, &failures[i]))
            names_add(&rules, failures[i].result->rule);
    for (size_t i = 0; i < count; i++)
        if (still_fails(&failures[i]) && !names_contain(&rules, failures[i].result->rule))
            names_add(&others, failures[i].result->rule);

    /* It is uncertain which rule is the defect's own, so as many stay as leave the list short. */
    const size_t kept =
        RULES_OF_SEPARATE_DEFECTS - MIN(others.list.count, RULES_OF_SEPARATE_DEFECTS - 1);
    for (size_t i = 0; i < count && rules.list.count > RULES_OF_SEPARATE_DEFECTS; i++)
        if (still_fails(&failures[i]) && may_explain(basic, &failures[i]) &&
            names_add(&rules, failures[i].result->rule) >= kept)
            block(failures[i].result, basic->result);
}

/* A suspicion accuses no rule. It stays a failure only under one that is broken for certain. */
static void block_suspicion(struct result *suspect, const struct failure_in_view *failures,
                            size_t count)
{
    const struct result *basic = NULL;

    for (size_t i = 0; i < count; i++) {
        const struct result *proved = failures[i].result;

        if (!still_fails(&failures[i]) || proved->trial.filing == FILED_ON_SUSPICION ||
            proved->trial.sign != suspect->trial.sign)
            continue;
        if (have_one_rule(proved, suspect) && suspect->case_rule == NULL)
            return;
        basic = basic ? basic : proved;
    }
    block(suspect, basic);
}

/* Room and storage are measured last, when all the calls of a run have held. */
static bool fails_in_mixed_calls(const struct result *result)
{
    return (result->trial.involved & INVOLVES_MIXED_USE) &&
           !is_of_rule(result, RULE_POOL_RECLAIM) && !is_of_rule(result, RULE_FREE_RETURNS_STORAGE);
}

/* The runs of mixed use differ in their threads, which are not to blame if a simpler run fails. */
static void block_mixed_use(const struct failure_in_view *failures, size_t count)
{
    const struct result *simplest = NULL;

    for (size_t i = 0; i < count; i++) {
        const struct result *result = failures[i].result;

        if (fails_in_mixed_calls(result) &&
            (!simplest || result->trial.involved < simplest->trial.involved))
            simplest = result;
    }
    for (size_t i = 0; simplest && i < count; i++)
        if (fails_in_mixed_calls(failures[i].result) &&
            !have_one_rule(failures[i].result, simplest))
            block(failures[i].result, simplest);
}

static void block_in_subject(struct subject_results *subject)
{
    AUTO_FREE struct failure_in_view *failures = xcalloc(subject->result_count, sizeof *failures);
    size_t count = 0;

    for (size_t i = 0; i < subject->result_count; i++) {
        struct result *result = &subject->results[i];

        if (result->verdict == VERDICT_FAIL && result->trial.sign != SIGN_NONE)
            failures[count++] = (struct failure_in_view){
                .result = result,
                .place = result->trial.sign >= SIGN_CRASH ? cause_place(subject, result) : NULL,
                .routine = routine_that_fails_alone(subject, result),
                .is_pervasive = is_pervasive(subject, result),
            };
    }
    qsort(failures, count, sizeof *failures, by_being_basic);
    block_mixed_use(failures, count);
    for (size_t i = 0; i < count; i++)
        for (size_t later = i + 1; later < count && still_fails(&failures[i]); later++)
            if (still_fails(&failures[later]) && explains(&failures[i], &failures[later]))
                block(failures[later].result, failures[i].result);
    for (size_t i = 0; i < count; i++)
        if (still_fails(&failures[i]) && failures[i].result->trial.filing == FILED_ON_SUSPICION)
            block_suspicion(failures[i].result, failures, count);
    for (size_t i = 0; i < count; i++)
        if (still_fails(&failures[i]) && failures[i].result->trial.filing != FILED_ON_SUSPICION)
            block_if_widespread(&failures[i], failures, count);
    for (size_t i = 0; i < count; i++) {
        free(failures[i].place);
        free(failures[i].routine);
    }
}

void results_block(struct results *results)
{
    for (size_t s = 0; s < results->subject_count && results->shard.count <= 1; s++)
        block_in_subject(&results->subjects[s]);
}
