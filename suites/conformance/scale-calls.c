#include "harness/case/plain.h"

#include "suites/reproducers/many_calls.c" // NOLINT(bugprone-suspicious-include)

/* An allocator works as ever after 65,536 refusals, a million requests and frees, and a rest. */
CASE(old_allocator, .rule = RULE_ALLOC_DISJOINT, .reproducer = "many_calls.c", .is_plain = true,
     .also_judges = { RULE_POOL_RECLAIM, RULE_POOL_LIMIT, RULE_FALLBACK_DEFAULT_TRAIT,
                      RULE_CALLOC_ZEROED },
     .settings = ONLY(SETTING_NO_MEMKIND))
{
    plain_run(steps, "live blocks stay apart, however many calls came before");
}
