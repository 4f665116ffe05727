/* The processes of a job that its report cannot cover. */
#ifndef HARNESS_PROGRAM_OUTSIDERS_H
#define HARNESS_PROGRAM_OUTSIDERS_H

#include "harness/base/text.h"
#include "harness/shared/record/record.h"

/* A process that the shim was not in when it was met. */
struct outsider {
    pid_t pid;
    char *program;
    bool is_static;
    bool was_met_again; /* So it was not merely being loaded. */
};

struct outsiders {
    struct outsider *items;
    size_t count;
};

/* Looks at the process and all below it. */
void outsiders_search(struct outsiders *outsiders, const struct record *record, pid_t root);

/* After the run, with the record's lock: drops those that were only being loaded. */
void outsiders_settle(struct outsiders *outsiders, struct record *record);

/* Adds one warning for each program. */
void outsider_warn(const struct outsider *outsider, struct strings *warnings);
void outsiders_warn(const struct outsiders *outsiders, struct strings *warnings);

void outsiders_free(struct outsiders *outsiders);

/* Whether the file is an executable that the dynamic loader has no part in. */
bool program_is_static(const char *path);

#endif
