/* Which programs there are, and the cases that they make. */
#include "harness/base/memory.h"
#include "harness/case/compiled/program.h"

#include <string.h>

/* The programs use the default space alone, so whether there is HBW cannot matter. */
static const enum setting settings[] = { SETTING_NO_MEMKIND, SETTING_NO_HBW };

struct compiled_suite *compiled_open(const struct strings *compilers)
{
    struct compiled_suite *suite = xcalloc(1, sizeof *suite);

    suite->toolchains = xcalloc(compilers->count, sizeof *suite->toolchains);
    suite->next_piece = &suite->pieces;
    suite->next_program = &suite->programs;
    if (compilers->count == 0)
        add_written_programs(suite, NULL);
    for (size_t i = 0; i < compilers->count; i++) {
        struct toolchain *toolchain = &suite->toolchains[suite->toolchain_count++];

        toolchain_open(toolchain, compilers->items[i]);
        for (size_t j = 0; j < i; j++)
            if (strcmp(toolchain->compiler.name, suite->toolchains[j].compiler.name) == 0)
                give_up(EXIT_BAD_INPUT,
                        "--cc: two compilers are called %s; check them one at a time",
                        toolchain->compiler.name);
        toolchain->device_test =
            toolchain->offloads ? read_control(toolchain, "device") : xstrdup("");
        add_written_programs(suite, toolchain);
        add_forms(suite, toolchain);
        toolchain->setup = add_setup_program(suite, toolchain);
    }
    return suite;
}

void compiled_close(struct compiled_suite *suite)
{
    for (struct compiled_program *program; (program = suite->programs) != NULL; free(program)) {
        suite->programs = program->next;
        free(program->name);
        free(program->where);
        free(program->description);
    }
    for (struct piece *piece; (piece = suite->pieces) != NULL; piece_free(piece))
        suite->pieces = piece->next;
    for (size_t i = 0; i < suite->toolchain_count; i++)
        toolchain_close(&suite->toolchains[i]);
    strings_free(&suite->preludes);
    free(suite->toolchains);
    free(suite);
}

static char *case_name(const struct compiled_program *program, enum setting setting)
{
    if (program->piece == NULL)
        return format_string("compiled/%s@%s", program->rule->id, setting_name(setting));
    return format_string("compiled/%s/%s/%s@%s", program->rule->id, program->name,
                         program->piece->toolchain->compiler.name, setting_name(setting));
}

struct case_plan plan_all_cases(const struct compiled_suite *suite, const struct subject *subject)
{
    struct case_plan plan = suite_plan(subject);

    for (struct compiled_program *program = suite->programs; program; program = program->next) {
        const struct piece *piece = program->piece;
        /* Forms differ in what the compiler does, which no setting changes. */
        const bool is_form = piece != NULL && piece->function != NULL;
        const size_t setting_count = piece == NULL || is_form ? 1 : COUNT_OF(settings);

        if ((piece != NULL && program->name == NULL) ||
            (subject != NULL && program->rule->since > subject->level))
            continue;
        for (size_t j = 0; j < setting_count; j++)
            *APPEND(plan.cases, plan.count) = (struct planned_case){
                .name = case_name(program, settings[j]),
                .rule = program->rule,
                .setting = settings[j],
                .in_sample = !is_form,
                .submit = compiled_submit,
                .program = program,
                .compiler = piece ? piece->toolchain->command : NULL,
            };
    }
    return plan;
}

void compiled_announce(const struct planned_case *planned)
{
    if (planned->program != NULL && planned->program->piece != NULL)
        planned->program->piece->is_wanted = true;
}
