/* Placing the pages that one look has found, in the likeliest order of their writing. */
#ifndef HARNESS_SHARED_RECORD_TURNS_H
#define HARNESS_SHARED_RECORD_TURNS_H

#include "harness/shared/record/pages.h"

/* Who wrote to the forked pages that this process now has alone. */
enum copier { COPIER_UNKNOWN, COPIER_RELATIVE, COPIER_SELF };

/* With the lock held. Old pages are those that were written before the last look. */
void turns_take(const struct holder *holder, enum copier copier, bool late_pages_are_old);

#endif
