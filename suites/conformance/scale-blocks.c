#include "harness/case/plain.h"

#include "suites/reproducers/many_blocks.c" // NOLINT(bugprone-suspicious-include)

/* Tens of thousands of live blocks keep their bytes, while others are freed and used again. */
CASE(many_live_blocks, .rule = RULE_ALLOC_DISJOINT, .reproducer = "many_blocks.c", .is_plain = true)
{
    plain_run(steps, "each of many live blocks keeps its bytes");
}
