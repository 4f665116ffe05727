/* What a user's program is to be run under. */
#ifndef HARNESS_PROGRAM_PLAN_H
#define HARNESS_PROGRAM_PLAN_H

#include "harness/base/text.h"
#include "harness/shared/record/record.h"
#include "harness/shared/setting.h"
#include "harness/subject/subject.h"
#include "harness/topology/choice.h"

/* In `--fail site/ID[:WHEN]`. */
#define SITE_POINT_PREFIX "site/"

struct run_plan {
    char **program;
    enum setting setting;
    struct machine_choice choice;
    struct shape shape; /* What came of that choice, */
    struct seats seats;
    uint64_t capacity; /* and the size of its HBW nodes together. */
    enum when_full when_full;
    const struct subject *subject; /* Put in front of the program's own runtime, or NULL. */
    uint64_t seed;
    struct strings faults; /* As the user wrote them. */
    struct record_run run;
};

/* It still needs a machine, from one of the next three. */
struct run_plan plan_for(char **program, uint64_t seed);

/* The machine is emulated, unless nothing is chosen and this one has HBW of its own. */
bool plan_choose_machine(struct run_plan *plan, const struct machine_choice *choice, char **error);

/* For a guest that was booted as that machine. The file is not read. */
void plan_use_real_nodes(struct run_plan *plan, const struct machine_choice *choice);

/* The other plan's machine, with all the HBW that the program asks for. */
void plan_lift_limit(struct run_plan *plan, const struct run_plan *limited);

/* Adds POINT[:WHEN] or site/ID[:WHEN]. Set the seed first. After a failure, do not run the plan. */
bool plan_add_fault(struct run_plan *plan, const char *text, char **error);

/* The `ompact run` command that does the same again. */
char *plan_replay(const struct run_plan *plan);

/* The program and its arguments, as a shell would need them. */
char *plan_command_line(const struct run_plan *plan);

void plan_free(struct run_plan *plan);

extern const char *const when_full_names[WHEN_FULL_KILL + 1];

#endif
