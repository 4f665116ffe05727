/* The state of the trial under way, and the journal that records it. */
#include "harness/case/job/trial.h"

#include "harness/job/debugger.h"
#include "harness/shared/random.h"

#include <string.h>

struct trial trial;

static unsigned result_position;

enum routine case_routine(void)
{
    return trial.journal->assignment.routine;
}

bool case_under_valgrind(void)
{
    return trial.job->under_valgrind;
}

bool case_is_varied(void)
{
    return trial.variation->needs != 0;
}

bool case_may_exhaust_hbw(void)
{
    return trial.journal->assignment.options.exhaust_hbw;
}

enum spec_level case_level(void)
{
    return trial.api->level;
}

uint64_t case_seed(void)
{
    return random_mix(trial.journal->assignment.options.seed) + trial.journal->trial;
}

void case_is_at(const char *file, unsigned line)
{
    static const char *known_file;

    if (file != known_file)
        SET_TEXT(trial.journal->file, "%s", file);
    known_file = file;
    trial.journal->line = line;
}

void case_given(const char *format, ...)
{
    SET_TEXT_FROM_ARGUMENTS(trial.journal->given, format);
}

void case_note(const char *format, ...)
{
    char *notes = trial.journal->notes;
    const size_t length = strnlen(notes, sizeof trial.journal->notes - 1);
    char note[256];

    SET_TEXT_FROM_ARGUMENTS(note, format);
    if (!strstr(notes, note))
        snprintf(notes + length, sizeof trial.journal->notes - length, "%s%s", length ? "; " : "",
                 note);
    record_held();
}

unsigned case_begin_unlogged(void)
{
    return trial.journal->step_count;
}

void case_end_unlogged(unsigned mark)
{
    if (!trial.journal->assignment.keeps_every_step && !trial.logs_every_step)
        trial.journal->step_count = mark;
}

unsigned case_begin_control(enum rule_id rule, const char *reason)
{
    SET_TEXT(trial.journal->control, "%s: see %s", reason, rule_of(rule)->id);
    trial.journal->control_rule = rule;
    return case_begin_unlogged();
}

void case_end_control(unsigned mark)
{
    trial.journal->control[0] = '\0';
    case_end_unlogged(mark);
}

static unsigned involvement_of(const struct journal_step *step)
{
    const unsigned refusal =
        step->fault.pattern[0] || step->size >= ADDRESS_SPACE ? INVOLVES_REFUSAL : 0;

    switch (step->kind) {
    case STEP_CREATE:
        return INVOLVES_CREATION | refusal;
    case STEP_TRAIT:
        return step->trait.key == KEY_FB_DATA ? INVOLVES_FALLBACK : 0;
    case STEP_REQUEST:
        return (step->routine == ROUTINE_REALLOC ? INVOLVES_RESIZING : 0) | refusal;
    case STEP_TEAM:
        return INVOLVES_TEAM;
    default:
        return 0;
    }
}

void record_step(const struct journal_step *step)
{
    struct journal *journal = trial.journal;

    journal->involved |= involvement_of(step);
    if (journal->step_count < STEPS_MAX)
        journal->steps[journal->step_count] = *step;
    journal->step_count++;
    trial.steps_taken++;
}

void record_result(bool served)
{
    struct journal *journal = trial.journal;

    result_position = journal->step_count;
    if (result_position <= STEPS_MAX)
        journal->steps[result_position - 1].served = served;
}

void record_rewind_to_result(void)
{
    trial.journal->step_count = result_position;
}

const struct omp_api *case_calling(const char *format, ...)
{
    struct journal *journal = trial.journal;

    SET_TEXT_FROM_ARGUMENTS(journal->calling, format);
    journal->call = (struct journal_step){ .kind = STEP_OTHER };
    journal->steps_imply_call = false;
    journal->activity = ACTIVITY_CALLING;
    job_before_call(++journal->calls);
    return trial.api;
}

void case_returned(void)
{
    trial.journal->activity = ACTIVITY_OURS;
}

void record_expectation(const struct journal_step *check, const struct journal_step *call)
{
    trial.journal->check = *check;
    if (call)
        trial.journal->call = *call;
}

void record_held(void)
{
    trial.journal->check.kind = STEP_OTHER;
    if (!trial.journal->control[0])
        cunit_assert(true);
}

/* The journal is complete before CUnit hears of it, since the subject may have spoilt the heap. */
void record_failure(const char *claim, const char *why, const char *observed, ...)
{
    SET_TEXT_FROM_ARGUMENTS(trial.journal->observed, observed);
    SET_TEXT(trial.journal->expectation, "%s", claim);
    SET_TEXT(trial.journal->why, "%s", why ? why : "");
    trial.journal->outcome = OUTCOME_FAILED;
    cunit_assert(false);
    job_finish();
}

void case_expect(bool holds, const char *expected, const char *observed, ...)
{
    if (!holds) {
        char text[sizeof trial.journal->observed];

        SET_TEXT_FROM_ARGUMENTS(text, observed);
        record_failure(expected, NULL, "%s", text);
    }
    record_held();
}

bool record_is_watching(enum watch watch)
{
    return trial.journal->assignment.watching & watch;
}

void record_watch(enum watch watch, enum rule_id rule)
{
    const bool is_own = (trial.test->also_expects & watch) &&
                        (watch != WATCH_GROWTH || rule_of(trial.test->rule)->is_about_releasing);

    trial.journal->watched = watch;
    trial.journal->watch = is_own ? 0 : watch;
    trial.journal->rule = rule;
}

void record_our_mistake(const char *mistake)
{
    SET_TEXT(trial.journal->reason, "%s", mistake);
    trial.journal->outcome = OUTCOME_BROKEN;
    job_finish();
}
