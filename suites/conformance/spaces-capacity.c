#include "harness/case/plain.h"

#include "suites/reproducers/space_runs_out.c" // NOLINT(bugprone-suspicious-include)

/* When a small space is used up, default memory serves. Freeing gives the space its room back. */
CASE(small_space_runs_out, .rule = RULE_FALLBACK_SYSTEM_FAILURE, .reproducer = "space_runs_out.c",
     .also_judges = { RULE_FREE_RETURNS_STORAGE }, .is_plain = true,
     .settings = ONLY(SETTING_NO_MEMKIND))
{
    plain_run(steps, "a space that is used up falls back to default memory, and recovers");
}
