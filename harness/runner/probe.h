/* Gets subjects ready for jobs, by loading each in a worker and trying its numbers. */
#ifndef HARNESS_RUNNER_PROBE_H
#define HARNESS_RUNNER_PROBE_H

#include "harness/runner/runner.h"

struct probe_options {
    const char *header;   /* --header, or NULL. */
    const char *host;     /* --host, or NULL. */
    enum spec_level spec; /* --spec, or 0. */
    bool only_cases;      /* No scenario will be played. */
};

/*
 * Finds the subject and fills all of it in. On failure there is a message to free, and the
 * status is EXIT_BAD_INPUT, or EXIT_NOTHING_JUDGED for a sound library that cannot be judged.
 */
enum exit_status probe_subject(struct runner *runner, const char *name,
                               const struct probe_options *options, struct subject *subject,
                               char **error);

#endif
