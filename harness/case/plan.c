/* Which cases there are for a subject, and their names. */
#include "harness/base/memory.h"
#include "harness/case/definition.h"
#include "harness/case/suite.h"
#include "harness/shared/random.h"

#include <string.h>

static uint32_t settings_of(const struct test_case *test, enum routine routine,
                            const struct subject *subject)
{
    /* A case that needs only one setting must get one that the subject can run in. */
    if (test->settings == ONLY(SETTING_NO_MEMKIND) && subject && subject->needs_memkind)
        return ONLY(SETTING_HBW);
    if (test->settings)
        return test->settings;
    /* A lack of HBW matters only to other spaces, and a subject finds it out in one place. */
    return test->vary & VARY_SOURCE && !(test->routines & (ONLY(routine) - 1))
               ? EVERY_SETTING
               : EVERY_SETTING & ~ONLY(SETTING_NO_HBW);
}

/* A routine that the subject exports is judged by the rules of its own version. */
static bool applies(const struct test_case *test, const struct rule *rule, enum routine routine,
                    const struct subject *subject)
{
    enum spec_level level = subject->level;

    for (enum routine used = 0; used < ROUTINE_COUNT; used++) {
        if (used != routine && !(test->needs & ONLY(used)))
            continue;
        if (!subject->has[used])
            return false;
        if (routine_since(used) > level)
            level = routine_since(used);
    }
    return test->since <= level && (rule->since <= level || test->robust_before_its_level);
}

static char *name_of(const struct test_case *test, enum routine routine, enum setting setting)
{
    const char *slash = strrchr(test->file, '/');
    const char *topic = slash ? slash + 1 : test->file;
    struct text name = { 0 };

    text_printf(&name, "%.*s/%s", (int)strcspn(topic, ".-"), topic, test->name);
    if (test->routines & ~ONLY(routine))
        text_printf(&name, "/%s", routine_name(routine));
    text_printf(&name, "@%s", setting_name(setting));
    return text_take(&name);
}

static void plan_case(const struct test_case *test, const struct subject *subject,
                      struct case_plan *plan)
{
    const struct rule *rule = rule_of(test->rule);
    const uint32_t routines = test->routines ? test->routines : ONLY(ROUTINE_ALLOC);

    if (!rule)
        give_up(EXIT_HARNESS_BROKE, "%s:%u: the case names no rule", test->file, test->line);
    for (enum routine routine = 0; routine < ROUTINE_COUNT; routine++) {
        if (!(routines & ONLY(routine)) || (subject && !applies(test, rule, routine, subject)))
            continue;
        for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
            if (settings_of(test, routine, subject) & ONLY(setting))
                *APPEND(plan->cases, plan->count) = (struct planned_case){
                    .name = name_of(test, routine, setting),
                    .rule = rule,
                    .submit = suite_submit,
                    .test = test,
                    .setting = setting,
                    .variant = routine,
                };
    }
}

struct case_plan suite_plan(const struct subject *subject)
{
    struct case_plan plan = { 0 };

    for (size_t i = 0; i < case_count(); i++) {
        const struct test_case *test = case_at(i);
        const size_t first = plan.count;

        plan_case(test, subject, &plan);
        /* Notes cannot fail, and a value of OMP_ALLOCATOR costs a whole start of Valgrind.
         * The choice goes by name, so that adding a case does not change it for the others. */
        if (plan.count > first && rule_can_fail(plan.cases[first].rule) &&
            !(test->variable && case_row_count(test) > 1))
            plan.cases[first + hash_text(0, test->name) % (plan.count - first)].in_sample = true;
    }
    return plan;
}

void case_plan_free(struct case_plan *plan)
{
    for (size_t i = 0; i < plan->count; i++)
        free(plan->cases[i].name);
    free(plan->cases);
}
