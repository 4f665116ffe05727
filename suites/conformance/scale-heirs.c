#include "harness/case/plain.h"

#include "suites/reproducers/churn_of_threads.c" // NOLINT(bugprone-suspicious-include)

/* Short-lived threads free and resize the blocks of those that have ended, by the thousand. */
CASE(mixed_use_by_passing_threads, .rule = RULE_ALLOC_LIFETIME,
     .also_judges = { RULES_OF_MIXED_USE, RULES_OF_STEADY_STATE },
     .settings = ONLY(SETTING_NO_MEMKIND), .reproducer = "churn_of_threads.c", .is_plain = true)
{
    case_require_lasting_blocks();
    plain_run_mixed(steps, "blocks that outlive their threads are as they were asked for");
}
