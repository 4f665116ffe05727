#include "harness/case/plain.h"

#include "suites/reproducers/fallback_credit.c" // NOLINT(bugprone-suspicious-include)

/* Freeing blocks that a fallback without a pool served adds no room to the first pool. */
CASE(unlimited_fallback_gives_no_credit, .rule = RULE_POOL_FALLBACK_NO_CREDIT,
     .reproducer = "fallback_credit.c", .is_plain = true, .settings = ONLY(SETTING_NO_MEMKIND))
{
    plain_run(steps, "a pool keeps to its size after blocks of its fallback were freed");
}
