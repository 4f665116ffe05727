/* Placing the pages that one look has found, in the likeliest order of their writing. */
#ifndef HARNESS_SHARED_RECORD_TURNS_H
#define HARNESS_SHARED_RECORD_TURNS_H

#include "harness/shared/record/pages.h"

/* With the lock held. Without `made_copies`, forked pages were parted by another process. */
void turns_take(const struct holder *holder, bool made_copies);

#endif
