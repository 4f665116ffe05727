/* A report put into words and tables, for the text and the HTML page to lay out. */
#ifndef HARNESS_PROGRAM_PROFILE_DIGEST_H
#define HARNESS_PROGRAM_PROFILE_DIGEST_H

#include "harness/program/profile/section.h"

struct digest {
    char *headline;
    bool is_trouble;
    struct section *sections;
    size_t section_count;
};

/* It points into the report. */
struct digest digest_of(const struct run_report *report);
void digest_free(struct digest *digest);

#endif
