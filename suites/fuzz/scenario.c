/* What is accepted prints as text that reads back the same, and can be completed and emitted. */
#include "harness/scenario/emit/emit.h"
#include "harness/scenario/format/format.h"
#include "harness/scenario/legality.h"
#include "suites/fuzz/target.h"

#include <string.h>

static void require_tidy_end(const struct scenario *scenario)
{
    static struct legality state;
    struct scenario completed = scenario_completed(scenario);

    REQUIRE(completed.count >= scenario->count);
    legality_start(&state);
    for (size_t i = 0; i < completed.count; i++)
        legality_apply(&state, &completed.steps[i]);
    for (unsigned slot = 0; slot < state.block_limit; slot++)
        REQUIRE(!state.blocks[slot].lifetime.live);
    for (unsigned slot = SLOT_FIRST_CREATED; slot < ALLOCATOR_SLOTS; slot++)
        REQUIRE(!state.allocators[slot].lifetime.live);
    scenario_free(&completed);
}

PARSER_TARGET
{
    struct scenario scenario;
    struct scenario again;
    struct text printed = { 0 };
    struct text reprinted = { 0 };
    char *error = NULL;

    if (!scenario_parse(text, "input", &scenario, &error)) {
        free(error);
        return;
    }
    scenario_print(&printed, &scenario, NULL);
    REQUIRE(scenario_parse(printed.bytes, "printed", &again, &error));
    scenario_print(&reprinted, &again, NULL);
    REQUIRE(strcmp(printed.bytes, reprinted.bytes) == 0);
    require_tidy_end(&scenario);
    free(scenario_emit_c(&scenario, NULL));

    text_free(&printed);
    text_free(&reprinted);
    scenario_free(&scenario);
    scenario_free(&again);
}
