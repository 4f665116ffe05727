#include "harness/case/plain.h"

#include "suites/reproducers/churn.c" // NOLINT(bugprone-suspicious-include)

/* In a long run of every routine, blocks keep their bytes, alignment, zeros and pools. */
CASE(long_mixed_use, .rule = RULE_ALLOC_DISJOINT, .reproducer = "churn.c", .is_plain = true,
     .also_judges = { RULES_OF_MIXED_USE, RULES_OF_STEADY_STATE })
{
    plain_run_mixed(steps, "in a long run of calls, each block is as it was asked for");
}
