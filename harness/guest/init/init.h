/* The guest's first process. It sets the system up, runs the command, and relays for it. */
#ifndef HARNESS_GUEST_INIT_INIT_H
#define HARNESS_GUEST_INIT_INIT_H

#include "harness/base/text.h"
#include "harness/guest/protocol/command.h"

struct guest_command {
    struct command_settings settings;
    struct strings arguments;
    struct strings environment;
    char *folder;
};

/* Our ends of the command's standard streams, by descriptor; -1 for one that is closed. */
struct guest_process {
    pid_t pid;
    int streams[3];
};

/* Returns the result, or gives up if it is negative: init's end is a panic, which ends QEMU. */
int must(int result, const char *action);

/* Loads the modules and moves to the host's files. Returns the channel. */
int system_start(const struct command_settings *settings);

bool system_reserve_huge_pages(const struct command_settings *settings, char **error);

struct guest_process guest_process_start(const struct guest_command *command);

/* Until the command has ended and its output is out. Returns its wait status. */
int guest_process_relay(struct guest_process *child, int channel);

#endif
