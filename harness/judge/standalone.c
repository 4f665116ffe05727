/* A failure's program, in the form that needs nothing of ompact. */
#include "harness/base/memory.h"
#include "harness/judge/judge.h"
#include "harness/scenario/emit/emit.h"
#include "harness/scenario/format/format.h"

#include <string.h>

static void adopt_setting(struct scenario *scenario, const char *name)
{
    for (enum setting setting = 0; name != NULL && setting < SETTING_COUNT; setting++) {
        if (strcmp(name, setting_name(setting)) == 0) {
            scenario->has_setting = true;
            scenario->setting = setting;
        }
    }
}

char *judge_standalone_program(const struct result *result)
{
    struct scenario scenario;

    /* A case's program is standalone already. A scenario's leaves its faults to `ompact run`. */
    if (result->scenario == NULL)
        return xstrdup(result->program);
    if (!scenario_parse(result->scenario, result->case_name, &scenario, NULL))
        return NULL;
    adopt_setting(&scenario, result->setting);

    char *program = scenario_emit_standalone_c(
        &scenario, &(struct c_failure){ result->rule, or_empty(result->expected),
                                        or_empty(result->observed) });
    scenario_free(&scenario);
    return program;
}
