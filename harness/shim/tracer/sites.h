/* The record's entry for a call site. Call these quietly. They give NULL once it is full. */
#ifndef HARNESS_SHIM_TRACER_SITES_H
#define HARNESS_SHIM_TRACER_SITES_H

#include "harness/shared/record/record.h"

/* Both names are static strings: they are compared by address. */
struct request_type {
    const char *routine;
    const char *allocator;
    bool wants_hbw;
    bool may_fail;
};

/* Counts a call in progress on this thread. `frame` is any address in its wrapper's frame. */
struct record_site *site_of_call(const struct request_type *type, const void *caller,
                                 const void *frame);

/* For a call long past, of which only the return address is known. */
struct record_site *site_of_caller(const struct request_type *type, const void *caller);

#endif
