#include "harness/case/plain.h"

#include "suites/reproducers/process_exit.c" // NOLINT(bugprone-suspicious-include)

/* An exit handler that was registered before the first request can use blocks. */
CASE(in_exit_handlers, .rule = RULE_PROCESS_EXIT, .reproducer = "process_exit.c", .is_plain = true,
     .starts_cold = true)
{
    plain_require_no_threads();
    plain_run(steps, "an exit handler can use blocks");
}
