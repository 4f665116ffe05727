#include "harness/case/plain.h"

#include "suites/reproducers/every_size.c" // NOLINT(bugprone-suspicious-include)

/* Neighbours of one size keep their bytes, at every small size and around every likely class. */
CASE(every_size_has_its_room, .rule = RULE_ALLOC_DISJOINT, .reproducer = "every_size.c",
     .is_plain = true)
{
    plain_run(steps, "neighbouring blocks of any size keep their bytes");
}
