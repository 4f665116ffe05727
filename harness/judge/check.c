/* Chooses cases, and runs them on each subject or lists them. */
#include "harness/base/escape.h"
#include "harness/base/in_guest.h"
#include "harness/base/memory.h"
#include "harness/base/spelling.h"
#include "harness/case/compiled/compiled.h"
#include "harness/case/definition.h"
#include "harness/judge/judge.h"
#include "harness/judge/verdict.h"
#include "harness/output/progress.h"

enum { LEAKS_TO_PROVE = 24, THOROUGH_SCENARIOS = 20000, ORDERS_OF_A_PART = 1 << 24 };

struct check_run {
    const struct check_options *options;
    const struct compiled_suite *compiled;
    size_t chosen; /* Cases so far, over all subjects and shards. */
};

struct progress {
    const char *subject;
    size_t total;
    size_t done;
    size_t failed;
    size_t leaks;
};

/* One case, over its repeats. */
struct chosen_case {
    struct progress *progress;
    const struct planned_case *planned;
    size_t order;
    unsigned runs;
    unsigned failures;
    struct result worst;
};

static void note_result(struct result *result, void *context)
{
    struct chosen_case *chosen = context;
    struct progress *progress = chosen->progress;

    chosen->failures += result->verdict == VERDICT_FAIL;
    progress->failed += result->verdict == VERDICT_FAIL;
    progress->leaks += result->failure == FAILURE_LEAK;
    progress_show("%zu of %zu cases, %zu failed: %s", ++progress->done, progress->total,
                  progress->failed, progress->subject);

    if (chosen->runs++ == 0 || verdict_is_worse(result->verdict, chosen->worst.verdict)) {
        result_free(&chosen->worst);
        chosen->worst = *result;
    } else {
        result_free(result);
    }
}

static char *replay_command(const struct subject_run *run, const struct chosen_case *chosen,
                            bool thorough)
{
    struct text replay = { 0 };

    judging_add_replay(&replay, run, "check");
    text_add_option(&replay, "cc", chosen->planned->compiler);
    if (chosen->failures > 0 && chosen->failures < chosen->runs)
        text_printf(&replay, " --repeat %u", chosen->runs);
    if (thorough)
        text_add(&replay, " --thorough");
    text_add_option(&replay, "filter", chosen->planned->name);
    return text_take(&replay);
}

static void add_result(const struct subject_run *run, struct chosen_case *chosen, bool thorough)
{
    struct result *result = &chosen->worst;

    result->order = chosen->order;
    result->replay = replay_command(run, chosen, thorough);
    if (result->verdict == VERDICT_FAIL && chosen->runs > 1) {
        AUTO_FREE char *once = result->observed;

        result->observed = format_string("%s (in %u of %u runs)", once ? once : "a failure",
                                         chosen->failures, chosen->runs);
    }
    results_add(run->entry, result);
}

/* A long program can fail other rules than its own, which do not hold until it has run. */
static bool is_selected(const struct selection *selection, const struct planned_case *planned,
                        enum spec_level level)
{
    const enum rule_id *others = planned->test ? planned->test->also_judges : NULL;

    if (selection_excludes(selection, planned->name, planned->rule))
        return false;
    for (size_t i = 0; others && i < CASE_OTHER_RULES_MAX && others[i] != RULE_NONE; i++)
        if (rule_of(others[i])->since <= level &&
            selection_includes(selection, planned->name, rule_of(others[i])))
            return true;
    return selection_includes(selection, planned->name, planned->rule);
}

static size_t choose(const struct subject_run *run, struct check_run *check,
                     const struct case_plan *plan, struct chosen_case *cases)
{
    const struct selection *selection = &check->options->selection;
    /* Valgrind takes a hundred times as long, so it gets a sample unless cases are asked for. */
    const bool sampling = run->judging->runner.valgrind && selection->filters.count == 0;
    const size_t chosen_before = check->chosen;
    size_t count = 0;

    for (size_t i = 0; i < plan->count; i++) {
        const struct planned_case *planned = &plan->cases[i];

        if ((sampling && !planned->in_sample) ||
            !is_selected(selection, planned, run->subject->level)) {
            results_omit(run->results, run->entry, planned->name, planned->rule);
            continue;
        }
        if (shard_includes(run->judging->shard, check->chosen))
            cases[count++] = (struct chosen_case){ .planned = planned, .order = check->chosen };
        check->chosen++;
    }
    if (check->chosen == chosen_before)
        run->entry->unjudged = format_string(
            "the chosen cases need routines or rules that %s does not have at OpenMP %s",
            run->entry->name, run->entry->spec);
    return count;
}

/* Each part numbers its results from 0, and sorts all that it finds in the entry. */
static void add_searches(const struct subject_run *run)
{
    struct subject_results found[2] = { *run->entry, *run->entry };
    struct subject_run part = *run;

    for (size_t i = 0; i < COUNT_OF(found); i++) {
        found[i].results = NULL;
        found[i].result_count = 0;
        part.entry = &found[i];
        if (i == 0)
            judge_add_sweep(&part);
        else
            judge_add_fuzz(&part, THOROUGH_SCENARIOS);
        for (size_t r = 0; r < found[i].result_count; r++) {
            found[i].results[r].order += (i + 1) * ORDERS_OF_A_PART;
            results_add(run->entry, &found[i].results[r]);
        }
        free(found[i].results);
    }
}

/* Adds the results in the order of the plan, however the jobs end. */
static void check_subject(const struct subject_run *run, void *context)
{
    struct check_run *check = context;
    const struct check_options *options = check->options;
    struct suite_options suite_options = { .seed = run->judging->seed,
                                           .exhaust_hbw = options->exhaust_hbw || guest_is_inside(),
                                           .thorough = options->thorough };
    struct case_plan plan = plan_all_cases(check->compiled, run->subject);
    AUTO_FREE struct chosen_case *cases = xcalloc(plan.count, sizeof *cases);
    const size_t count = choose(run, check, &plan, cases);
    struct progress progress = { .subject = run->entry->name, .total = count * options->repeat };

    run->entry->compiler = strings_join(&options->compilers, ", ");
    for (size_t i = 0; i < count; i++)
        compiled_announce(cases[i].planned);
    for (size_t i = 0; i < count && !(run->judging->gdb && progress.failed > 0); i++) {
        const struct planned_case *planned = cases[i].planned;

        cases[i].progress = &progress;
        suite_options.leak_is_known = progress.leaks >= LEAKS_TO_PROVE &&
                                      planned->rule != rule_of(RULE_DESTROY_RELEASES) &&
                                      planned->rule != rule_of(RULE_FREE_RETURNS_STORAGE);
        for (unsigned round = 0; round < options->repeat && !runner_interrupted(); round++)
            planned->submit(run->runner, run->subject, planned, &suite_options, note_result,
                            &cases[i]);
        if (run->judging->gdb)
            runner_drain(run->runner);
    }
    runner_drain(run->runner);

    for (size_t i = 0; i < count; i++)
        if (cases[i].runs > 0)
            add_result(run, &cases[i], options->thorough);
    case_plan_free(&plan);
    if (options->thorough && options->selection.filters.count == 0)
        add_searches(run);
}

static bool matches_any_case(const struct case_plan *all, const char *glob)
{
    for (size_t i = 0; i < all->count; i++)
        if (selection_matches(glob, all->cases[i].name, all->cases[i].rule))
            return true;
    return false;
}

static _Noreturn void refuse_filter(const struct case_plan *all, const char *glob)
{
    struct strings names = { 0 };

    if (rule_find(glob) != NULL)
        give_up(EXIT_BAD_INPUT, "--filter '%s' matches no case: see 'ompact rules %s' for why",
                glob, glob);
    for (size_t i = 0; i < all->count; i++) {
        strings_add(&names, all->cases[i].rule->id);
        strings_add(&names, all->cases[i].name);
    }

    const char *closest = closest_word(glob, &names);
    if (closest != NULL)
        give_up(EXIT_BAD_INPUT, "--filter '%s' matches no case; did you mean '%s'?", glob, closest);
    give_up(EXIT_BAD_INPUT, "--filter '%s' matches no case; see 'ompact check --list'", glob);
}

static void verify_selection(const struct selection *selection, const struct case_plan *all)
{
    for (size_t i = 0; i < selection->filters.count; i++)
        if (!matches_any_case(all, selection->filters.items[i]))
            refuse_filter(all, selection->filters.items[i]);
    for (size_t i = 0; i < selection->exclusions.count; i++)
        if (!matches_any_case(all, selection->exclusions.items[i]))
            complain("warning: --exclude '%s' matches no case", selection->exclusions.items[i]);
    for (size_t i = 0; i < all->count; i++)
        if (is_selected(selection, &all->cases[i], SPEC_6_0))
            return;
    give_up(EXIT_BAD_INPUT, "--exclude leaves no case to run");
}

static enum exit_status list_cases(const struct judging *judging, const struct selection *selection,
                                   const struct case_plan *plan)
{
    const enum spec_level spec = judging->probe.spec;
    AUTO_TEXT struct text list = { 0 };
    size_t chosen = 0;

    for (size_t i = 0; i < plan->count; i++) {
        const struct planned_case *planned = &plan->cases[i];

        if ((spec && planned->rule->since > spec) ||
            !is_selected(selection, planned, spec ? spec : SPEC_6_0) ||
            !shard_includes(judging->shard, chosen++))
            continue;
        text_add(&list, planned->name);
        if (judging->outputs.to.verbose)
            text_printf(&list, "\t%s", planned->rule->id);
        text_add(&list, "\n");
    }
    return output_print(&list);
}

static struct case_plan plan_for_named_subject(const struct judging *judging,
                                               const struct compiled_suite *compiled)
{
    if (judging->subjects.count > 1)
        give_up(EXIT_BAD_INPUT, "--list takes one subject, or none for all the cases");

    struct runner *runner = runner_create(&judging->runner);
    struct subject subject;
    char *error = NULL;
    const enum exit_status found =
        probe_subject(runner, judging->subjects.items[0], &judging->probe, &subject, &error);
    runner_destroy(runner);
    if (found != EXIT_AS_EXPECTED)
        give_up(found, "%s", error);

    const struct case_plan plan = plan_all_cases(compiled, &subject);
    subject_free(&subject);
    return plan;
}

enum exit_status judge_check(struct judging *judging, const struct check_options *options)
{
    struct compiled_suite *compiled = compiled_open(&options->compilers);
    struct case_plan plan = plan_all_cases(compiled, NULL);
    struct check_run check = { .options = options, .compiled = compiled };

    judging->probe.only_cases = !options->thorough;
    verify_selection(&options->selection, &plan);
    if (options->list && judging->subjects.count > 0) {
        case_plan_free(&plan);
        plan = plan_for_named_subject(judging, compiled);
    }

    const enum exit_status status = options->list
                                        ? list_cases(judging, &options->selection, &plan)
                                        : judging_run(judging, "check", check_subject, &check);
    case_plan_free(&plan);
    compiled_close(compiled);
    return status;
}
