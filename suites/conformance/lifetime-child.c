#include "harness/case/plain.h"

#include "suites/reproducers/fork_usable.c" // NOLINT(bugprone-suspicious-include)

/* A child of fork can make requests, though it lacks a thread that made some before. */
CASE(child_makes_requests, .rule = RULE_FORK_USABLE, .reproducer = "fork_usable.c",
     .is_plain = true)
{
    plain_require_no_threads();
    plain_run(steps, "a child of fork can request and free blocks");
}
