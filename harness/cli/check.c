/* ompact check */
#include "harness/base/memory.h"
#include "harness/cli/check_subject.h"
#include "harness/cli/outputs.h"
#include "harness/cli/vm.h"
#include "harness/guest/guest.h"

#include <stdlib.h>

struct check_settings {
    struct selection selection;
    struct strings compilers;
    unsigned repeat;
    bool list;
    bool exhaust_hbw;
    struct judging judging;
    struct outputs outputs;
    struct vm vm;
    size_t hbw;
};

#define FIELD(member) offsetof(struct check_settings, member)

static const struct command_option check_options[] = {
    { "filter", "GLOB", read_strings, FIELD(selection.filters),
      "only the cases whose name or rule matches; may be repeated" },
    { "exclude", "GLOB", read_strings, FIELD(selection.exclusions),
      "leave such cases out; may be repeated" },
    { "list", NULL, read_flag, FIELD(list),
      "name the cases instead of running them; with -v, their rules too" },
    { "repeat", "N", read_positive, FIELD(repeat),
      "run each case N times and keep its worst verdict" },
    { "exhaust-hbw", NULL, read_flag, FIELD(exhaust_hbw),
      "use up this machine's real high-bandwidth memory, to note what each subject does then" },
    { "cc", "COMPILER", read_strings, FIELD(compilers),
      "also judge the allocate directive and clause, as this C, C++ or Fortran compiler builds "
      "them; may be repeated" },
    { 0 },
};

static const struct option_group check_groups[] = {
    { check_options, 0 },
    { judging_options, FIELD(judging) },
    { output_options, FIELD(outputs) },
    { baseline_options, FIELD(outputs) },
    { vm_options, FIELD(vm) },
    { vm_hbw_options, FIELD(hbw) },
    { 0 },
};

static int run_check(int argc, char **argv);

COMMAND(
    check, .summary = "judge subjects against the rules", .usage = "check [OPTIONS] [SUBJECT...]",
    .description =
        "Judges OpenMP runtimes against the allocator rules. A SUBJECT is a library's path, a\n"
        "compiler (meaning the runtime that it links) or 'reference'. With none, it judges the\n"
        "reference and every runtime on this machine.",
    .examples = "ompact check /opt/vendor/lib/libomp.so --output verdicts.html\n"
                "ompact check gcc --cc gcc --baseline known.txt --output junit.xml\n"
                "ompact check clang --filter 'pool.*' --verbose",
    .groups = check_groups, .run = run_check);

static bool matches_any_case(const struct plan *all, const char *glob)
{
    for (size_t i = 0; i < all->count; i++)
        if (selection_matches(glob, plan_name(all, i), plan_rule(all, i)))
            return true;
    return false;
}

static _Noreturn void refuse_filter(const struct plan *all, const char *glob)
{
    struct strings names = { 0 };

    if (rule_find(glob) != NULL)
        give_up(EXIT_BAD_INPUT, "--filter '%s' matches no case: see 'ompact rules %s' for why",
                glob, glob);
    for (size_t i = 0; i < all->count; i++) {
        strings_add(&names, plan_rule(all, i)->id);
        strings_add(&names, plan_name(all, i));
    }

    const char *closest = closest_word(glob, &names);
    if (closest != NULL)
        give_up(EXIT_BAD_INPUT, "--filter '%s' matches no case; did you mean '%s'?", glob, closest);
    give_up(EXIT_BAD_INPUT, "--filter '%s' matches no case; see 'ompact check --list'", glob);
}

static void verify_selection(const struct selection *selection, const struct plan *all)
{
    for (size_t i = 0; i < selection->filters.count; i++)
        if (!matches_any_case(all, selection->filters.items[i]))
            refuse_filter(all, selection->filters.items[i]);
    for (size_t i = 0; i < selection->exclusions.count; i++)
        if (!matches_any_case(all, selection->exclusions.items[i]))
            complain("warning: --exclude '%s' matches no case", selection->exclusions.items[i]);
    for (size_t i = 0; i < all->count; i++)
        if (selection_includes(selection, plan_name(all, i), plan_rule(all, i)))
            return;
    give_up(EXIT_BAD_INPUT, "--exclude leaves no case to run");
}

static enum exit_status list_cases(const struct check_settings *settings, const struct plan *plan)
{
    const enum spec_level spec = settings->judging.probe.spec;
    struct text list = { 0 };
    size_t chosen = 0;

    for (size_t i = 0; i < plan->count; i++) {
        const struct rule *rule = plan_rule(plan, i);

        if ((spec && rule->since > spec) ||
            !selection_includes(&settings->selection, plan_name(plan, i), rule) ||
            !judging_includes(&settings->judging, chosen++))
            continue;
        text_add(&list, plan_name(plan, i));
        if (settings->outputs.verbose)
            text_printf(&list, "\t%s", rule->id);
        text_add(&list, "\n");
    }

    const bool written = outputs_print(&list);
    text_free(&list);
    return written ? EXIT_AS_EXPECTED : EXIT_HARNESS_BROKE;
}

static enum exit_status list_cases_of(const struct check_settings *settings,
                                      const struct strings *names,
                                      const struct compiled_suite *compiled)
{
    if (names->count > 1)
        give_up(EXIT_BAD_INPUT, "--list takes one subject, or none for all the cases");

    struct runner *runner = runner_create(&settings->judging.runner);
    struct subject subject;
    char *error = NULL;
    const enum exit_status found =
        probe_subject(runner, names->items[0], &settings->judging.probe, &subject, &error);
    runner_destroy(runner);
    if (found != EXIT_AS_EXPECTED)
        give_up(found, "%s", error);

    struct plan plan = plan_make(&subject, compiled);
    const enum exit_status status = list_cases(settings, &plan);
    check_plan_free(&plan);
    subject_free(&subject);
    return status;
}

static char *name_compilers(const struct strings *compilers)
{
    struct text names = { 0 };

    for (size_t i = 0; i < compilers->count; i++)
        text_printf(&names, "%s%s", i ? ", " : "", compilers->items[i]);
    return names.bytes;
}

static enum exit_status judge(struct check_settings *settings, const struct strings *names,
                              const struct compiled_suite *compiled)
{
    outputs_prepare(&settings->outputs);

    struct results results = { .command = xstrdup("check") };
    struct check_run run = { .judging = &settings->judging,
                             .selection = &settings->selection,
                             .options = { settings->judging.seed,
                                          settings->exhaust_hbw || guest_is_inside() },
                             .repeat = settings->repeat,
                             .runner = runner_create(&settings->judging.runner),
                             .results = &results };
    struct subject *subjects = judging_open(&settings->judging, run.runner, names, &results);

    for (size_t i = 0; i < results.subject_count; i++) {
        struct subject_results *entry = &results.subjects[i];
        if (entry->unjudged != NULL)
            continue;

        struct plan plan = plan_make(&subjects[i], compiled);
        const size_t chosen_before = run.chosen;

        entry->compiler = name_compilers(&settings->compilers);
        check_subject(&run, &plan, entry);
        if (run.chosen == chosen_before)
            entry->unjudged = format_string(
                "the chosen cases need routines or rules that %s does not have at OpenMP %s",
                entry->name, entry->spec);
        check_plan_free(&plan);
    }
    results.interrupted = runner_interrupted() != 0;
    runner_destroy(run.runner);
    judging_close(subjects, results.subject_count);

    const enum exit_status status = outputs_deliver(&settings->outputs, &results);
    results_free(&results);
    return status;
}

static int run_check(int argc, char **argv)
{
    struct check_settings settings = { .repeat = 1, .judging = JUDGING_DEFAULTS };
    struct operands operands = command_parse(&check_command, argc, argv, &settings);

    vm_enter_to_judge(&settings.vm, settings.hbw);
    for (char **word = operands.program; word != NULL && *word != NULL; word++)
        strings_add(&operands.words, *word);

    struct compiled_suite compiled = compiled_open(&settings.compilers);
    struct plan all = plan_make(NULL, &compiled);
    enum exit_status status;

    verify_selection(&settings.selection, &all);
    if (!settings.list)
        status = judge(&settings, &operands.words, &compiled);
    else if (operands.words.count > 0)
        status = list_cases_of(&settings, &operands.words, &compiled);
    else
        status = list_cases(&settings, &all);

    check_plan_free(&all);
    compiled_close(&compiled);
    selection_free(&settings.selection);
    strings_free(&settings.compilers);
    strings_free(&operands.words);
    return (int)status;
}
