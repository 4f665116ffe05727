/* The command's side of the shim: putting it under a process that is about to start. */
#ifndef HARNESS_LAUNCH_LAUNCH_H
#define HARNESS_LAUNCH_LAUNCH_H

#include "harness/base/text.h"
#include "harness/shared/setting.h"

/*
 * Adds what loads the shim, in that setting, to an environment. `scratch` is a private folder
 * that outlives the process.
 */
bool shim_add_to_environment(struct strings *environment, enum setting setting, const char *scratch,
                             char **error);

/* The same for a user's program: it gets libompact.so, which observes all of its calls. */
bool shim_add_to_program_environment(struct strings *environment, enum setting setting,
                                     const char *scratch, char **error);

#endif
