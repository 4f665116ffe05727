#include "harness/case/plain.h"

#include "suites/reproducers/many_allocators.c" // NOLINT(bugprone-suspicious-include)

static void require_room_for_handles(void)
{
    const unsigned mark =
        case_begin_control(RULE_INIT_DEFAULT_EMPTY, "a table of handles overflows");
    const size_t count = COUNT(4200, 4200);

    for (size_t i = 0; i < count; i++)
        handles[i] = omp_init_allocator(omp_default_mem_space, 0, NULL);
    for (size_t i = 0; i < count; i++)
        if (handles[i] != omp_null_allocator)
            omp_destroy_allocator(handles[i]);
    case_end_control(mark);
}

/* Each allocator has its own traits, among more than 65,536 live or earlier ones. */
CASE(many_allocators, .rule = RULE_INIT_INDEPENDENT, .reproducer = "many_allocators.c",
     .is_plain = true, .also_judges = { RULE_INIT_DEFAULT_EMPTY },
     .settings = ONLY(SETTING_NO_MEMKIND))
{
    require_room_for_handles();
    plain_run(steps, "each of many allocators acts by its own traits");
}
