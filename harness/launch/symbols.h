/* From a return address to a function, a file and a line. Not thread-safe. */
#ifndef HARNESS_LAUNCH_SYMBOLS_H
#define HARNESS_LAUNCH_SYMBOLS_H

#include <stddef.h>
#include <stdint.h>

/* The strings last as long as the process. */
struct source_frame {
    const char *function; /* Or NULL. */
    const char *file;     /* Or NULL, and then the line is 0. */
    unsigned line;
};

/*
 * The call that returns to that offset, then the calls that it was inlined by. The offset is the
 * address less the module's load bias.
 * Returns how many frames it filled: 0 if nothing is known. Modules stay open for the next time.
 */
size_t symbols_look_up(const char *module, uintptr_t offset, struct source_frame *frames,
                       size_t room);

#endif
