#include "harness/case/plain.h"

#include "suites/reproducers/churn_at_once.c" // NOLINT(bugprone-suspicious-include)

/* Threads fill and drain the heap at once, with each other's blocks and with every routine. */
CASE(mixed_use_at_once, .rule = RULE_SYNC_CONCURRENT, .also_judges = { RULES_OF_MIXED_USE },
     .settings = ONLY(SETTING_NO_MEMKIND), .reproducer = "churn_at_once.c", .is_plain = true)
{
    case_require_blocks_to_outlast_a_team();
    plain_run_mixed(steps, "blocks that threads trade at once are as they were asked for");
}
