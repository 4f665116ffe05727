/* Clearing up after a process that did not end in good order. */
#ifndef HARNESS_BASE_LEFTOVERS_H
#define HARNESS_BASE_LEFTOVERS_H

#include <sys/types.h>

/* Removes the file in which libomp registers a process; it stays after any end but exit(). */
void leftovers_remove_registration(pid_t ended);

/* Kills and reaps every child of this process. Make it a subreaper to get their orphans too. */
void leftovers_end_children(void);

/* For this process and those that it starts. */
void leftovers_forbid_core_files(void);

#endif
