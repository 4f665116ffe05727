#include "harness/base/memory.h"
#include "harness/launch/fault_text.h"
#include "harness/scenario/format/format.h"
#include "harness/scenario/format/words.h"

static void print_recipe(struct text *text, const struct scenario *scenario,
                         const struct recipe *recipe)
{
    text_printf(text, " %s", constant_word(recipe->space));
    for (unsigned i = 0; i < traits_count(&recipe->traits); i++) {
        const struct omp_trait *trait = &recipe->traits.at[i];

        text_printf(text, " %s=", constant_word(trait->key));
        if (trait->form == TRAIT_NAMED)
            text_add(text, constant_word((enum constant)trait->value));
        else if (trait->key == KEY_FB_DATA)
            text_add(text, allocator_word(scenario, (unsigned)trait->value).text);
        else
            text_add(text, amount_word(trait->value).text);
    }
}

static void print_request(struct text *text, const struct scenario *scenario,
                          const struct scenario_step *step)
{
    const struct expectation *expectation = &step->expectation;

    if (step->args.routine == ROUTINE_REALLOC)
        text_printf(text, " %s", block_word(scenario, step->source).text);
    if (routine_is_aligned(step->args.routine))
        text_printf(text, " %s", amount_word(step->args.alignment).text);
    if (routine_zeroes(step->args.routine))
        text_printf(text, " %s", amount_word(step->args.count).text);
    text_printf(text, " %s %s", amount_word(step->args.size).text,
                allocator_word(scenario, step->allocator).text);
    if (step->anonymous)
        text_printf(text, " %s", allocator_word(scenario, SLOT_NULL).text);
    if (expectation->outcome != OUTCOME_ANY)
        text_printf(text, " %s %s", expectation->assumed ? "assume" : "expect",
                    outcome_word(expectation->outcome));
    if (expectation->alignment != 0)
        text_printf(text, " expect aligned %s", amount_word(expectation->alignment).text);
}

void step_print(struct text *text, const struct scenario *scenario,
                const struct scenario_step *step)
{
    if (step->thread != 0)
        text_printf(text, "thread %u: ", step->thread);
    if (step->explicit_task)
        text_add(text, "task: ");
    if (step->action == ACTION_REQUEST)
        text_printf(text, "%s = ", block_word(scenario, step->block).text);
    else if (step->action == ACTION_CREATE)
        text_printf(text, "%s = ", allocator_word(scenario, step->allocator).text);
    text_add(text, step_word(step));

    if (step->action == ACTION_REQUEST) {
        print_request(text, scenario, step);
    } else if (action_opens(step->action)) {
        text_printf(text, " %zu", step->count);
    } else if (step->action == ACTION_CREATE) {
        print_recipe(text, scenario, &step->recipe);
    } else if (step->action == ACTION_FREE) {
        text_printf(text, " %s", block_word(scenario, step->block).text);
        if (step->anonymous || step->block == BLOCK_NULL)
            text_printf(text, " %s", allocator_word(scenario, step->allocator).text);
    } else if (step->action == ACTION_DESTROY || step->action == ACTION_SET_DEFAULT) {
        text_printf(text, " %s", allocator_word(scenario, step->allocator).text);
    } else if (step->action == ACTION_FAIL) {
        AUTO_FREE char *fault = fault_format(&step->fault);

        text_printf(text, " %s", fault);
    }
}

void scenario_print(struct text *text, const struct scenario *scenario, const char *remark)
{
    int depth = 0;

    text_printf(text, "scenario %d", SCENARIO_FORMAT_VERSION);
    if (remark != NULL)
        text_printf(text, "  # %s", remark);
    text_add(text, "\n");
    if (scenario->limits_hbw)
        text_printf(text, "hbw %s\n", amount_word(scenario->hbw_capacity).text);
    else if (scenario->has_setting)
        text_printf(text, "setting %s\n", setting_name(scenario->setting));

    for (size_t i = 0; i < scenario->count; i++) {
        const struct scenario_step *step = &scenario->steps[i];

        depth -= step->action == ACTION_END;
        text_printf(text, "%*s", 4 * depth, "");
        step_print(text, scenario, step);
        text_add(text, "\n");
        depth += action_opens(step->action);
    }
}

void scenario_renumber(struct scenario *scenario)
{
    /* A capacity implies the setting, so the two take one line. */
    unsigned line = scenario->has_setting || scenario->limits_hbw ? 3 : 2;

    for (size_t i = 0; i < scenario->count; i++)
        scenario->steps[i].line = line++;
}
