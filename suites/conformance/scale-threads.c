#include "harness/case/plain.h"

#include "suites/reproducers/many_threads.c" // NOLINT(bugprone-suspicious-include)

/* Hundreds of threads at once, and thousands in turn, can each use a block. */
CASE(many_threads, .rule = RULE_THREAD_MANY, .reproducer = "many_threads.c", .is_plain = true,
     .settings = ONLY(SETTING_NO_MEMKIND))
{
    plain_run(steps, "each of many threads can use a block");
}
