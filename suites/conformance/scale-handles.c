#include "harness/case/plain.h"

#include "suites/reproducers/many_handles.c" // NOLINT(bugprone-suspicious-include)

/* Thousands of allocators without traits can exist at once. */
CASE(many_plain_allocators, .rule = RULE_INIT_DEFAULT_EMPTY, .reproducer = "many_handles.c",
     .is_plain = true, .settings = ONLY(SETTING_NO_MEMKIND))
{
    plain_run(steps, "an allocator without traits can be created, however many there are");
}
