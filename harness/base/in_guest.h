/* Telling that this process runs in the guest of --vm. */
#ifndef HARNESS_BASE_IN_GUEST_H
#define HARNESS_BASE_IN_GUEST_H

#include <stdbool.h>
#include <stdlib.h>

/* Set for every process in a guest. */
#define GUEST_VARIABLE "OMPACT_GUEST"

/* There, nothing needs emulating and real memory may be used up. */
static inline bool guest_is_inside(void)
{
    return getenv(GUEST_VARIABLE) != NULL;
}

#endif
