#include "harness/case/plain.h"

#include "suites/reproducers/histories.c" // NOLINT(bugprone-suspicious-include)

/* Whatever a block of any magnitude went through, its pool, owner and successor are right. */
CASE(every_history_at_every_size, .rule = RULE_ALLOC_DISJOINT, .reproducer = "histories.c",
     .is_plain = true, .settings = ONLY(SETTING_NO_MEMKIND),
     .also_judges = { RULES_OF_MIXED_USE, RULE_REALLOC_NULL_ALLOCATOR, RULE_POOL_RECLAIM })
{
    plain_run_mixed(steps, "after any changes to a block, each block is as it was asked for");
}
