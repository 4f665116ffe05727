#include "harness/program/sweep.h"

#include "harness/base/memory.h"
#include "harness/output/layout.h"
#include "harness/output/progress.h"
#include "harness/program/input.h"
#include "harness/program/run_summary.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A slow machine must not pass for a hang. */
enum { LIMIT_SECONDS = 5, LIMIT_FACTOR = 10 };

enum { JOBS_MAX = 256, LEAKS_NAMED = 4, CALLERS_NAMED = 3 };

struct site_call {
    struct summary_site *site;
    uint64_t call;
    bool persists;
};

/* A run that is under way. */
struct attempt {
    struct site_call point;
    size_t order;
    struct run_plan plan;
    struct execution execution;
};

struct sweeper {
    const struct program_sweep *sweep;
    struct subject_results *results;
    struct run_summary control; /* The run without a fault. */
    double timeout;
    size_t points_passed;
    size_t point_count;
    int interrupted_by;

    /* A ring. Runs are judged in the order of their start, so its size changes no result. */
    struct attempt *attempts;
    size_t jobs;
    size_t begun;
    size_t finished;
};

/*
 * A program that leaks anyway is blamed only for more of it. Nor is it blamed for keeping the
 * block that took the place of one that it would have kept.
 */
static char *describe_new_leaks(const struct sweeper *sweeper, const struct site_call *point,
                                const struct run_summary *summary)
{
    AUTO_STRINGS struct strings places = { 0 };
    struct text text = { 0 };

    for (size_t i = 0; i < summary->site_count && sweeper->control.leaks_known; i++) {
        const struct summary_site *site = &summary->sites[i];
        const struct summary_site *usual = run_summary_find_site(&sweeper->control, site->id);
        bool is_new = usual != NULL ? site->leaked > usual->leaked
                                    : site->leaked > 0 && point->site->leaked == 0;

        if (is_new)
            strings_add_new(&places, site->location.where);
    }
    if (places.count == 0)
        return NULL;
    text_add(&text, "the program leaked what it had allocated at ");
    layout_list(&text, &places, LEAKS_NAMED);
    return text_take(&text);
}

static void find_symptom(const struct sweeper *sweeper, const struct site_call *point,
                         const struct run_summary *summary, struct result *result)
{
    result->failure = summary->failure;
    for (size_t i = 0; i < summary->misuses.count && result->failure == FAILURE_NONE; i++) {
        if (!strings_contain(&sweeper->control.misuses, summary->misuses.items[i])) {
            result->failure = FAILURE_WRONG_RESULT;
            result->observed = format_string("a %s", summary->misuses.items[i]);
        }
    }
    if (result->failure == FAILURE_NONE) {
        result->observed = describe_new_leaks(sweeper, point, summary);
        result->failure = result->observed != NULL ? FAILURE_LEAK : FAILURE_NONE;
    }
    if (result->observed == NULL)
        result->observed = format_string("the program %s", summary->ending);
}

/* When many requests fail, a leak that one of them causes alone is still that one's. */
static const char *place_to_blame(const struct sweeper *sweeper, const struct site_call *point,
                                  const struct run_summary *summary, const struct result *result)
{
    if (result->failure != FAILURE_LEAK)
        return result->verdict == VERDICT_FAIL ? summary->last_failed : point->site->location.where;

    for (size_t i = 0; point->persists && i < sweeper->results->result_count; i++) {
        const struct result *earlier = &sweeper->results->results[i];

        if (earlier->failure == FAILURE_LEAK && strcmp(earlier->observed, result->observed) == 0)
            return earlier->where;
    }
    return point->site->location.where;
}

static void judge(const struct sweeper *sweeper, const struct site_call *point,
                  const struct run_summary *summary, struct result *result)
{
    if (summary->last_failed == NULL) {
        result->verdict = VERDICT_SKIP;
        result->reason = xstrdup("the program did not make this call again: its runs differ");
        return;
    }

    find_symptom(sweeper, point, summary, result);
    result->verdict = result->failure == FAILURE_NONE ? VERDICT_PASS : VERDICT_FAIL;
    result->where = xstrdup(place_to_blame(sweeper, point, summary, result));
    if (result->verdict == VERDICT_FAIL)
        result->output = xstrdup(summary->output);
}

/* By lines and not by the site's id, so that a baseline outlasts a rebuild. */
static char *name_case(const struct sweeper *sweeper, const struct site_call *point)
{
    const char *where = point->site->location.where;
    struct text name = { 0 };
    size_t same_line = 0;

    for (const struct summary_site *other = sweeper->control.sites; other < point->site; other++)
        same_line += other->may_fail && strcmp(other->location.where, where) == 0;
    text_add(&name, where);
    if (same_line > 0)
        text_printf(&name, "/stack-%zu", same_line + 1);
    text_printf(&name, "/%s-%" PRIu64, point->persists ? "from-call" : "call", point->call);
    return text_take(&name);
}

static struct result describe_attempt(const struct sweeper *sweeper, const struct attempt *attempt)
{
    const struct site_call *point = &attempt->point;
    const struct summary_site *site = point->site;
    struct text given = { 0 };

    text_printf(&given, "%s at ", site->request);
    for (size_t i = 0; i < site->location.stack.count && i <= CALLERS_NAMED; i++)
        text_printf(&given, "%s%s", i > 0 ? ", called from " : "", site->location.stack.items[i]);
    return (struct result){
        .case_name = name_case(sweeper, point),
        .rule = xstrdup(rule_of(RULE_PROGRAM_SURVIVES_FAILURE)->id),
        .strength = STRENGTH_ROBUST,
        .given = text_take(&given),
        .fault =
            format_string("call %" PRIu64 " of %" PRIu64 " from there returned NULL%s", point->call,
                          site->calls, point->persists ? ", as did every request after it" : ""),
        .expected =
            xstrdup("the program goes on or exits, with no crash, hang, bad free or new leak"),
        .replay = plan_replay(&attempt->plan),
        .order = attempt->order,
    };
}

/* Waiting out a second hang at one site would take long and tell nothing. */
static bool is_worth_trying(const struct sweeper *sweeper, const struct site_call *point)
{
    return sweeper->interrupted_by == 0 && !point->site->has_hung;
}

static void begin_attempt(struct sweeper *sweeper, const struct site_call *point)
{
    struct attempt *attempt = &sweeper->attempts[sweeper->begun++ % sweeper->jobs];
    AUTO_FREE char *fault = format_string(SITE_POINT_PREFIX "%012" PRIx64 ":%" PRIu64 "%s",
                                          point->site->id, point->call, point->persists ? "+" : "");
    char *error = NULL;

    *attempt = (struct attempt){ .point = *point,
                                 .order = sweeper->points_passed,
                                 .plan = sweeper->sweep->plan };
    if (!plan_add_fault(&attempt->plan, fault, &error))
        give_up(EXIT_HARNESS_BROKE, "%s", error);
    attempt->execution = execution_try(&attempt->plan, sweeper->timeout);
}

static void finish_oldest_attempt(struct sweeper *sweeper)
{
    struct attempt *attempt = &sweeper->attempts[sweeper->finished++ % sweeper->jobs];
    const struct site_call *point = &attempt->point;
    bool is_wanted = is_worth_trying(sweeper, point);

    if (!is_wanted)
        supervisor_cancel(&attempt->execution.supervisor);

    struct run_summary summary = run_summary_finish(&attempt->execution, &sweeper->control);
    if (is_wanted && summary.interrupted_by == 0) {
        struct result result = describe_attempt(sweeper, attempt);

        judge(sweeper, point, &summary, &result);
        point->site->has_hung |= result.failure == FAILURE_HANG;
        results_add(sweeper->results, &result);
    } else if (sweeper->interrupted_by == 0) {
        sweeper->interrupted_by = summary.interrupted_by;
    }
    run_summary_free(&summary);
    plan_free(&attempt->plan);
}

static void try_if_ours(struct sweeper *sweeper, const struct site_call *point)
{
    struct shard shard = sweeper->sweep->shard;

    progress_show("run %zu of %zu", sweeper->points_passed + 1, sweeper->point_count);
    if (shard_includes(shard, sweeper->points_passed) && is_worth_trying(sweeper, point))
        begin_attempt(sweeper, point);
    if (sweeper->begun - sweeper->finished == sweeper->jobs)
        finish_oldest_attempt(sweeper);
    sweeper->points_passed++;
}

static void count_point(struct sweeper *sweeper, const struct site_call *point)
{
    (void)point;
    sweeper->point_count++;
}

/*
 * The last call of a stack finds what the first cannot: a loop that drops its earlier blocks.
 * Lasting failures find the fallback that is not checked. The simplest runs come first.
 */
static void each_point(struct sweeper *sweeper,
                       void (*visit)(struct sweeper *, const struct site_call *))
{
    enum { FIRST_CALLS, LATER_CALLS, LASTING, ROUNDS };

    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < sweeper->control.site_count; i++) {
            struct summary_site *site = &sweeper->control.sites[i];
            bool is_later = round == LATER_CALLS;
            uint64_t first = !is_later                                       ? 1
                             : sweeper->sweep->every_call || site->calls < 2 ? 2
                                                                             : site->calls;
            uint64_t last = is_later ? site->calls : 1;

            for (uint64_t call = first;
                 site->may_fail && call <= last && sweeper->interrupted_by == 0; call++)
                visit(sweeper, &(struct site_call){ site, call, round == LASTING });
        }
    }
}

static char *why_unjudged(const struct sweeper *sweeper)
{
    const struct run_summary *control = &sweeper->control;

    if (control->unseen != NULL)
        return xstrdup(control->unseen);
    if (control->failure != FAILURE_NONE)
        return format_string("even without a fault, the program %s", control->ending);
    if (sweeper->point_count > 0)
        return NULL;
    return format_string(
        "the program %s and made no request to OpenMP or memkind whose result it "
        "could check%s",
        control->ending,
        sweeper->sweep->plan.run.follows_malloc ? "" : "; --with-malloc adds its calls of malloc");
}

static struct run_summary run_control(const struct program_sweep *sweep)
{
    struct input_recording input = input_record();
    struct execution execution = execution_try(&sweep->plan, sweep->timeout);
    struct run_summary control = run_summary_finish(&execution, NULL);

    input_stop_recording(input);
    return control;
}

int program_sweep_run(const struct program_sweep *sweep, struct subject_results *results)
{
    size_t jobs = sweep->jobs == 0 ? 1 : sweep->jobs < JOBS_MAX ? sweep->jobs : JOBS_MAX;
    struct sweeper sweeper = { .sweep = sweep,
                               .results = results,
                               .control = run_control(sweep),
                               .attempts = xcalloc(jobs, sizeof(*sweeper.attempts)),
                               .jobs = jobs };
    double usual_limit = LIMIT_SECONDS + LIMIT_FACTOR * sweeper.control.seconds * (double)jobs;

    sweeper.interrupted_by = sweeper.control.interrupted_by;
    sweeper.timeout = sweep->timeout > 0 ? sweep->timeout : round(usual_limit);
    each_point(&sweeper, count_point);
    if (sweeper.interrupted_by == 0)
        results->unjudged = why_unjudged(&sweeper);
    if (results->unjudged == NULL)
        each_point(&sweeper, try_if_ours);
    while (sweeper.finished < sweeper.begun)
        finish_oldest_attempt(&sweeper);

    free(sweeper.attempts);
    run_summary_free(&sweeper.control);
    return sweeper.interrupted_by;
}
