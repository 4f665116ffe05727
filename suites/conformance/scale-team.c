#include "harness/case/plain.h"

#include "suites/reproducers/churn_in_turn.c" // NOLINT(bugprone-suspicious-include)

/* Threads of a team take turns to free and resize each other's blocks, by the thousand. */
CASE(mixed_use_in_turn, .rule = RULE_FREE_OTHER_THREAD,
     .also_judges = { RULES_OF_MIXED_USE, RULES_OF_STEADY_STATE },
     .settings = ONLY(SETTING_NO_MEMKIND), .reproducer = "churn_in_turn.c", .is_plain = true)
{
    case_require_blocks_to_outlast_a_team();
    plain_run_mixed(steps, "blocks that pass between threads are as they were asked for");
}
