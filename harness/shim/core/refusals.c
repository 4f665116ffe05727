#include "harness/shim/core/refusals.h"

/* Twice the largest request that a case or a generated scenario expects to be served. */
#define LARGEST_FAIR_REQUEST ((size_t)16 << 30)

static _Atomic unsigned *reported;

void refusals_report_in(_Atomic unsigned *mask)
{
    reported = mask;
}

void refusal_note(enum resource resource)
{
    if (reported != NULL)
        *reported |= 1U << resource;
}

void refusal_note_bytes(enum resource resource, size_t bytes)
{
    if (bytes > 0 && bytes <= LARGEST_FAIR_REQUEST)
        refusal_note(resource);
}
