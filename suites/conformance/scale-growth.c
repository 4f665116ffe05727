#include "harness/case/plain.h"

#include "suites/reproducers/growing_blocks.c" // NOLINT(bugprone-suspicious-include)

/* A block keeps every byte and its alignment as it grows to megabytes in small steps, and back. */
CASE(growth_in_small_steps, .rule = RULE_REALLOC_CONTENTS,
     .also_judges = { RULE_REALLOC_ALIGNMENT }, .settings = ONLY(SETTING_NO_MEMKIND),
     .reproducer = "growing_blocks.c", .is_plain = true)
{
    plain_run(steps, "a block that is resized again and again keeps its bytes");
}
