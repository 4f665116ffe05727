/* Which programs there are, and the cases that they make. */
#include "harness/base/memory.h"
#include "harness/base/path.h"
#include "harness/case/compiled/compiled.h"
#include "harness/case/compiled/program.h"
#include "harness/subject/compiler.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

/* The programs use the default space alone, so whether there is HBW cannot matter. */
static const enum setting settings[] = { SETTING_NO_MEMKIND, SETTING_NO_HBW };

/* The paths of a rule's programs that have that ending, in order. */
static struct strings sources_of(const struct rule *rule, const char *ending)
{
    AUTO_FREE char *programs = path_in_tree("lib/ompact/compiled");
    AUTO_FREE char *folder = format_string("%s/%s", programs, rule->id);
    struct strings sources = { 0 };
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, NULL, alphasort);

    for (int i = 0; i < count; i++) {
        if (ends_with(entries[i]->d_name, ending))
            strings_printf(&sources, "%s/%s", folder, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return sources;
}

static void add_programs(struct compiled_suite *suite, const char *compiler)
{
    char *error = NULL;
    AUTO_FREE char *runtime = compiler_runtime(compiler, &error);
    if (runtime == NULL)
        give_up(EXIT_BAD_INPUT, "--cc: %s", error);

    /* The C programs are C++ as well. */
    const bool is_fortran = compiler_language(compiler) == LANGUAGE_FORTRAN;
    for (size_t i = 0; i < rule_count(); i++) {
        AUTO_STRINGS struct strings sources =
            sources_of(rule_at(i), language_ending(is_fortran ? LANGUAGE_FORTRAN : LANGUAGE_C));

        for (size_t j = 0; j < sources.count; j++) {
            const struct compiled_program program = { .rule = rule_at(i),
                                                      .source = xstrdup(sources.items[j]),
                                                      .compiler = compiler,
                                                      .runtime = realpath(runtime, NULL),
                                                      .stem = format_string(
                                                          "%s/%zu", suite->scratch, suite->count) };

            *APPEND(suite->programs, suite->count) = program;
        }
    }
}

static void add_placeholders(struct compiled_suite *suite)
{
    for (size_t i = 0; i < rule_count(); i++) {
        AUTO_STRINGS struct strings sources = sources_of(rule_at(i), language_ending(LANGUAGE_C));

        if (sources.count > 0)
            APPEND(suite->programs, suite->count)->rule = rule_at(i);
    }
}

struct compiled_suite compiled_open(const struct strings *compilers)
{
    struct compiled_suite suite = { 0 };

    if (compilers->count == 0) {
        add_placeholders(&suite);
        return suite;
    }
    suite.scratch = path_make_scratch();
    for (size_t i = 0; i < compilers->count; i++) {
        for (size_t j = 0; j < i; j++)
            if (strcmp(basename(compilers->items[i]), basename(compilers->items[j])) == 0)
                give_up(EXIT_BAD_INPUT,
                        "--cc: two compilers are called %s; check them one at a time",
                        basename(compilers->items[i]));
        add_programs(&suite, compilers->items[i]);
    }
    return suite;
}

void compiled_close(struct compiled_suite *suite)
{
    for (size_t i = 0; i < suite->count; i++)
        program_free(&suite->programs[i]);
    if (suite->scratch != NULL)
        path_remove_tree(suite->scratch);
    free(suite->programs);
    free(suite->scratch);
}

static char *case_name(const struct compiled_program *program, enum setting setting)
{
    if (program->compiler == NULL)
        return format_string("compiled/%s@%s", program->rule->id, setting_name(setting));

    const char *file = basename(program->source);
    return format_string("compiled/%s/%.*s/%s@%s", program->rule->id, (int)strcspn(file, "."), file,
                         basename(program->compiler), setting_name(setting));
}

struct case_plan plan_all_cases(const struct compiled_suite *suite, const struct subject *subject)
{
    struct case_plan plan = suite_plan(subject);

    for (size_t i = 0; i < suite->count; i++) {
        struct compiled_program *program = &suite->programs[i];
        const size_t setting_count = program->compiler ? COUNT_OF(settings) : 1;

        if (subject != NULL && program->rule->since > subject->level)
            continue;
        for (size_t j = 0; j < setting_count; j++)
            *APPEND(plan.cases, plan.count) = (struct planned_case){
                .name = case_name(program, settings[j]),
                .rule = program->rule,
                .setting = settings[j],
                .in_sample = true,
                .submit = compiled_submit,
                .program = program,
                .compiler = program->compiler,
            };
    }
    return plan;
}
