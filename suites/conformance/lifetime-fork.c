#include "harness/case/plain.h"

#include "suites/reproducers/fork_blocks.c" // NOLINT(bugprone-suspicious-include)

/* A child of fork has its own copy of small and large blocks. */
CASE(fork_copies_blocks, .rule = RULE_FORK_BLOCKS, .reproducer = "fork_blocks.c", .is_plain = true)
{
    plain_require_no_threads();
    plain_run(steps, "a child of fork has its own copy of each block");
}
