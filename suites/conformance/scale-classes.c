#include "harness/case/plain.h"

#include "suites/reproducers/every_class.c" // NOLINT(bugprone-suspicious-include)

/* At the edge of every likely size class, blocks can be aligned, zeroed and resized. */
CASE(every_class_by_every_routine, .rule = RULE_ALLOC_DISJOINT, .reproducer = "every_class.c",
     .is_plain = true, .settings = ONLY(SETTING_NO_MEMKIND),
     .also_judges = { RULE_ALIGNMENT_TRAIT, RULE_ALIGNED_ARGUMENT, RULE_CALLOC_ZEROED,
                      RULE_REALLOC_CONTENTS })
{
    plain_run(steps, "neighbouring blocks are as they were asked for, whatever their size");
}
