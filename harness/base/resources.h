/* What the machine grants this process and its children. */
#ifndef HARNESS_BASE_RESOURCES_H
#define HARNESS_BASE_RESOURCES_H

#include "harness/shared/resource.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Raises the soft limits to the hard ones. */
void resources_raise_limits(void);

/* Gives the next program that is executed, and its threads, the usual 8 MiB of stack, or less. */
void resources_fix_stack(void);

/* The hard limit, in bytes, seconds or pieces. UINT64_MAX if there is none. */
uint64_t resource_limit(enum resource resource);

/* One whose limit is too low for any job, or RESOURCE_NONE. */
enum resource resources_too_low(void);

/* Whether the blocks of a trial can all be pinned. Privileges may override the limit. */
bool resources_allow_pinning(void);

/* Neither uses the heap. The second counts the kernel's kills for lack of memory since boot. */
size_t resources_resident_bytes(pid_t process);
uint64_t resources_memory_kills(void);

/* One that is scarce, and whose lack ends a process with that signal. It keeps off the heap. */
enum resource resource_behind_signal(int number);

/* The one that was lacking, if a process or a descriptor could not be had with that errno. */
enum resource resource_behind_error(int error);

/* A clause that names the limit and how to lift it, for any but RESOURCE_JOB_MEMORY. Free it. */
char *resource_describe(enum resource resource);

#endif
