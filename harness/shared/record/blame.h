/* Which site is named if a node runs out in the pages that one look has found. */
#ifndef HARNESS_SHARED_RECORD_BLAME_H
#define HARNESS_SHARED_RECORD_BLAME_H

#include "harness/shared/record/stretches.h"

struct suspects {
    const struct holder *holder;
    record_ref last_sites[TURN_COUNT];
    size_t largest[TURN_COUNT];
};

/* Call this for all the stretches of a look before any is placed. */
void suspects_note(struct suspects *suspects, struct stretch stretch);

/* 0 if this look has found only stray, incidental and old pages. */
record_ref site_being_filled(const struct suspects *suspects);

/* 0 stands for the stretch's own site. */
record_ref site_to_blame(const struct suspects *suspects, struct stretch stretch);

#endif
