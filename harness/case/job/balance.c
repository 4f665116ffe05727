/* The end of every trial: all is given back, and nothing may be missing then. */
#include "harness/case/job/trial.h"

#include "harness/base/number.h"

#include <sys/resource.h>

/*
 * A cache stops growing, however large it is, so growth counts as a leak only past these amounts.
 * A trial that is too slow to get there leaves the question to the cases on leaks.
 */
enum { LEAK_BLOCKS = 2048, LEAK_ROUNDS = 15, USUAL_STEPS = 60000, CLAIMED_STEPS = 2000000 };
enum { VALGRIND_STEPS = 200 }; /* It has a leak check of its own. */
enum { LARGE_BLOCK_ROUNDS = 256 };
#define LEAK_BYTES (192 * MIB)

#define LARGEST_POOL_TO_CHECK (256 * KIB)

void case_balance_over(unsigned rounds)
{
    trial.balance_rounds = rounds;
}

static bool serves(struct allocator *allocator, size_t size)
{
    const struct omp_request call = { .routine = ROUTINE_ALLOC, .size = size };
    struct block *block = case_request_by(allocator, call);

    case_release(block);
    return block;
}

static void check_room(struct allocator *allocator)
{
    const struct omp_trait *pool = traits_find(&allocator->traits, KEY_POOL_SIZE);
    const struct omp_trait *fallback = traits_find(&allocator->traits, KEY_FALLBACK);
    const unsigned mark = case_begin_unlogged();
    struct omp_request call = { .routine = ROUTINE_ALLOC };
    struct allocator *twin;

    if (!pool || pool->form != TRAIT_NUMBER || pool->value < KIB ||
        pool->value > LARGEST_POOL_TO_CHECK || !fallback || fallback->value != VALUE_NULL_FB)
        return;
    call.size = pool->value / 4 * 3;
    if (!serves(allocator, call.size) &&
        (twin = case_try_create(allocator->space, allocator->traits, 0))) {
        const bool fits = serves(twin, call.size);

        case_destroy(twin);
        if (fits) {
            record_watch(WATCH_ROOM,
                         trial.system_refused ? "pool.failure-no-charge" : "pool.reclaim");
            case_release(
                case_expect_served(case_request_by(allocator, call),
                                   "all its blocks are freed, and a new twin serves that"));
            trial.journal->watch = 0;
        }
    }
    case_end_unlogged(mark);
}

static void check_releases(void)
{
    static const char *const names[] = {
        [MISUSE_DOUBLE_FREE] = "a block was released twice",
        [MISUSE_UNKNOWN_POINTER] = "a pointer that the back end never gave was released",
        [MISUSE_WRONG_KIND] = "a block was released to another kind than it came from",
    };
    struct misuse misuse;

    if (!record_is_watching(WATCH_RELEASE) || trial.job->shim->misuses(&misuse) == 0)
        return;
    record_watch(WATCH_RELEASE, "free.same-kind");
    case_expect(false, "each block goes back once, to the back end and the kind that served it",
                "%s (obtained as %s, released as %s)", names[misuse.kind],
                misuse.obtained_as ? misuse.obtained_as : "unknown",
                misuse.released_as ? misuse.released_as : "unknown");
}

void balance_clear_up(bool completed)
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

static struct holdings all_holdings(void)
{
    struct holdings all = { 0 };

    for (enum backend backend = 0; backend < BACKEND_COUNT; backend++) {
        const struct holdings held = trial.job->shim->holdings(backend);

        all.blocks += held.blocks;
        all.bytes += held.bytes;
    }
    return all;
}

static _Noreturn void report_leak(size_t bytes_per_round)
{
    record_watch(WATCH_GROWTH, trial.obtained_blocks ? "free.returns-storage" : "destroy.releases");
    trial.journal->failure = FAILURE_LEAK;
    record_expectation(
        &(struct journal_step){ .kind = EXPECT_STEP_STEADY, .size = bytes_per_round }, NULL);
    record_failure("what the subject holds stops growing when the same steps are repeated",
                   "each round frees and destroys all that it made",
                   "it grows without end, by about %s a round", size_text(bytes_per_round).text);
}

static bool run_rounds(unsigned rounds, unsigned first_step)
{
    for (unsigned round = 0; round < rounds; round++) {
        case_end_unlogged(first_step);
        trial.keeps_asides = true;

        const bool completed = trial_run_round();

        trial.keeps_asides = false;
        if (!completed)
            return false;
    }
    return true;
}

/*
 * A cache may be bounded by its number of blocks and not by their size, so many bytes count only
 * after many rounds; or sooner, if they are real pages that the machine could run out of.
 */
static bool exceeds_any_cache(struct holdings start, struct holdings now, unsigned rounds)
{
    struct rusage usage;

    if (now.blocks >= start.blocks + LEAK_BLOCKS / 2)
        return true;
    return now.bytes >= start.bytes + LEAK_BYTES / 2 &&
           (rounds >= LARGE_BLOCK_ROUNDS ||
            (getrusage(RUSAGE_SELF, &usage) == 0 && (size_t)usage.ru_maxrss * KIB > LEAK_BYTES));
}

/* Ever longer stretches of rounds, until one of them adds nothing. */
static void follow_growth(unsigned first_step)
{
    const uint64_t allowance = trial.test->also_expects & WATCH_GROWTH ? CLAIMED_STEPS
                               : case_under_valgrind()                 ? VALGRIND_STEPS
                                                                       : USUAL_STEPS;
    const uint64_t last_step = trial.steps_taken + allowance;
    const struct holdings start = all_holdings();
    struct holdings before = start;

    for (unsigned rounds = trial.balance_rounds; trial.steps_taken < last_step; rounds *= 2) {
        if (!run_rounds(rounds, first_step))
            return;

        const struct holdings now = all_holdings();

        if (now.bytes <= before.bytes)
            return;
        if (rounds > LEAK_ROUNDS / 2 && exceeds_any_cache(start, before, rounds) &&
            now.bytes - before.bytes >= (before.bytes - start.bytes) / 4 * 3)
            report_leak((now.bytes - before.bytes + rounds - 1) / rounds);
        before = now;
    }
}

bool balance_run_trial(void)
{
    const unsigned first_step = trial.journal->step_count;
    const struct holdings before = all_holdings();

    trial.balance_rounds = 1;
    trial.holdings_unsteady = trial.obtained_blocks = false;
    if (!trial_run_round())
        return false;
    trial.journal->obtained_blocks |= trial.obtained_blocks;
    if (!trial.holdings_unsteady)
        run_rounds(trial.journal->assignment.extra_rounds, first_step);
    if (record_is_watching(WATCH_GROWTH) && !trial.holdings_unsteady && !trial.test->variable &&
        !trial.test->exhausts_hbw &&
        (trial.balance_rounds > 1 || all_holdings().bytes > before.bytes))
        follow_growth(first_step);
    if (trial.test->also_expects & (WATCH_GROWTH | WATCH_RELEASE))
        record_held();
    return true;
}
