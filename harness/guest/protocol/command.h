/* What the host puts in the guest's initial file system, for init to find there. */
#ifndef HARNESS_GUEST_PROTOCOL_COMMAND_H
#define HARNESS_GUEST_PROTOCOL_COMMAND_H

#include <stdbool.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/types.h>
#include <sys/utsname.h>

#define COMMAND_SETTINGS "settings"       /* A struct command_settings. */
#define COMMAND_ARGUMENTS "arguments"     /* Strings, each ended by a NUL. */
#define COMMAND_ENVIRONMENT "environment" /* The same. */
#define COMMAND_FOLDER "folder"
#define COMMAND_MODULES "*.ko" /* To be loaded in the order of their names. */

/* The name under which QEMU offers the host's files. */
#define COMMAND_SHARE_TAG "host"

#define COMMAND_HUGE_PAGE_SIZE ((size_t)2 << 20)

enum { COMMAND_GROUPS_MAX = 1024 };

struct command_settings {
    uid_t user;
    gid_t group;
    gid_t groups[COMMAND_GROUPS_MAX];
    size_t group_count;
    mode_t umask;
    struct rlimit limits[RLIM_NLIMITS];
    struct utsname names;

    bool errors_join_output; /* They go to one file, so their order matters. */
    bool output_is_terminal;
    bool errors_is_terminal;
    struct winsize window;

    unsigned nodes;
    size_t huge_pages_per_node;
};

#endif
