/* What a user's program is to be run under. */
#ifndef HARNESS_PROGRAM_PLAN_H
#define HARNESS_PROGRAM_PLAN_H

#include "harness/base/text.h"
#include "harness/shared/record/record.h"
#include "harness/shared/setting.h"
#include "harness/subject/subject.h"

/* In `--fail site/ID[:WHEN]`. */
#define SITE_POINT_PREFIX "site/"

struct run_plan {
    char **program;
    enum setting setting;
    uint64_t capacity;
    enum when_full when_full;
    const struct subject *subject; /* Put in front of the program's own runtime, or NULL. */
    uint64_t seed;
    struct strings faults; /* As the user wrote them. */
    struct record_run run;
};

/* With all the HBW that it asks for. */
struct run_plan plan_for(char **program, uint64_t seed);

/* Adds POINT[:WHEN] or site/ID[:WHEN]. Set the seed first. After a failure, do not run the plan. */
bool plan_add_fault(struct run_plan *plan, const char *text, char **error);

/* The `ompact run` command that does the same again. */
char *plan_replay(const struct run_plan *plan);

/* The program and its arguments, as a shell would need them. */
char *plan_command_line(const struct run_plan *plan);

void plan_free(struct run_plan *plan);

extern const char *const when_full_names[WHEN_FULL_KILL + 1];

#endif
