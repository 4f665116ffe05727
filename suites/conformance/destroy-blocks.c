#include "harness/case/plain.h"

#include "suites/reproducers/abandoned_blocks.c" // NOLINT(bugprone-suspicious-include)

/* The blocks that are live when their allocator is destroyed cost no other allocator anything. */
CASE(with_live_blocks, .rule = RULE_DESTROY_LIVE_BLOCKS, .reproducer = "abandoned_blocks.c",
     .is_plain = true, .settings = ONLY(SETTING_NO_MEMKIND))
{
    plain_require_no_leak_check();
    plain_run(steps, "other allocators are unharmed when one is destroyed with live blocks");
}
