/* Handing a process to the user in gdb. */
#ifndef HARNESS_LAUNCH_GDB_H
#define HARNESS_LAUNCH_GDB_H

#include <sys/types.h>

/* Gives up if there is no gdb. */
void gdb_require(void);

/* Has gdb attach and run the commands, which a NULL ends. Returns when the user has left it. */
void gdb_attach(pid_t process, const char *const commands[]);

#endif
