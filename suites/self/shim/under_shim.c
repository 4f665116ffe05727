/* under-shim worker|program SETTING COMMAND...: runs it above the shim, and ends as it did. */
#include "harness/base/environment.h"
#include "harness/base/memory.h"
#include "harness/base/path.h"
#include "harness/launch/launch.h"
#include "harness/launch/machine.h"

#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

enum { FIRST_COMMAND_WORD = 3, SIGNAL_BASE = 128 };

int main(int argc, char **argv)
{
    enum setting setting = 0;

    while (argc > 2 && setting < SETTING_COUNT && strcmp(argv[2], setting_name(setting)) != 0)
        setting++;
    if (argc <= FIRST_COMMAND_WORD || setting == SETTING_COUNT)
        give_up(EXIT_BAD_INPUT, "usage: under-shim worker|program SETTING COMMAND...");

    struct strings environment = environment_copy();
    char *scratch = path_make_scratch();
    char *error = NULL;
    char **command = argv + FIRST_COMMAND_WORD;
    int status = W_EXITCODE(EXIT_BAD_INPUT, 0);
    pid_t child;

    /* Outside `ompact run` there is no emulated node, so the first real one stands for HBW. */
    if (strcmp(argv[1], "program") == 0 && setting == SETTING_HBW) {
        AUTO_FREE char *node = format_string("%u", machine_survey()->first_node);

        environment_set(&environment, "MEMKIND_HBW_NODES", node);
    }
    if (!(strcmp(argv[1], "worker") == 0
              ? shim_add_to_environment
              : shim_add_to_program_environment)(&environment, setting, scratch, &error))
        complain("%s", error);
    else if (posix_spawnp(&child, command[0], NULL, NULL, command, environment.items) == 0)
        waitpid(child, &status, 0);

    path_remove_tree(scratch);
    free(scratch);
    free(error);
    strings_free(&environment);
    return WIFSIGNALED(status) ? SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status);
}
