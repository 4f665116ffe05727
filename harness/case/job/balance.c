/* The end of every trial: all is given back, and nothing may be missing then. */
#include "harness/case/job/trial.h"

#include "harness/base/number.h"
#include "harness/job/backend.h"
#include "harness/job/growth.h"

/*
 * How many steps a trial may spend on telling a leak from a cache. One that gets no answer leaves
 * the question to the cases on leaks. Valgrind has a leak check of its own.
 */
enum { USUAL_STEPS = 60000, LEAK_CASE_STEPS = 2000000, VALGRIND_STEPS = 200 };
#define LARGEST_POOL_TO_CHECK (256 * KIB)

void case_balance_over(unsigned rounds)
{
    trial.balance_rounds = rounds;
}

static bool serves(struct allocator *allocator, size_t size)
{
    struct block *block = case_request_by(allocator, alloc_request(size));

    case_release(block);
    return block;
}

static void check_room(struct allocator *allocator)
{
    const size_t pool = traits_value(&allocator->traits, KEY_POOL_SIZE, SIZE_MAX);
    const struct omp_request call = alloc_request(pool / 4 * 3);
    const unsigned mark = case_begin_unlogged();
    struct allocator *twin;

    if (pool < KIB || pool > LARGEST_POOL_TO_CHECK ||
        traits_value(&allocator->traits, KEY_FALLBACK, VALUE_DEFAULT_MEM_FB) != VALUE_NULL_FB)
        return;
    if (!serves(allocator, call.size) && !control_finds_reserve(allocator) &&
        (twin = case_try_create(allocator->space, allocator->traits, 0))) {
        const bool fits = serves(twin, call.size);

        case_destroy(twin);
        if (fits) {
            record_watch(WATCH_ROOM,
                         trial.system_refused ? RULE_POOL_FAILURE_NO_CHARGE : RULE_POOL_RECLAIM);
            case_release(
                case_expect_served(case_request_by(allocator, call),
                                   "all its blocks are freed, and an equal new pool serves that"));
            trial.journal->watch = trial.journal->watched = 0;
            trial.journal->rule = RULE_NONE;
        }
    }
    case_end_unlogged(mark);
}

static void check_releases(void)
{
    char release[sizeof trial.journal->observed];

    if (!record_is_watching(WATCH_RELEASE) ||
        !backend_bad_release(trial.job->shim, release, sizeof release))
        return;
    record_watch(WATCH_RELEASE, RULE_FREE_SAME_KIND);
    case_expect(false, "each block goes back once, to the back end and the kind that served it",
                "%s", release);
}

/* Frees and destroys what the trial left, checking each pool's room if it came to its end. */
static void clear_up(bool completed)
{
    struct allocator *allocator;

    case_release_all();
    while ((allocator = allocators_newest())) {
        if (completed && record_is_watching(WATCH_ROOM))
            check_room(allocator);
        case_destroy(allocator);
    }
    allocators_restore_default();
    allocators_forget();
    check_releases();
}

static void run_body(void)
{
    if (trial.variation->needs & VARY_POSIX)
        case_given("thread 1 is a POSIX thread, where the C program has one of a team");
    variation_check_controls();
    trial.test->run((struct case_row){ trial.test, trial.row });
    case_fault_fired();
}

/* Runs the body once and clears up after it. False if it could not be judged. */
static bool run_round(void)
{
    struct journal *journal = trial.journal;

    journal->given[0] = journal->fault[0] = '\0';
    trial.system_refused = false;

    const bool completed = trial_attempt(run_body);
    clear_up(completed);
    journal->has_history = true;
    return completed;
}

static _Noreturn void report_leak(size_t bytes_per_round)
{
    const bool is_of_blocks = trial.obtained_blocks && (trial.test->rule != RULE_DESTROY_RELEASES ||
                                                        control_finds_leaking_blocks());

    record_watch(WATCH_GROWTH, is_of_blocks ? RULE_FREE_RETURNS_STORAGE : RULE_DESTROY_RELEASES);
    trial.journal->failure = FAILURE_LEAK;
    record_expectation(
        &(struct journal_step){ .kind = EXPECT_STEP_STEADY, .size = bytes_per_round }, NULL);
    record_failure("what the subject holds stops growing when the same steps are repeated",
                   "each round frees and destroys all that it made",
                   "it grows without end, by about %s a round", size_text(bytes_per_round).text);
}

struct repetition {
    unsigned first_step;
    uint64_t last_step;
    bool was_skipped;
};

/* A leak may be in any step, so the journal keeps all of one round. */
static bool repeat_round(size_t index, void *context)
{
    struct repetition *repetition = context;

    if (index == 0 && trial.steps_taken >= repetition->last_step)
        return false;
    case_end_unlogged(repetition->first_step);
    trial.logs_every_step = true;
    repetition->was_skipped = !run_round();
    trial.logs_every_step = false;
    return !repetition->was_skipped;
}

static void check_growth(unsigned first_step)
{
    const bool is_about_leaks = trial.test->also_expects & WATCH_GROWTH;
    const uint64_t allowance = is_about_leaks          ? LEAK_CASE_STEPS
                               : case_under_valgrind() ? VALGRIND_STEPS
                                                       : USUAL_STEPS;
    struct repetition repetition = { first_step, trial.steps_taken + allowance, false };
    const struct cache cache = trial.journal->assignment.options.leak_is_known
                                   ? NO_CACHE
                                   : cache_allowed(trial.api, CACHE_IN_A_CASE);
    const struct growth growth =
        growth_measure(trial.job, &(struct growth_rounds){ repeat_round, &repetition,
                                                           trial.balance_rounds, cache });

    if (growth.kind == GROWTH_LEAKING)
        report_leak(growth.bytes_per_round);
    if (growth.kind != GROWTH_UNDECIDED || !is_about_leaks)
        return;
    if (repetition.was_skipped)
        SET_TEXT(trial.journal->undecided, "%s", trial_skip_reason());
    else
        SET_TEXT(trial.journal->undecided, GROWTH_UNDECIDED_TEXT, growth.rounds);
}

bool balance_run_trial(void)
{
    struct repetition extra = { trial.journal->step_count, UINT64_MAX, false };
    const size_t held_before = backend_holdings(trial.job->shim).bytes;

    trial.balance_rounds = 1;
    trial.holdings_unsteady = trial.obtained_blocks = false;
    if (!run_round())
        return false;
    trial.journal->obtained_blocks |= trial.obtained_blocks;
    for (unsigned i = 0; i < trial.journal->assignment.extra_rounds && !trial.holdings_unsteady;
         i++) {
        if (!repeat_round(i, &extra))
            break;
        trial.journal->was_repeated = true;
    }

    /* Only the cases on leaks have the time to fill a quarantine. */
    const bool may_have_grown =
        (trial.balance_rounds > 1 || backend_holdings(trial.job->shim).bytes > held_before) &&
        (!trial.api->keeps_a_quarantine || (trial.test->also_expects & WATCH_GROWTH));
    if (may_have_grown && record_is_watching(WATCH_GROWTH) && !trial.holdings_unsteady &&
        !trial.test->variable && !trial.test->exhausts_hbw)
        check_growth(extra.first_step);
    if (trial.test->also_expects & (WATCH_GROWTH | WATCH_RELEASE))
        record_held();
    return true;
}
