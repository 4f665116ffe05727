#include "harness/case/plain.h"

#include "suites/reproducers/thread_exit.c" // NOLINT(bugprone-suspicious-include)

/* A thread's destructors can request, use and free blocks, also after the runtime's own. */
CASE(in_thread_destructors, .rule = RULE_THREAD_EXIT, .reproducer = "thread_exit.c",
     .is_plain = true)
{
    plain_run(steps, "a thread's destructors can use blocks");
}
