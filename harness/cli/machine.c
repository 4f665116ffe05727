#include "harness/cli/machine.h"

const struct command_option machine_options[] = {
    { "machine", "FILE", read_string, offsetof(struct machine_choice, file),
      "the nodes and processors to show: output of `numactl -H`, or hwloc's XML" },
    { "hbw-nodes", "LIST", read_string, offsetof(struct machine_choice, hbw_nodes),
      "which of its nodes are HBW, such as 2-3 (default: those without processors)" },
    { 0 },
};

void machine_options_check(const struct machine_choice *choice)
{
    if (choice->hbw_nodes != NULL && choice->file == NULL)
        give_up(EXIT_BAD_INPUT, "--hbw-nodes needs --machine; for this machine, save the output of "
                                "`numactl -H` and name that file");
}
