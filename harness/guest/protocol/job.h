/* What the host puts in the guest's initial file system, for init to find there. */
#ifndef HARNESS_GUEST_PROTOCOL_JOB_H
#define HARNESS_GUEST_PROTOCOL_JOB_H

#include <stdbool.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/types.h>
#include <sys/utsname.h>

#define JOB_SETTINGS "settings"       /* A struct job_settings. */
#define JOB_ARGUMENTS "arguments"     /* Strings, each ended by a NUL. */
#define JOB_ENVIRONMENT "environment" /* The same. */
#define JOB_FOLDER "folder"
#define JOB_MODULES "*.ko" /* To be loaded in the order of their names. */

/* The name under which QEMU offers the host's files. */
#define JOB_SHARE_TAG "host"

#define JOB_HUGE_PAGE_SIZE ((size_t)2 << 20)

enum { JOB_GROUPS_MAX = 1024 };

struct job_settings {
    uid_t user;
    gid_t group;
    gid_t groups[JOB_GROUPS_MAX];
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
