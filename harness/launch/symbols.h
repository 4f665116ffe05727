/* From a return address to a function, a file and a line. Not thread-safe. */
#ifndef HARNESS_LAUNCH_SYMBOLS_H
#define HARNESS_LAUNCH_SYMBOLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * In the process that the address belongs to: its module's file, and its offset, which is the
 * address less the module's load bias. The path is good while the module is loaded.
 */
bool symbols_locate(const void *address, const char **module, uintptr_t *offset);

/* The strings last as long as the process. */
struct source_frame {
    const char *function; /* Or NULL. */
    const char *file;     /* Or NULL, and then the line is 0. */
    unsigned line;
};

/*
 * In any process: the call that returns to that offset, then the calls that it was inlined by.
 * Returns how many frames it filled: 0 if nothing is known. Modules stay open for the next time.
 */
size_t symbols_look_up(const char *module, uintptr_t offset, struct source_frame *frames,
                       size_t room);

/* "solver.c:12 (grow)", or "libomp.so+0x4f2a (omp_alloc)" without debug information. Free it. */
char *symbols_describe(const char *module, uintptr_t offset);

/* symbols_locate, then symbols_describe. */
char *symbols_describe_address(const void *address);

#endif
