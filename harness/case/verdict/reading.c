#include "harness/case/verdict/reading.h"

#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/case/verdict/describe.h"
#include "harness/launch/stack_text.h"

#include <string.h>

enum { LOG_LINES = 30 };

#define TERMINATE(field) ((field)[sizeof(field) - 1] = '\0')

static bool is_sound(const struct journal_step *step)
{
    const struct omp_trait *trait = &step->trait;

    return (unsigned)step->kind < STEP_KIND_COUNT && (unsigned)step->routine < ROUTINE_COUNT &&
           (unsigned)step->space < CONSTANT_COUNT && step->block <= NO_BLOCK &&
           step->other_block <= NO_BLOCK && step->allocator < ALLOCATOR_IDS &&
           step->other_allocator < ALLOCATOR_IDS && (unsigned)trait->form < TRAIT_FORM_COUNT &&
           (unsigned)trait->key < CONSTANT_COUNT &&
           step->fault.pattern[sizeof step->fault.pattern - 1] == '\0' &&
           (trait->form == TRAIT_NUMBER || trait->value < ALLOCATOR_IDS);
}

struct journal *journal_read(const void *area, const struct case_assignment *assignment)
{
    const struct journal *shared = area;
    const size_t count = shared->step_count < STEPS_MAX ? shared->step_count : STEPS_MAX;
    struct journal *journal = xreallocarray(NULL, 1, sizeof *journal);
    bool sound;

    memcpy(journal, shared, offsetof(struct journal, steps) + count * sizeof(struct journal_step));
    sound = journal->magic == JOURNAL_MAGIC && (unsigned)journal->outcome < OUTCOME_COUNT &&
            (unsigned)journal->activity < ACTIVITY_COUNT &&
            (unsigned)journal->failure <= FAILURE_LEAK &&
            journal->trial >= assignment->first_trial && journal->next_trial > journal->trial &&
            is_sound(&journal->call) && is_sound(&journal->check);
    for (size_t i = 0; sound && i < count; i++)
        sound = is_sound(&journal->steps[i]);
    if (!sound) {
        free(journal);
        return NULL;
    }
    TERMINATE(journal->file);
    TERMINATE(journal->calling);
    TERMINATE(journal->given);
    TERMINATE(journal->fault);
    TERMINATE(journal->expectation);
    TERMINATE(journal->why);
    TERMINATE(journal->observed);
    TERMINATE(journal->reason);
    TERMINATE(journal->control);
    TERMINATE(journal->undecided);
    TERMINATE(journal->notes);
    return journal;
}

struct journal *journal_of_failed_start(const struct test_case *test, unsigned trial)
{
    struct journal *journal = xcalloc(1, sizeof *journal);

    journal->trial = trial;
    journal->next_trial = NO_TRIAL;
    journal->activity = ACTIVITY_CALLING;
    journal->steps_imply_call = true;
    journal->line = test->line;
    SET_TEXT(journal->file, "%s", test->file);
    SET_TEXT(journal->calling, "the subject's start-up");
    journal->steps[journal->step_count++] =
        (struct journal_step){ .kind = STEP_GET_DEFAULT, .allocator = FIRST_CREATED_ID };
    return journal;
}

bool journal_blames_subject(const struct journal *journal, const struct job_end *end)
{
    return journal->outcome == OUTCOME_UNDER_WAY && end->how != JOB_RETURNED &&
           (journal->activity == ACTIVITY_CALLING || journal->activity == ACTIVITY_TOUCHING);
}

bool journal_died_as_expected(const struct journal *journal, const struct job_end *end)
{
    return journal_blames_subject(journal, end) && end->how != JOB_TIMED_OUT &&
           !job_met_sanitizer(end) && journal->check.kind == EXPECT_STEP_ABORTS;
}

bool journal_shows_failure(const struct journal *journal, const struct job_end *end)
{
    return journal->outcome == OUTCOME_FAILED ||
           (journal_blames_subject(journal, end) && !journal_died_as_expected(journal, end));
}

static char *call_of(const struct journal *journal)
{
    return xstrdup(journal->call.kind == STEP_OTHER ? journal->calling
                                                    : describe_call(&journal->call, 0).text);
}

static void explain_expectation(const struct journal *journal, const char *call,
                                struct result *result)
{
    const enum step_kind kind = journal->check.kind;
    struct text expected = { 0 };

    result->failure = journal->failure == FAILURE_LEAK ? FAILURE_LEAK : FAILURE_WRONG_RESULT;
    if (kind != STEP_OTHER && kind != EXPECT_STEP_STEADY)
        text_printf(&expected, "%s ", call);
    text_add(&expected, journal->expectation);
    if (journal->why[0]) {
        result->claim_length = expected.length;
        text_printf(&expected, ", because %s", journal->why);
    }
    result->expected = text_take(&expected);
    result->observed = xstrdup(journal->observed);
}

static void explain_death(const struct journal *journal, const struct job_end *end,
                          const char *call, struct result *result)
{
    AUTO_FREE char *ending = end->worker_died ? xstrdup("died") : job_end_describe(end);

    result->failure = end->how == JOB_TIMED_OUT ? FAILURE_HANG : FAILURE_CRASH;
    if (journal->activity == ACTIVITY_TOUCHING) {
        result->expected = format_string("the block from %s can be used", call);
        result->observed = format_string("the process %s on touching it", ending);
    } else {
        result->expected = format_string(
            "%s %s", call,
            journal->check.kind == EXPECT_STEP_ABORTS ? "ends the program" : "returns");
        result->observed = format_string("the process %s in %s", ending, call);
        result->stack = stack_describe(end->stack);
    }
}

static void explain_loss(const struct job_end *end, struct result *result)
{
    result->failure = FAILURE_LEAK;
    result->expected =
        xstrdup("Valgrind finds no block lost, or none more when the steps are repeated");
    result->observed = format_string("%s lost, which is more than without the repetition",
                                     size_text(end->memcheck_leaked_bytes).text);
}

/* The first finding is the one that matters: the others often follow from it. */
static char *start_of_log(const char *log)
{
    const char *end = log;

    for (int lines = 0; *end && lines < LOG_LINES; end++)
        lines += *end == '\n';
    return xstrndup(log, (size_t)(end - log));
}

static char *unless_empty(const char *string)
{
    return string && string[0] ? xstrdup(string) : NULL;
}

void journal_explain(const struct journal *journal, const struct job_end *end,
                     const struct variable_value *variable, struct result *result)
{
    AUTO_FREE char *call = call_of(journal);
    AUTO_TEXT struct text given = { 0 };

    result->verdict = VERDICT_FAIL;
    result->where = format_string("%s:%u", journal->file, journal->line);
    result->output =
        end->memcheck_log[0] ? start_of_log(end->memcheck_log) : unless_empty(end->output);
    if (variable && !variable->is_unset)
        text_printf(&given, "OMP_ALLOCATOR=\"%s\"%s", variable->text, variable->other ? " " : "");
    if (variable && variable->other)
        text_add(&given, variable->other);

    if (journal->outcome == OUTCOME_FAILED)
        explain_expectation(journal, call, result);
    else if (journal->outcome == OUTCOME_UNDER_WAY)
        explain_death(journal, end, call, result);
    else
        explain_loss(end, result);

    /* Valgrind speaks of the whole process, and the journal only of its last trial. */
    if (journal->outcome != OUTCOME_DONE) {
        describe_set_up(&given, journal);
        result->earlier = describe_earlier_calls(journal);
        result->fault = unless_empty(journal->fault);
    }
    result->given = unless_empty(text_string(&given));
}

static enum sign sign_of(const struct journal *journal, enum failure failure,
                         const struct rule *own_rule)
{
    static const enum sign of_check[STEP_KIND_COUNT] = {
        [EXPECT_STEP_SERVED] = SIGN_NULL,       [EXPECT_STEP_REFUSED] = SIGN_NO_NULL,
        [EXPECT_STEP_ABORTS] = SIGN_SURVIVAL,   [EXPECT_STEP_DEFAULT] = SIGN_HANDLE,
        [EXPECT_STEP_ALIGNED] = SIGN_ALIGNMENT, [EXPECT_STEP_INTACT] = SIGN_DAMAGE,
        [EXPECT_STEP_ZEROED] = SIGN_NONZERO,    [EXPECT_STEP_BACKED] = SIGN_DAMAGE,
        [EXPECT_STEP_APART] = SIGN_DAMAGE,
    };

    if (failure == FAILURE_LEAK || failure == FAILURE_HANG)
        return failure == FAILURE_LEAK ? SIGN_LEAK : SIGN_HANG;
    if (failure == FAILURE_CRASH)
        return journal->activity == ACTIVITY_TOUCHING ? SIGN_DAMAGE : SIGN_CRASH;
    if ((journal->involved & INVOLVES_BULK) && journal->rule == RULE_NONE &&
        own_rule == rule_of(RULE_ALLOC_DISJOINT))
        return SIGN_DAMAGE;
    if ((journal->involved & INVOLVES_BULK) &&
        (journal->rule == RULE_ALIGNMENT_TRAIT || journal->rule == RULE_ALIGNED_ARGUMENT ||
         journal->rule == RULE_REALLOC_ALIGNMENT))
        return SIGN_ALIGNMENT;
    if (journal->watched == WATCH_RELEASE)
        return SIGN_BAD_RELEASE;
    return of_check[journal->check.kind] ? of_check[journal->check.kind] : SIGN_OTHER;
}

struct trial_facts journal_facts(const struct journal *journal, const struct result *result,
                                 const struct rule *own_rule)
{
    const bool is_own = strcmp(result->rule, own_rule->id) == 0;

    return (struct trial_facts){
        .sign = sign_of(journal, result->failure, own_rule),
        .involved = journal->involved,
        .variation = journal->variation,
        .filing = !is_own                              ? FILED_ELSEWHERE
                  : rule_of(journal->rule) == own_rule ? FILED_AT_HOME
                                                       : FILED_AS_OWN,
        .steps = journal->step_count,
    };
}
