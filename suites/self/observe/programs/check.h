/* For programs that test the library from outside. They end with 0, 1, or 77 for a skip. */
#ifndef SUITES_SELF_OBSERVE_PROGRAMS_CHECK_H
#define SUITES_SELF_OBSERVE_PROGRAMS_CHECK_H

#include <ompact/region.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { SKIPPED = 77 };

#define CHECK(condition) \
    ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(EXIT_FAILURE)))

/* Whether the region had so many calls, and allocated and freed so many bytes. */
static inline bool balanced(const char *region, const char *source, uint64_t calls, uint64_t bytes)
{
    struct ompact_usage usage;

    return ompact_region_read(region, source, &usage) == 0 && usage.calls == calls &&
           usage.bytes_allocated == bytes && usage.bytes_freed == bytes;
}

#endif
