/* Which cases check is to run, and listing them. */
#include "harness/base/spelling.h"
#include "harness/judge/check_subject.h"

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
        if (selection_includes(selection, all->cases[i].name, all->cases[i].rule))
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
            !selection_includes(selection, planned->name, planned->rule) ||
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
    struct compiled_suite compiled = compiled_open(&options->compilers);
    struct case_plan plan = plan_all_cases(&compiled, NULL);
    struct check_run check = { .options = options, .compiled = &compiled };

    verify_selection(&options->selection, &plan);
    if (options->list && judging->subjects.count > 0) {
        case_plan_free(&plan);
        plan = plan_for_named_subject(judging, &compiled);
    }

    const enum exit_status status = options->list
                                        ? list_cases(judging, &options->selection, &plan)
                                        : judging_run(judging, "check", check_subject, &check);
    case_plan_free(&plan);
    compiled_close(&compiled);
    return status;
}
