#include "harness/case/plain.h"

#include "suites/reproducers/many_calls.c" // NOLINT(bugprone-suspicious-include)

/* An allocator works as ever after more than 65,536 requests, frees and refusals. */
CASE(old_allocator, .rule = RULE_ALLOC_DISJOINT, .reproducer = "many_calls.c", .is_plain = true,
     .also_judges = { RULE_POOL_RECLAIM, RULE_POOL_LIMIT, RULE_FALLBACK_DEFAULT_TRAIT },
     .settings = ONLY(SETTING_NO_MEMKIND))
{
    plain_run(steps, "two live blocks stay apart, however many calls came before");
}
