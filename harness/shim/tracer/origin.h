/* Whose code an address is in. */
#ifndef HARNESS_SHIM_TRACER_ORIGIN_H
#define HARNESS_SHIM_TRACER_ORIGIN_H

#include <stdbool.h>
#include <stdint.h>

struct origin {
    const char *module; /* NULL if the address is in none. */
    uint64_t offset;
};

struct origin origin_of(uintptr_t address);
const char *origin_program(void);

/* The C library, an OpenMP runtime, memkind, libnuma or ompact: never where a user should look. */
bool origin_is_runtime_support(const char *path);

/* That, or anything else that came with the operating system. */
bool origin_is_system(const char *path);
bool origin_is_programs_own(const void *code);

/* Whether an OpenMP runtime is loaded. */
bool origin_has_runtime(void);

/* Whether the program only starts others, going by its name: an MPI launcher, or a shell. */
bool origin_is_launcher(const char *path);

#endif
