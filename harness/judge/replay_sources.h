/* The scenarios that replay is given. */
#ifndef HARNESS_JUDGE_REPLAY_SOURCES_H
#define HARNESS_JUDGE_REPLAY_SOURCES_H

#include "harness/judge/judge.h"
#include "harness/scenario/scenario.h"

struct replay_source {
    char *path; /* NULL for --text. */
    char *name; /* Of its cases, less the setting. */
    struct scenario scenario;
};

struct replay_sources {
    struct replay_source *items;
    size_t count;
};

/* There is at least one. Bad input exits. */
struct replay_sources replay_sources_read(const struct replay_options *options);
void replay_sources_free(struct replay_sources *sources);

#endif
