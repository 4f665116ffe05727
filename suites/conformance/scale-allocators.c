#include "harness/case/plain.h"

#include "suites/reproducers/many_allocators.c" // NOLINT(bugprone-suspicious-include)

/* Each allocator has its own traits, among more than 65,536 live or earlier ones. */
CASE(many_allocators, .rule = RULE_INIT_INDEPENDENT, .reproducer = "many_allocators.c",
     .is_plain = true, .also_judges = { RULE_INIT_DEFAULT_EMPTY },
     .settings = ONLY(SETTING_NO_MEMKIND))
{
    const unsigned mark =
        case_begin_control(RULE_INIT_DEFAULT_EMPTY, "a table of handles overflows");

    has_room_for_handles();
    case_end_control(mark);
    plain_run(steps, "each of many allocators acts by its own traits");
}
