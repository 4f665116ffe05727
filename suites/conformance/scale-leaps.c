#include "harness/case/plain.h"

#include "suites/reproducers/leaping_blocks.c" // NOLINT(bugprone-suspicious-include)

/* Blocks that grow manyfold stay apart, and what they leave is cleared for others. */
CASE(growth_in_leaps, .rule = RULE_ALLOC_DISJOINT, .also_judges = { RULE_CALLOC_ZEROED },
     .settings = ONLY(SETTING_NO_MEMKIND), .reproducer = "leaping_blocks.c", .is_plain = true)
{
    plain_run(steps, "blocks that grow in leaps are as they were asked for");
}
